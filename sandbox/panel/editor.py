"""The raw editor's three text boxes, to and from the bytes that the host sends."""

from dataclasses import dataclass

from sandbox.host.host import RawRequest, Refused
from sandbox.panel.posted import Posted


def as_a_text_box_holds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


@dataclass(frozen=True)
class Editor:
    http_method: str = "POST"
    headers: str = ""
    body: str = ""

    @classmethod
    def holding(cls, raw: RawRequest) -> "Editor":
        headers = "\n".join(f"{name}: {value}" for name, value in raw.headers)
        return cls(raw.http_method, headers, raw.body.decode(errors="replace"))

    @classmethod
    def posted(cls, posted: Posted) -> "Editor":
        method = posted.text("http_method") if "http_method" in posted else "POST"
        return cls(method, posted.text("headers"), posted.text("body"))

    def request(self) -> RawRequest:
        headers = []
        for number, line in enumerate(self.headers.split("\n"), 1):
            name, colon, value = line.partition(":")
            if colon:
                headers.append((name, value.strip(" \t")))
            elif line.strip():
                raise Refused(f"Header line {number} has no colon; write it as “Name: value”.")
        return RawRequest(self.body.encode(), tuple(headers), self.http_method.strip())
