"""Private addresses in front of bundled servers. What passes is copied to a Channels group."""

import re
import secrets
import time
from dataclasses import replace
from typing import Any

from channels.layers import get_channel_layer
from django.core.cache import cache
from starlette import types as asgi
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse

from reference_server import catalog
from reference_server.kit.bodies import MAX_BYTES, read_body, replay
from sandbox.wire import codec
from sandbox.wire.logs.sse import read_events
from sandbox.wire.masking import masked
from sandbox.wire.trace import Entry, Event, Headers, HttpHead, Message

PREFIX = "/watch/"
LIFETIME_SECONDS = 3600

_PATH = re.compile(rf"{PREFIX}([\w-]{{1,64}})/mcp/?", re.ASCII)
_WHOLE_EVENTS = re.compile(rb".*(?:\r\n\r\n|\n\n)", re.DOTALL)


def group_of(key: str) -> str:
    return f"watch.{key}"


def layer() -> Any:
    return get_channel_layer()


async def open_address(server: str, user: str) -> str:
    """Returns the key that goes in the address."""
    key = secrets.token_urlsafe(16)
    await cache.aset(group_of(key), (server, user), LIFETIME_SECONDS)
    return key


async def close_address(key: str) -> None:
    await cache.adelete(group_of(key))


def _decoded(headers: list[tuple[bytes, bytes]]) -> Headers:
    return tuple((name.decode("latin-1"), value.decode("latin-1")) for name, value in headers)


def _without_credentials(headers: Headers) -> Headers:
    """Whoever is sent this address and opens it brings their cookies, and a proxy adds its own."""
    safe = masked(Message(outbound=True, transport="http", raw=b"", http=HttpHead(headers)))
    assert isinstance(safe, Message) and safe.http
    # The protocol's own headers must go on agreeing with the body, and with the responses.
    return tuple(
        given if given[0].startswith("mcp-") else hidden
        for given, hidden in zip(headers, safe.http.headers, strict=True)
    )


class _Copier:
    """Copies one HTTP exchange."""

    def __init__(self, key: str, send: asgi.Send) -> None:
        self.group, self.forward = group_of(key), send
        self.id = secrets.token_hex(8)
        self.head = HttpHead()
        self.unread = b""
        self.replied = self.finished = False

    async def publish(self, entry: Entry) -> None:
        record = codec.encode(replace(entry, at=time.time()))
        await layer().group_send(
            self.group, {"type": "entry", "exchange": self.id, "record": record}
        )

    async def reply(self, raw: bytes, sse_event: str | None = None) -> None:
        self.replied = True
        await self.publish(
            Message(outbound=False, transport="http", raw=raw, http=self.head, sse_event=sse_event)
        )

    async def send(self, message: asgi.Message) -> None:
        if message["type"] == "http.response.start":
            self.head = HttpHead(_decoded(message.get("headers", [])), status=message["status"])
        elif message["type"] == "http.response.body":
            self.unread += message.get("body", b"")
            self.finished = not message.get("more_body")
            if self.head.media_type != "text/event-stream":
                if self.finished:
                    await self.reply(self.unread)
            elif whole := _WHOLE_EVENTS.match(self.unread):
                self.unread = self.unread[whole.end() :]
                for kind, data in read_events(whole[0]):
                    await self.reply(data, kind)
        await self.forward(message)


def tapped(servers: asgi.ASGIApp) -> asgi.ASGIApp:
    async def tap(scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
        path = _PATH.fullmatch(scope["path"])
        target = await cache.aget(group_of(path[1])) if path else None
        if not (path and target):
            text = "This address has expired or been closed; get a new one from the sandbox.\n"
            return await PlainTextResponse(text, 404)(scope, receive, send)
        try:
            body = await read_body(receive)
        except ClientDisconnect:
            return None
        if len(body) > MAX_BYTES:
            text = f"A watched address takes bodies of up to {MAX_BYTES >> 20} MB.\n"
            return await PlainTextResponse(text, 413)(scope, receive, send)

        request, copier = Request(scope), _Copier(path[1], send)
        # The address is a secret, and traces get shared.
        url = str(request.url).replace(path[1], "your-key")
        head = HttpHead(_without_credentials(_decoded(scope["headers"])), request.method, url)
        await copier.publish(Message(outbound=True, transport="http", raw=body, http=head))

        # Whatever token the client has, it acts as the learner who is watching.
        server, user = target
        headers = [pair for pair in scope["headers"] if pair[0] != b"authorization"]
        headers.append((b"authorization", f"Bearer {user}".encode()))
        inner = {**scope, "path": catalog.BUNDLED[server].path, "headers": headers}
        await servers(inner, replay(body, receive), copier.send)
        if not copier.finished:
            await copier.publish(Event(kind="cancel", text="The client closed the stream"))
        elif not copier.replied:
            await copier.reply(b"")
        return None

    return tap
