"""Server-sent events, from and to a whole body."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sandbox.wire.logs.recording import check_count
from sandbox.wire.trace import Entry, Event, Message

#: A log's note that its next message is the last of a stream, and lacks its blank line.
UNTERMINATED = Event(
    kind="note", text="No blank line follows the next event.", data={"topic": "unterminated"}
)

_NEWLINE = re.compile(rb"\r\n|\r|\n")


def _events(body: bytes) -> Iterator[tuple[str, bytes, bool]]:
    """The type and data of each event, and whether a blank line ended it."""
    kind, data = b"", []
    lines = body.removeprefix(b"\xef\xbb\xbf").splitlines()
    for number, line in enumerate([*lines, b""]):
        name, _, value = line.partition(b":")
        if name == b"data":
            data.append(value.removeprefix(b" "))
        elif name == b"event":
            kind = value.removeprefix(b" ")
        elif not line:
            if any(data):
                ended = number < len(lines)
                yield kind.decode(errors="replace") or "message", b"\n".join(data), ended
            kind, data = b"", []


def read_events(body: bytes) -> Iterator[tuple[str, bytes]]:
    """The type and data of each event. The last counts even without its blank line."""
    return ((kind, data) for kind, data, _ in _events(body))


class Body(NamedTuple):
    #: Never empty.
    messages: list[Message]
    #: The last of them has no blank line after it, so no client would have received it.
    unterminated: bool = False
    #: The capture stopped in the middle of an event, which is left out.
    cut: bool = False

    def entries(self) -> list[Entry]:
        *others, last = self.messages
        note = replace(UNTERMINATED, server=last.server, exchange=last.exchange, at=last.at)
        return [*others, note, last] if self.unterminated else [*others, last]


def read_stream(stream: Message) -> Body:
    """A message for each event of a captured body, or else one that is empty."""
    events = list(_events(stream.raw))
    check_count(len(events))
    found = [replace(stream, raw=raw, sse_event=kind) for kind, raw, _ in events]
    unterminated = bool(events) and not events[-1][2]
    if cut := unterminated and bool(found[-1].json_error):
        found.pop()
    return Body(found or [replace(stream, raw=b"")], unterminated and not cut, cut)


def write_event(kind: str, data: bytes) -> bytes:
    lines = [b"event: " + kind.encode(), *(b"data: " + line for line in _NEWLINE.split(data))]
    return b"\n".join(lines) + b"\n\n"
