"""HTTP as text: what `curl -i` prints, a request written out, or the body of an event stream."""

import re
from collections.abc import Iterator

from sandbox.wire.logs.recording import SERVER, Recording, UnreadableLog, cut_off
from sandbox.wire.logs.sse import Body, read_stream
from sandbox.wire.protocol import SSE
from sandbox.wire.trace import HttpHead, Message, Trace

#: curl puts no newline between a JSON body and the head of the next response.
_HEAD = re.compile(
    r"(?:^|(?<=\}))"
    r"(?:HTTP/[\d.]+ (?P<status>[1-9]\d\d)\b[\w '-]*+|(?P<verb>[A-Z]+) (?P<url>\S++) HTTP/[\d.]+)"
    r"(?P<headers>(?:\r?\n[\w-]++:[^\r\n]*+){0,200}+)(?:\r?\n\r?\n|\s*+\Z)",
    re.MULTILINE,
)
_STREAM = re.compile(r"(?:(?:event|id|retry|):[^\r\n]*+\s++)*+data:")
_OUTSIDE_STREAM = re.compile(r"^(?!(?:data|event|id|retry|):)\S", re.MULTILINE)
_VERBOSE_CURL = re.compile(r"^< HTTP/[\d.]+ \d{3}", re.MULTILINE)
_ANY_STATUS = re.compile(r"^HTTP/[\d.]+ \d{3}", re.MULTILINE)


def is_http(text: str) -> bool:
    """Raises `UnreadableLog` for HTTP that has other text mixed in."""
    text = text.lstrip()
    if _HEAD.match(text) or (_STREAM.match(text) and not _OUTSIDE_STREAM.search(text)):
        return True
    if _VERBOSE_CURL.search(text):
        raise UnreadableLog("This is the output of `curl -v`. Use `curl -si` instead.")
    if _ANY_STATUS.search(text):
        raise UnreadableLog(
            "The log has other text before its HTTP response. Start at the line `HTTP/…`."
        )
    return False


def _parts(text: str) -> Iterator[tuple[int, HttpHead, str]]:
    """Each head, with the line that it starts on and its body."""
    heads = list(_HEAD.finditer(text))
    if not heads:
        yield 1, HttpHead((("Content-Type", SSE),), status=200), text
        return
    line, position = 1, 0
    for head, end in zip(heads, [*(each.start() for each in heads[1:]), len(text)], strict=True):
        line, position = line + text.count("\n", position, head.start()), head.start()
        shown = head["headers"].encode(errors="replace").decode()
        fields = (field.partition(":") for field in shown.split("\n")[1:])
        headers = tuple((name, value.strip()) for name, _, value in fields)
        url = (head["url"] or "").encode(errors="replace").decode()
        status = int(head["status"] or 0)
        yield line, HttpHead(headers, head["verb"] or "", url, status), text[head.end() : end]


def read_http(text: str) -> tuple[Trace, dict[int, int]]:
    recording, lines, request = Recording(), {}, 0
    for line, head, body in _parts(text):
        if 100 <= head.status < 200:
            continue
        raw = body.encode(errors="surrogateescape")
        streamed = head.media_type == SSE
        whole = Message(
            server=SERVER,
            outbound=not head.status,
            transport="http",
            raw=raw if streamed else raw.strip(),
            http=head,
            exchange=request if head.status else 0,
        )
        read = read_stream(whole) if streamed and whole.json_error else Body([whole])
        if read.cut and text.endswith(body):
            raise cut_off(text.rstrip().count("\n") + 1)
        for entry in read.entries():
            lines[recording.add(entry)] = line
        request = len(recording.trace) if whole.outbound else 0
    if not lines:
        raise UnreadableLog("The log ends before the HTTP response.")
    return recording.trace, lines
