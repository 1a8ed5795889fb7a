"""HAR files from browsers and proxies: the MCP traffic, picked out from the rest."""

import base64
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from sandbox.wire.jsontext import without_surrogates
from sandbox.wire.logs.exported import ENTRIES_FIELD, LAST_TIME, read_exported
from sandbox.wire.logs.har_entries import har_entries
from sandbox.wire.logs.har_oauth import oauth_lanes
from sandbox.wire.logs.recording import Recording, UnreadableLog, check_count
from sandbox.wire.logs.sse import Body, read_stream
from sandbox.wire.oauth import endpoint
from sandbox.wire.protocol import SSE
from sandbox.wire.trace import Entry, Event, HttpHead, Message, Trace
from sandbox.wire.values import is_integer, is_number, key_of, mapping, objects, string

_MCP_METHOD = re.compile(
    r"(tools|resources|prompts|notifications|completion|subscriptions|tasks)/|server/discover$"
)
_MCP_HEADERS = ("mcp-protocol-version", "mcp-method", "mcp-session-id")
_SESSION_IN_URL = re.compile(r"[?&]session_?id=", re.IGNORECASE)
#: An exchange that is said to have taken longer is given no duration.
_MAX_MILLISECONDS = 1e9


def _text(record: Any, *keys: str) -> str:
    return without_surrogates(string(record, *keys))


def _headers(part: Any) -> tuple[tuple[str, str], ...]:
    pairs = ((_text(header, "name"), _text(header, "value")) for header in objects(part, "headers"))
    return tuple((name, value) for name, value in pairs if name and not name.startswith(":"))


def _body(content: Any) -> bytes:
    if string(content, "encoding") != "base64":
        return _text(content, "text").encode()
    try:
        return base64.b64decode(string(content, "text"))
    except ValueError:
        return b""


def _time(record: Any) -> float:
    try:
        time = datetime.fromisoformat(string(record, "startedDateTime")).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
    return time if 0 <= time < LAST_TIME - _MAX_MILLISECONDS / 1000 else 0.0


@dataclass
class _Capture:
    """One entry of the file."""

    request: Message
    record: dict[str, Any]
    head: HttpHead

    @classmethod
    def read(cls, record: dict[str, Any]) -> "_Capture":
        part = mapping(record, "request")
        head = HttpHead(_headers(part), _text(part, "method").upper(), _text(part, "url"))
        raw = _body(part.get("postData"))
        request = Message(outbound=True, transport="http", raw=raw, http=head, at=_time(record))
        size = part.get("bodySize")
        if is_number(size) and size > len(raw) and raw.startswith(b"{") and request.json_error:
            request = replace(request, raw=b"")  # Browsers keep only the start of a long body.
        return cls(request, record, head)

    @property
    def status(self) -> int:
        status = mapping(self.record, "response").get("status")
        return int(status) if is_integer(status) and 100 <= status <= 999 else 0

    @property
    def is_plainly_mcp(self) -> bool:
        """Other protocols use JSON-RPC too, so that alone is not enough."""
        request = self.request
        if self.head.method == "POST" and any(map(self.head.get, _MCP_HEADERS)):
            return "/.well-known/" not in self.head.url and not _is_oauth(request)
        if request.method == "initialize":
            return "protocolVersion" in request.params
        bodies = objects(request.json) or [mapping(request.json)]
        return any(_MCP_METHOD.match(string(body, "method")) for body in bodies)

    @property
    def could_be_mcp(self) -> bool:
        if self.head.method == "OPTIONS":
            return False
        marked = any(map(self.head.get, _MCP_HEADERS)) or SSE in (self.head.get("accept") or "")
        return marked or b"jsonrpc" in self.request.raw or self.is_plainly_mcp

    def response(self) -> Body:
        response = mapping(self.record, "response")
        content = mapping(response, "content")
        head = HttpHead(_headers(response), status=self.status)
        elapsed = self.record.get("time")
        seconds = elapsed / 1000 if is_number(elapsed) and 0 <= elapsed < _MAX_MILLISECONDS else 0
        at = self.request.at and self.request.at + seconds
        whole = replace(self.request, outbound=False, raw=_body(content), http=head, at=at)
        size = content.get("size")
        cut_short = is_number(size) and size > len(whole.raw)
        streamed = (head.media_type or string(content, "mimeType")).startswith(SSE)
        if streamed and whole.json_error:
            stream = read_stream(whole)
            return Body(stream.messages) if cut_short else stream
        return Body([replace(whole, raw=b"") if cut_short and whole.json_error else whole])

    def first_reply(self) -> Message:
        return self.response().messages[0]

    @property
    def lane(self) -> str:
        """The address whose lifeline it is drawn on."""
        return self.request.server or endpoint(self.head.url)

    def announced_endpoint(self) -> str | None:
        """Where to POST, if this is the GET that opens an HTTP+SSE connection."""
        if self.head.method != "GET" or not self.could_be_mcp:
            return None
        first = self.first_reply()
        try:
            return urljoin(self.head.url, first.text) if first.sse_event == "endpoint" else None
        except ValueError:
            return None


