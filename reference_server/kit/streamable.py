"""Streamable HTTP: the SDK's transport, behind a front that decides each request's era.

The SDK goes by the version header alone, and always serves both eras.
"""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.streamable_http import check_accept_headers
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types import HEADER_MISMATCH, INVALID_REQUEST
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.routing import Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reference_server.catalog import Era
from reference_server.kit import messages
from reference_server.kit.asgi import owned
from reference_server.kit.bodies import read_body, replay
from reference_server.kit.messages import Json, Refusal
from reference_server.kit.server import ExampleServer

MAX_SESSIONS = 1000
SESSION_IDLE_SECONDS = 30 * 60

_VERSION = "mcp-protocol-version"
_SESSION = "mcp-session-id"


@asynccontextmanager
async def streamable_http(server: ExampleServer, era: Era) -> AsyncIterator[ASGIApp]:
    """An app for the server's MCP endpoint and its own pages. It may raise `Refusal`."""
    manager = StreamableHTTPSessionManager(
        await server.ready(), max_sessions=MAX_SESSIONS, session_idle_timeout=SESSION_IDLE_SECONDS
    )
    pages = Router(server._custom_starlette_routes, redirect_slashes=False)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["path"].endswith(("/mcp", "/mcp/")):
            await pages(scope, receive, send)
            return
        headers = Headers(scope=scope)
        message: Json = {}
        if scope["method"] == "POST":
            body = await read_body(receive)
            message, receive = messages.read(body), replay(body, receive)
        elif era == "modern" or (era == "dual" and _SESSION not in headers):
            raise Refusal(INVALID_REQUEST, "This is an MCP endpoint: POST to it.", status=405)

        if era == "legacy":
            await manager.handle_request(_as_legacy(scope, headers, message), receive, send)
        elif era == "dual" and _is_legacy(headers, message):
            await manager.handle_request(owned(scope), receive, send)
        else:
            _check_modern(era, scope, headers, message)
            await manager.handle_request(scope, receive, _tidied(send))

    async with manager.run():
        yield app


def _names_modern_version(headers: Headers) -> bool:
    return headers.get(_VERSION) not in (None, *HANDSHAKE_PROTOCOL_VERSIONS)


def _is_legacy(headers: Headers, message: Json) -> bool:
    if _names_modern_version(headers):
        return False
    if message.get("method") == "initialize":
        return True
    return not messages.is_modern(message) and (_SESSION in headers or _VERSION in headers)


def _as_legacy(scope: Scope, headers: Headers, message: Json) -> Scope:
    """Make the SDK answer as its releases before 2026 did."""
    if _names_modern_version(headers) and _SESSION in headers:
        raise Refusal(INVALID_REQUEST, "Bad Request: Unsupported protocol version", to=message)
    if message and message.get("method") != "initialize" and _SESSION not in headers:
        raise Refusal(INVALID_REQUEST, "Bad Request: Missing session ID", to=message)
    scope = owned(scope)
    if _names_modern_version(headers):
        del MutableHeaders(scope=scope)[_VERSION]
    return scope


def _check_modern(era: Era, scope: Scope, headers: Headers, message: Json) -> None:
    if scope["method"] != "POST":
        raise Refusal(INVALID_REQUEST, "This revision of MCP uses only POST.", status=405)
    if era == "modern" and message.get("method") == "initialize":
        raise messages.no_handshake(message)
    if not headers.get("content-type", "").lower().startswith("application/json"):
        text = "The Content-Type header must be application/json."
        raise Refusal(INVALID_REQUEST, text, to=message, status=415)
    if not all(check_accept_headers(Request(scope))):
        text = "The Accept header must list both application/json and text/event-stream."
        raise Refusal(INVALID_REQUEST, text, to=message, status=406)
    for name, value in scope["headers"]:
        if name.startswith((b"mcp-name", b"mcp-param-")) and not value.isascii():
            text = f"The {name.decode()} header is not ASCII. Send it as =?base64?…?= instead."
            raise Refusal(HEADER_MISMATCH, text, to=message)
    if not _names_modern_version(headers):
        if messages.is_request(message):
            messages.check_modern(message, headers)
        raise Refusal(HEADER_MISMATCH, "The MCP-Protocol-Version header must name 2026-07-28.")


def _tidied(send: Send) -> Send:
    """Drop the SDK's `"id": null` from a JSON response, and leave `crème` unescaped."""
    start: Message | None = None

    async def send_tidied(event: Message) -> None:
        nonlocal start
        if (b"content-type", b"application/json") in event.get("headers", ()):
            start = event
            return
        if start is not None:
            if start["status"] >= 400 or b"\\u" in event["body"]:
                reply = json.loads(event["body"])
                if reply["id"] is None:
                    del reply["id"]
                event = {**event, "body": messages.dumps(reply).encode()}
                MutableHeaders(scope=start)["content-length"] = str(len(event["body"]))
            await send(start)
        await send(event)

    return send_tidied
