"""Examples for HTTP, its mirrored headers and the older revisions."""

from typing import Any

from sandbox.wire.lint.samples.kit import (
    JSON,
    OMIT,
    SSE,
    Json,
    Sample,
    Script,
    answer,
    call,
    error,
    event,
    handshake,
    listing,
    old_request,
    post,
    reply,
    request,
    taking,
    tool,
)
from sandbox.wire.logs.sse import Body
from sandbox.wire.methods import DISCOVER
from sandbox.wire.protocol import REVISION, VERSION_KEY

_MARKED = tool(inputSchema=taking(jar={"type": "string", "x-mcp-header": "Jar"}))
_OLD = {"MCP-Protocol-Version": "2025-11-25", "Mcp-Session-Id": "4f1c9a"}
_ORIGIN = {"Origin": "https://evil.example"}


def _over_http(script: Script) -> Script:
    return [post(message) if message.outbound else reply(message) for message in script]


def _session(headers: Json, session_id: str = "4f1c9a") -> Script:
    offer, agreement, ready = handshake()
    old = _OLD | {"Mcp-Session-Id": session_id}
    return [
        post(offer),
        reply(agreement, headers={"Mcp-Session-Id": session_id}),
        post(ready, old),
        reply(None, 202),
        post(old_request("tools/list"), old | headers),
    ]


def _header(name: str, bad: Any, good: Any) -> Sample:
    return Sample(lambda value: [post(call(), {name: value})], bad, good)


SAMPLES = {
    "not-posted": Sample(lambda verb: [post(call(), verb=verb)], "PUT", "POST"),
    "accept-header": _header("Accept", JSON, f"{JSON}, {SSE}"),
    "request-content-type": _header("Content-Type", "text/plain", JSON),
    "response-content-type": Sample(
        lambda kind: [post(call()), reply(answer(), headers={"Content-Type": kind})],
        "text/plain",
        JSON,
    ),
    "notification-status": Sample(
        lambda status: [post(handshake()[2], _OLD), reply(None, status)], 200, 202
    ),
    "error-status": Sample(
        lambda status: [post(request("jars/count")), reply(error(-32601), status)], 200, 404
    ),
    "result-status": Sample(
        lambda status: [post(call()), reply(answer(isError=True), status)], 500, 200
    ),
    "redirect": Sample(
        lambda last: [post(call()), last], reply(None, 307, {"Location": "/mcp/"}), reply(answer())
    ),
    "buffered-stream": Sample(
        lambda value: [post(call()), event(answer(), {"X-Accel-Buffering": value})], OMIT, "no"
    ),
    "unterminated-event": Sample(
        lambda lacking: [post(call()), *Body([event(answer())], lacking).entries()], True, False
    ),
    "event-type": Sample(
        lambda kind: [post(call()), event(answer(), kind=kind)], "result", "message"
    ),
    "session-remnant": Sample(
        lambda value: [post(call()), reply(answer(), headers={"Mcp-Session-Id": value})],
        "4f1c9a",
        OMIT,
    ),
    "foreign-origin": Sample(
        lambda last: [post(call(), _ORIGIN), last], reply(answer()), reply(None, 403)
    ),
    "missing-version-header": _header("MCP-Protocol-Version", OMIT, REVISION),
    "version-header": _header("MCP-Protocol-Version", "2025-11-25", REVISION),
    "method-header": _header("Mcp-Method", "tools/list", "tools/call"),
    "name-header": _header("Mcp-Name", "stir", "weigh"),
    "param-header": Sample(
        lambda value: [
            *_over_http(listing(_MARKED)),
            post(call(2, arguments={"jar": "rice"}), {"Mcp-Param-Jar": value}),
        ],
        OMIT,
        "rice",
    ),
    "header-annotation": Sample(
        lambda kind: listing(
            tool(inputSchema=taking(grams={"type": kind, "x-mcp-header": "Grams"}))
        ),
        "number",
        "integer",
    ),
    "modern-handshake": Sample(lambda version: handshake(version)[:2], REVISION, "2025-11-25"),
    "needless-fallback": Sample(
        lambda last: [
            request(DISCOVER, meta={VERSION_KEY: "2099-01-01"}),
            error(-32022, data={"supported": [REVISION], "requested": "2099-01-01"}),
            last,
        ],
        handshake()[0],
        request(DISCOVER, 2),
    ),
    "unfinished-handshake": Sample(
        lambda steps: [*handshake()[:steps], old_request("tools/list")], 2, 3
    ),
    "missing-session-id": Sample(_session, {"Mcp-Session-Id": OMIT}, {}),
    "session-id-characters": Sample(lambda name: _session({}, name), "session 1", "session-1"),
    "agreed-version-header": Sample(_session, {"MCP-Protocol-Version": OMIT}, {}),
}
