"""One entry of a trace, in full."""

from dataclasses import dataclass, replace
from functools import cached_property
from http.client import responses
from typing import Any
from urllib.parse import urlsplit

from django.utils.safestring import SafeString

from sandbox.display import text
from sandbox.wire import fields, jsontext, oauth, snippets
from sandbox.wire.lint import Finding
from sandbox.wire.trace import Entry, Event, Message, Trace
from sandbox.wire.values import mapping


@dataclass(frozen=True)
class Inspection:
    trace: Trace
    entry: Entry
    findings: list[Finding]
    #: The site's address as its own host sees it, and as the reader does. They differ behind a
    #: proxy, and a command to copy needs the reader's.
    own_url: str = ""
    public_url: str = ""

    @property
    def message(self) -> Message | None:
        return self.entry if isinstance(self.entry, Message) else None

    @property
    def purpose(self) -> oauth.Purpose | None:
        message = self.message
        return oauth.purpose_of(message, self.trace.request_of(message)) if message else None

    @property
    def start_line(self) -> str:
        head = self.message and self.message.http
        if not head:
            return ""
        if head.status:
            return f"{head.status} {responses.get(head.status, '')}".strip()
        return f"{head.method} {head.url}"

    @property
    def status_explained(self) -> str | None:
        head = self.message and self.message.http
        return fields.explain_status(head.status) if head and head.status else None

    @property
    def headers(self) -> list[tuple[str, str, str | None]]:
        pairs = self.message.http.headers if self.message and self.message.http else ()
        return [(name, value, fields.explain_header(name)) for name, value in pairs]

    @property
    def elapsed_ms(self) -> float | None:
        request = self.trace.request_of(self.entry)
        return (self.entry.at - request.at) * 1000 if request else None

    @property
    def _handed_over(self) -> dict[str, Any]:
        """The output that a `reply` gives the model. It is kept once, in its flow's last result."""
        for earlier in reversed(self.trace.entries[self.entry.flow - 1 : self.entry.seq]):
            if isinstance(earlier, Message) and earlier.flow == self.entry.flow and earlier.result:
                result = mapping(earlier.result, "result") or earlier.result  # A task wraps it.
                return {k: result[k] for k in ("content", "structuredContent") if k in result}
        return {}

    @cached_property
    def body(self) -> SafeString:
        entry = self.entry
        if isinstance(entry, Event):
            data = {**entry.data, **self._handed_over} if entry.kind == "reply" else entry.data
            return text.highlighted(jsontext.dumps(data)) if data else SafeString()
        if entry.json_error:
            return text.revealed(entry.text)
        request = self.trace.request_of(entry)
        method = entry.method or (request.method if request else "")
        return text.highlighted(entry.text, lambda path: fields.explain_field(path, entry, method))

    @property
    def cut_short(self) -> bool:
        return self.message is not None and text.is_cut_short(self.message.text)

    @property
    def commands(self) -> dict[str, str]:
        """Ways to send the same request again, by language."""
        message = self.message
        if not (message and message.outbound and message.http) or self.cut_short:
            return {}
        head = message.http
        if self.own_url != self.public_url and head.url.startswith(f"{self.own_url}/"):
            url = self.public_url + head.url.removeprefix(self.own_url)
            host = urlsplit(url).netloc
            headers = tuple((k, host if k.lower() == "host" else v) for k, v in head.headers)
            message = replace(message, http=replace(head, url=url, headers=headers))
        return {"curl": snippets.as_curl(message), "Python": snippets.as_python(message)}
