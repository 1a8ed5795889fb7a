"""Server-sent events, from and to a whole body."""

import re
from collections.abc import Iterator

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


def write_event(kind: str, data: bytes) -> bytes:
    lines = [b"event: " + kind.encode(), *(b"data: " + line for line in _NEWLINE.split(data))]
    return b"\n".join(lines) + b"\n\n"