def _is_oauth(request: Message) -> bool:
    return b"grant_type=" in request.raw or "redirect_uris" in mapping(request.json)


def _server_names(endpoints: list[str]) -> dict[str, str]:
    """Short names, unless two would then be alike. A user name or password is no part of one."""
    full = {url: re.sub(r"^\w+://([^/]*@)?", "", url).rstrip("/") or "server" for url in endpoints}
    hosts = Counter(name.partition("/")[0] for name in set(full.values()))
    return {
        url: host if hosts[host := name.partition("/")[0]] == 1 else name
        for url, name in full.items()
    }


class _OldStream:
    """An HTTP+SSE stream. The file holds it whole, so its events are dealt out among the POSTs."""

    def __init__(self, events: list[Message], posts: list[_Capture]) -> None:
        self.events = deque(events)
        self.unsent = {key_of(post.request.id) for post in posts if post.request.kind == "request"}
        self.held: list[Message] = []

    def after(self, post: Message) -> Iterator[Message]:
        if post.kind == "request":
            self.unsent.discard(key_of(post.id))
        while self.events:
            event = self.events[0]
            if event.kind in ("result", "error") and key_of(event.id) in self.unsent:
                return
            self.held.append(self.events.popleft())
            if event.kind != "notification":
                yield from self.held
                self.held = []
            if event.kind == "request":
                return


def read_har(log: dict[str, Any]) -> Trace:
    if ENTRIES_FIELD in log:
        trace = read_exported(log[ENTRIES_FIELD])
        # If someone has edited the ordinary entries since, it is those that they mean.
        if har_entries(trace) == log.get("entries"):
            return trace
    if not isinstance(log.get("entries"), list):
        raise UnreadableLog("The HAR file has no list of entries.")
    check_count(len(log["entries"]))
    captures = [_Capture.read(record) for record in objects(log, "entries")]
    if all(capture.request.at for capture in captures):
        captures.sort(key=lambda capture: capture.request.at)
    endpoints = {endpoint(each.head.url) for each in captures if each.is_plainly_mcp}
    exchanges = ((each.request, each.first_reply) for each in captures)
    for each, lane in zip(captures, oauth_lanes(exchanges, endpoints), strict=True):
        if lane:
            each.request = replace(each.request, protocol="oauth", server=lane)
    chosen = [
        (each, announced)
        for each in captures
        if (announced := each.announced_endpoint())
        or each.request.protocol == "oauth"
        or (endpoint(each.head.url) in endpoints and each.could_be_mcp)
    ]
    if not chosen:
        raise UnreadableLog(
            f"The HAR file has no MCP request among its {len(captures)} entries. "
            "Record again, and save it with its content."
        )
    return _record(chosen)


def _record(chosen: list[tuple[_Capture, str | None]]) -> Trace:
    recording = Recording()
    names = _server_names([endpoint(announced or each.lane) for each, announced in chosen])
    by_url: dict[str, list[_Capture]] = {}
    for capture, _ in chosen:
        by_url.setdefault(capture.head.url, []).append(capture)
    streams: dict[str, _OldStream] = {}
    leftovers = []
    for capture, announced in chosen:
        url = capture.head.url
        old = announced or url in streams or (capture.status == 202 and _SESSION_IN_URL.search(url))
        request = capture.request = replace(
            capture.request,
            server=names[endpoint(announced or capture.lane)],
            transport="http+sse" if old else "http",
        )
        seq = recording.add(request)
        response = capture.response()
        if announced:
            streams[announced] = _OldStream(response.messages[1:], by_url.pop(announced, []))
            leftovers.append(streams[announced])
            response = Body(response.messages[:1])
        replies = response.entries() if capture.status else []
        for reply in replies:
            recording.add(replace(reply, exchange=seq))
        if ending := _ending(request, replies):
            recording.add(replace(ending, server=request.server, exchange=seq, at=request.at))
        for event in streams[url].after(request) if url in streams else ():
            recording.add(replace(event, at=request.at))
    for stream in leftovers:
        for event in (*stream.held, *stream.events):
            recording.add(event)
    return recording.trace


def _ending(request: Message, replies: list[Entry]) -> Event | None:
    """Why a request that has no response is no longer waiting for one."""
    if not replies:
        text = "The capture holds no reply to this request."
        return Event(kind="failure", text=text, data={"cause": "uncaptured"})
    last = replies[-1]
    streamed = isinstance(last, Message) and last.http is not None and last.http.media_type == SSE
    if request.kind == "request" and streamed and last.kind not in ("result", "error"):
        text = "The capture of this stream ends here."
        return Event(kind="note", text=text, data={"topic": "stream-ended"})
    return None
