"""Passing a request or a socket to another of the site's processes, which answers as if asked.

Nothing is tried twice, so no call is repeated. A signed header shows that a relay is one of ours,
and says who its client is.
"""

import asyncio
from collections.abc import Coroutine, Iterable
from contextlib import aclosing, suppress
from typing import Any
from urllib.parse import quote

import httpx
from django.core.signing import BadSignature, Signer
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from sandbox.host.limits import CONNECT_SECONDS, KEEP_ALIVE_SECONDS
from wirelab.guard import TRY_AGAIN, turn_away

HEADER = b"wirelab-relay"
MAX_IDLE_CONNECTIONS = 50

_ONE_HOP = {b"connection", b"keep-alive", b"transfer-encoding", b"upgrade", b"expect", HEADER}
_NOT_OURS = (
    "Only Wirelab’s own processes may use this address, and all of them need the same "
    "WIRELAB_SECRET_KEY."
)
_signer = Signer(salt="wirelab.relay")

Pairs = list[tuple[bytes, bytes]]


def _passed_on(headers: Iterable[tuple[bytes, bytes]], *also: bytes) -> Pairs:
    return [pair for pair in headers if pair[0].lower() not in _ONE_HOP.union(also)]


def _introduction(scope: Scope) -> str:
    return _signer.sign_object([scope["client"], scope["scheme"]])


def _target(scope: Scope) -> str:
    query = quote(scope["query_string"], safe=bytes(range(0x21, 0x7F)).replace(b"#", b""))
    return quote(scope["path"]) + (f"?{query}" if query else "")


def only_relayed(app: ASGIApp) -> ASGIApp:
    """The receiving end."""

    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            client, scheme = _signer.unsign_object(Headers(scope=scope).get(HEADER.decode(), ""))
        except BadSignature:
            return await turn_away(403, _NOT_OURS)(scope, receive, send)
        own = {"client": client, "scheme": scheme, "headers": _passed_on(scope["headers"])}
        return await app({**scope, **own}, receive, send)

    return admit


async def _until_one_ends(*jobs: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()


class Relay:
    """An ASGI app. `absence` is what a visitor is told if the other process doesn't answer."""

    def __init__(self, url: str, absence: str) -> None:
        self._url, self._absent = httpx.URL(url), turn_away(503, absence)
        # One connection each: httpcore walks its whole pool, open streams and all, on each request.
        self._idle: list[httpx.AsyncHTTPTransport] = []
        self._tls = httpx.create_ssl_context()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._socket if scope["type"] == "websocket" else self._request)(
            scope, receive, send
        )

    async def _request(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return
        headers = _passed_on(scope["headers"], b"content-length")
        headers += [(HEADER, _introduction(scope).encode()), (b"content-length", b"%d" % len(body))]
        request = httpx.Request(
            scope["method"],
            self._url,
            headers=headers,
            stream=httpx.ByteStream(body),
            extensions={"timeout": {"connect": CONNECT_SECONDS}, "target": _target(scope).encode()},
        )
        transport = self._idle.pop() if self._idle else self._new_transport()
        started = answered = False

        async def answer() -> None:
            nonlocal started, answered
            async with aclosing(await transport.handle_async_request(request)) as response:
                started = True
                head = _passed_on(response.headers.raw, b"date")
                head = [(name.lower(), value) for name, value in head]
                status = response.status_code
                await send({"type": "http.response.start", "status": status, "headers": head})
                async for chunk in response.aiter_raw():
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
            answered = True
            await send({"type": "http.response.body"})

        async def departure() -> None:
            """Closing a stream is how a client cancels, so the server must hear of it."""
            await receive()

        try:
            await _until_one_ends(answer(), departure())
        except httpx.TransportError:
            # Half an answer is left unfinished, so that the client sees the break.
            if not started:
                await self._absent(scope, receive, send)
        finally:
            if answered and len(self._idle) < MAX_IDLE_CONNECTIONS:
                self._idle.append(transport)
            else:
                await transport.aclose()

    def _new_transport(self) -> httpx.AsyncHTTPTransport:
        limits = httpx.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS)
        return httpx.AsyncHTTPTransport(verify=self._tls, limits=limits)

    async def _socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            far = await connect(
                f"ws://{headers['host']}{_target(scope)}",
                host=self._url.host,
                port=self._url.port,
                additional_headers={
                    "Cookie": headers["cookie"],
                    HEADER.decode(): _introduction(scope),
                },
                proxy=None,
                compression=None,
                max_size=None,
                max_queue=1,
                open_timeout=CONNECT_SECONDS,
                close_timeout=1,
            )
        except (OSError, WebSocketException):
            return await self._absent(scope, receive, send)
        async with far:
            await receive()
            await send({"type": "websocket.accept"})
            with suppress(OSError):  # The browser has gone.
                await _until_one_ends(_up(receive, far), _down(far, send))
        return None


async def _up(receive: Receive, far: ClientConnection) -> None:
    while (message := await receive())["type"] == "websocket.receive":
        with suppress(ConnectionClosed):  # `_down` tells the browser why.
            await far.send(message.get("text") or message.get("bytes") or "")


async def _down(far: ClientConnection, send: Send) -> None:
    try:
        while True:
            await send({"type": "websocket.send", "text": await far.recv()})
    except ConnectionClosed as closed:
        said = closed.rcvd
        code, reason = (said.code, said.reason) if said else (TRY_AGAIN, "")
        await send({"type": "websocket.close", "code": code, "reason": reason})
