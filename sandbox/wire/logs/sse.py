"""Server-sent events, from and to a whole body."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sandbox.wire.trace import Message

SSE = "text/event-stream"

_NEWLINE = re.compile(rb"\r\n|\r|\n")


def read_events(body: bytes) -> Iterator[tuple[str, bytes]]:
    """The type and data of each event. The last counts even without its blank line."""
    kind, data = b"", []
    for line in [*_NEWLINE.split(body.removeprefix(b"\xef\xbb\xbf")), b""]:
        name, _, value = line.partition(b":")
        if name == b"data":
            data.append(value.removeprefix(b" "))
        elif name == b"event":
            kind = value.removeprefix(b" ")
        elif not line:
            if any(data):
                yield kind.decode(errors="replace") or "message", b"\n".join(data)
            kind, data = b"", []


def messages_in(stream: Message) -> list[Message]:
    """A message for each event of a captured body, or else one that is empty."""
    found = [replace(stream, raw=raw, sse_event=kind) for kind, raw in read_events(stream.raw)]
    if found and found[-1].json_error and not stream.raw.endswith((b"\n\n", b"\n\r\n")):
        found.pop()  # The capture stopped in the middle of it.
    return found or [replace(stream, raw=b"")]


def write_event(kind: str, data: bytes) -> bytes:
    lines = [b"event: " + kind.encode(), *(b"data: " + line for line in _NEWLINE.split(data))]
    return b"\n".join(lines) + b"\n\n"
