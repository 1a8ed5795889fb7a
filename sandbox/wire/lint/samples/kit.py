"""Short ways to write valid messages, so that an example shows only what it changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sandbox.wire import protocol
from sandbox.wire.headers import mirrored_headers
from sandbox.wire.jsontext import dumps
from sandbox.wire.logs.recording import Recording
from sandbox.wire.methods import ACKNOWLEDGED, DISCOVER, LISTEN
from sandbox.wire.trace import Entry, HttpHead, Message, Trace

#: As the value of a member or a header: leave it out.
OMIT: Any = object()
Json = dict[str, Any]
Script = list[Message]

JSON, SSE = "application/json", "text/event-stream"
CLIENT, SERVER = {"name": "kitchen", "version": "1.0"}, {"name": "pantry", "version": "1.0"}
FRESH: Json = {"ttlMs": 0, "cacheScope": "private"}
TEXT = {"type": "text", "text": "410 g"}


@dataclass(frozen=True)
class Sample:
    """One script, run once with the value that breaks the rule and once with one that doesn't."""

    script: Callable[[Any], Sequence[Entry]]
    bad: Any
    good: Any

    def traces(self) -> tuple[Trace, Trace]:
        return trace_of(self.script(self.bad)), trace_of(self.script(self.good))


def either(bad: Script, good: Script) -> Sample:
    return Sample(list, bad, good)


def trace_of(script: Sequence[Entry]) -> Trace:
    recording, post = Recording(), 0
    for entry in script:
        outbound = isinstance(entry, Message) and entry.outbound
        replying = not outbound and (not isinstance(entry, Message) or entry.http is not None)
        seq = recording.add(replace(entry, exchange=post if replying else 0))
        post = seq if outbound else post
    return recording.trace


def _pruned(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _pruned(item) for key, item in value.items() if item is not OMIT}
    return [_pruned(item) for item in value] if isinstance(value, list) else value


def client(body: Any) -> Message:
    raw = body if isinstance(body, bytes) else dumps(_pruned(body)).encode()
    return Message(server="pantry", outbound=True, transport="stdio", raw=raw)


def server(body: Any) -> Message:
    return replace(client(body), outbound=False)


def changed(message: Message, **members: Any) -> Message:
    return replace(message, raw=client(message.json | members).raw)


def old_request(method: str, id: Any = 1, **params: Any) -> Message:
    return client({"jsonrpc": "2.0", "id": id, "method": method, "params": params or OMIT})


def request(
    method: str, id: Any = 1, *, meta: Json | None = None, can: Any = None, **params: Any
) -> Message:
    standard = {
        protocol.VERSION_KEY: protocol.REVISION,
        protocol.CAPABILITIES_KEY: can or {},
        protocol.CLIENT_INFO_KEY: CLIENT,
    }
    return old_request(method, id, **params, _meta=standard | (meta or {}))


def old_result(id: Any = 1, **members: Any) -> Message:
    return server({"jsonrpc": "2.0", "id": id, "result": members})


def result(id: Any = 1, *, meta: Json | None = None, **members: Any) -> Message:
    _meta = {protocol.SERVER_INFO_KEY: SERVER} | (meta or {})
    return old_result(id, **{"resultType": "complete"} | members, _meta=_meta)


def error(code: Any, id: Any = 1, message: str = "Refused", data: Any = OMIT) -> Message:
    failure = {"code": code, "message": message, "data": data}
    return server({"jsonrpc": "2.0", "id": id, "error": failure})


def notice(method: str, **params: Any) -> Message:
    return server({"jsonrpc": "2.0", "method": method, "params": params or OMIT})


def sent(message: Message) -> Message:
    """The same message, from the other side."""
    return replace(message, outbound=not message.outbound)


def call(id: Any = 1, name: str = "weigh", **params: Any) -> Message:
    return request("tools/call", id, name=name, **params)


def answer(id: Any = 1, content: Any = (TEXT,), **members: Any) -> Message:
    return result(id, content=content, **members)


def tool(**members: Any) -> Json:
    return {"name": "weigh", "inputSchema": {"type": "object"}} | members


def taking(**properties: Any) -> Json:
    return {"type": "object", "properties": properties}


def listing(*tools: Json, id: int = 1, cursor: Any = OMIT, **members: Any) -> Script:
    page = result(id, tools=list(tools), **FRESH | members)
    return [request("tools/list", id, cursor=cursor), page]


def discovery(**capabilities: Any) -> Script:
    versions = [protocol.REVISION]
    return [
        request(DISCOVER, 0),
        result(0, supportedVersions=versions, capabilities=capabilities, **FRESH),
    ]


def handshake(version: str = "2025-11-25", **can: Any) -> Script:
    return [
        old_request("initialize", 0, protocolVersion=version, capabilities=can, clientInfo=CLIENT),
        old_result(0, protocolVersion=version, capabilities={"tools": {}}, serverInfo=SERVER),
        sent(notice("notifications/initialized")),
    ]


def on_stream(method: str, subscription: Any = 1, **params: Any) -> Message:
    return notice(method, **params, _meta={protocol.SUBSCRIPTION_KEY: subscription})


def subscription(**wanted: Any) -> Script:
    return [request(LISTEN, notifications=wanted), on_stream(ACKNOWLEDGED, notifications=wanted)]


def _head(headers: Json, **rest: Any) -> HttpHead:
    return HttpHead(tuple(_pruned(headers).items()), **rest)


def post(message: Message, headers: Json | None = None, verb: str = "POST") -> Message:
    modern = isinstance(message.json, dict) and "_meta" in message.params
    standard = {"Content-Type": JSON, "Accept": f"{JSON}, {SSE}"}
    standard |= mirrored_headers(message.json) if modern else {}
    head = _head(standard | (headers or {}), method=verb, url="http://localhost:3000/mcp")
    return replace(message, transport="http", http=head)


def reply(message: Message | None, status: int = 200, headers: Json | None = None) -> Message:
    head = _head({"Content-Type": JSON if message else OMIT} | (headers or {}), status=status)
    return replace(message or server(b""), transport="http", http=head)


def event(message: Message, headers: Json | None = None, kind: str = "message") -> Message:
    standard = {"Content-Type": SSE, "X-Accel-Buffering": "no"}
    return replace(reply(message, 200, standard | (headers or {})), sse_event=kind)
