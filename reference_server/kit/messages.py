"""Reading a message before the SDK does, on every transport, and refusing it in plain words."""

import json
from collections.abc import Mapping
from typing import Any

import pydantic_core
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp_types import (
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
    PROTOCOL_VERSION_META_KEY,
    UNSUPPORTED_PROTOCOL_VERSION,
    jsonrpc_message_adapter,
)
from mcp_types.version import LATEST_MODERN_VERSION
from pydantic import ValidationError

from reference_server.kit.bodies import MAX_BYTES

MAX_DEPTH = 64
MAX_VALUES = 10_000

Json = dict[str, Any]


class Refusal(Exception):
    """A JSON-RPC error to send instead of serving a message, and the HTTP status for it."""

    def __init__(
        self, code: int, text: str, *, to: Any = None, data: Any = None, status: int = 400
    ) -> None:
        super().__init__(text)
        self.status = status
        # An id that could not be read is left out. It is never null.
        self.reply: Json = {"jsonrpc": "2.0"}
        if isinstance(to, dict) and type(to.get("id")) in (int, str):
            self.reply["id"] = to["id"]
        self.reply["error"] = {"code": code, "message": text}
        if data is not None:
            self.reply["error"]["data"] = data


def dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _check_shape(message: Json) -> None:
    """Checking a schema takes time for every value, and the servers share one event loop."""
    level: list[Any] = [message]
    values = 0
    for _ in range(MAX_DEPTH + 1):
        values += len(level)
        if values > MAX_VALUES:
            raise Refusal(INVALID_REQUEST, f"A message may hold {MAX_VALUES:,} values.", to=message)
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            child
            for item in containers
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise Refusal(INVALID_REQUEST, f"A message may nest {MAX_DEPTH} levels deep.", to=message)


def read(raw: bytes) -> Json:
    """One well-formed JSON-RPC message, or a `Refusal`."""
    if len(raw) > MAX_BYTES:
        raise Refusal(INVALID_REQUEST, f"A message may be at most {MAX_BYTES:,} bytes.", status=413)
    try:
        message = pydantic_core.from_json(raw, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(PARSE_ERROR, f"Parse error: {error}.") from None
    if not isinstance(message, dict):
        raise Refusal(INVALID_REQUEST, "Send one JSON object at a time. MCP has no batches.")
    if raw.count(b"{") + raw.count(b"[") > MAX_DEPTH or len(raw) > MAX_VALUES:
        _check_shape(message)
    if "method" in message and type(message.get("id", 0)) not in (int, str):
        raise Refusal(INVALID_REQUEST, "A request's id must be a string or an integer.")
    try:
        jsonrpc_message_adapter.validate_python(message, by_name=False)
    except ValidationError:
        raise Refusal(
            INVALID_REQUEST,
            'A request needs "jsonrpc": "2.0", a string as its method and an object as its params.',
            to=message,
        ) from None
    return message


def is_request(message: Json) -> bool:
    return "id" in message and "method" in message


def is_modern(message: Json) -> bool:
    """Whether a request or notification names its own version, as only a modern one does."""
    match message:
        case {"params": {"_meta": dict(meta)}}:
            return PROTOCOL_VERSION_META_KEY in meta
    return False


def check_modern(request: Json, headers: Mapping[str, str] | None = None) -> None:
    """Refuse a request whose `_meta`, headers or version a modern server cannot accept."""
    verdict = classify_inbound_request(request, headers=headers)
    if isinstance(verdict, InboundLadderRejection):
        raise Refusal(verdict.code, verdict.message, to=request, data=verdict.data)


def no_handshake(initialize: Json) -> Refusal:
    """A modern-only server's answer. It names its version, for an old client can only show it."""
    text = f"This server speaks only MCP {LATEST_MODERN_VERSION}, which has no initialize request."
    match initialize:
        case {"params": {"protocolVersion": str(asked)}} if asked != LATEST_MODERN_VERSION:
            data = {"supported": [LATEST_MODERN_VERSION], "requested": asked}
            return Refusal(UNSUPPORTED_PROTOCOL_VERSION, text, to=initialize, data=data)
    return Refusal(METHOD_NOT_FOUND, text, to=initialize, status=404)
