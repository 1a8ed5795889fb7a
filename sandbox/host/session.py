"""A conversation with a server in one era: how its messages are written, sent and cancelled."""

import asyncio
from contextlib import suppress
from typing import Any

from sandbox.host import envelope, limits, questions
from sandbox.host.cache import Cache
from sandbox.host.capabilities import covers, declare
from sandbox.host.context import Context, Era
from sandbox.host.exchange import Background, Clock, Exchange, Flow, same_id
from sandbox.host.http import SseLink, StreamableLink
from sandbox.host.link import Link
from sandbox.host.requests import Failure, RawRequest, Refused
from sandbox.host.secrecy import Secrecy
from sandbox.host.sendable import check_size
from sandbox.host.servers import HttpServer, Server
from sandbox.host.stdio import StdioLink
from sandbox.wire import protocol
from sandbox.wire.headers import SESSION_HEADER, VERSION_HEADER, mirrored_headers
from sandbox.wire.jsontext import dig
from sandbox.wire.trace import Headers, Message

#: Other requests merely happen to be in flight when a server asks something on a shared channel.
_MAY_ASK = ("tools/call", "prompts/get", "resources/read")


class Session:
    """One link and, in the older eras, what its handshake agreed."""

    def __init__(self, context: Context, server: Server, era: Era, cache: Cache) -> None:
        self.era = era
        #: The revision and capabilities of the handshake. No revision means none has succeeded.
        self.version: str | None = None
        self.declared: dict[str, Any] = {}
        self.id: str | None = None
        #: An access token that the authoriser obtained.
        self.token: str | None = None
        self.opened = False
        self._offered: set[str] = set()
        self._context = context
        self._cache = cache
        self._clock = Clock()
        self._background = Background()
        self._answering: list[tuple[Any, asyncio.Task[None]]] = []
        self._public: Headers = ()
        self.link: Link
        if isinstance(server, HttpServer):
            self._public = Secrecy(server).public
            kind = SseLink if era == "sse" else StreamableLink
            self.link = kind(context.trace, server, self._clock, self._hear, context.connections_to)
        else:
            self.link = StdioLink(context.trace, server, self._clock, self._hear)

    def write(
        self, method: str, params: dict[str, Any], tool: dict[str, Any] | None = None, flow: int = 0
    ) -> RawRequest:
        body = self._context.envelopes.write(
            method,
            params,
            self._context.capabilities,
            modern=self.era == "modern",
            flow=flow or len(self._context.trace) + 1,
        )
        raw = self._wrap(body, tool)
        if method == "initialize" and self.era == "legacy":
            return raw.with_header(SESSION_HEADER, None).with_header(VERSION_HEADER, None)
        return raw

    def _wrap(self, body: dict[str, Any], tool: dict[str, Any] | None = None) -> RawRequest:
        if self.link.transport == "stdio":
            return RawRequest(envelope.encode(body))
        headers = envelope.JSON_HEADERS
        if self.era == "modern":
            mirrored = {VERSION_HEADER: protocol.REVISION} | mirrored_headers(body, tool)
            headers += tuple(mirrored.items())
        return self._identified(RawRequest(envelope.encode(body), headers))

    def _identified(self, raw: RawRequest) -> RawRequest:
        raw = RawRequest(raw.body, raw.headers + self._public, raw.http_method)
        if self.era == "legacy":
            raw = raw.with_header(VERSION_HEADER, self.version).with_header(SESSION_HEADER, self.id)
        return raw.with_header("Authorization", f"Bearer {self.token}") if self.token else raw

    async def call(
        self,
        method: str,
        params: dict[str, Any],
        flow: Flow,
        tool: dict[str, Any] | None = None,
        patience: float | None = None,
    ) -> Exchange:
        return await self.send(self.write(method, params, tool, flow.seq), flow, patience)

    async def send(self, raw: RawRequest, flow: Flow, patience: float | None = None) -> Exchange:
        """Send and wait. If the host gives up or is cancelled, it tells the server so."""
        check_size(raw)
        if len(self.link.pending) >= limits.OPEN_REQUESTS:
            raise Refused(
                f"{limits.OPEN_REQUESTS} requests to this server are still open. Cancel one first."
            )
        exchange = flow.last = self.link.send(raw, flow)
        exchange.user, exchange.allowance = flow.user, flow.allowance
        if patience:
            exchange.patience = patience
        try:
            await exchange.wait()
        except asyncio.CancelledError:
            if not exchange.ended.done():
                exchange.end()
                self._record_cancel(exchange, flow)
                await self._withdraw(exchange, flow, "The user cancelled the request.")
            raise
        # A probe that met silence is left alone: before a handshake, nothing may be said.
        if exchange.failure and exchange.failure.cause in ("timeout", "limit") and not patience:
            await self._withdraw(exchange, flow, "The host stopped waiting.")
        if exchange.request.method == "initialize" and self.era != "modern":
            self._adopt(exchange)
        return exchange

    def _record_cancel(self, exchange: Exchange, flow: Flow) -> None:
        closed = self.link.transport == "http"
        text = "Cancelled: the host closed the stream" if closed else "Cancelled"
        flow.cancel(text, exchange=exchange.request.seq)

    async def _withdraw(self, exchange: Exchange, flow: Flow, reason: str) -> None:
        request = exchange.request
        closing_says_it = self.era == "modern" and self.link.transport == "http"
        if (
            not closing_says_it
            and type(request.id) in (int, str)
            and request.method != "initialize"
        ):
            params = {"requestId": request.id, "reason": reason}
            await self.farewell(self.write("notifications/cancelled", params), flow)

    async def farewell(self, raw: RawRequest, flow: Flow, answering: int = 0) -> None:
        """Send something whose answer hardly matters. It goes even if the caller is cancelled."""
        if self.link.broken or not self.opened:
            return
        with suppress(Refused):
            exchange = self.link.send(raw, flow, answering=answering)
            exchange.patience = limits.GRACE_SECONDS
            await asyncio.shield(self._background.start(exchange.wait()))

    # The older eras.

    @property
    def outdated(self) -> bool:
        """Whether the user has switched a capability that the handshake fixed."""
        switched = self._offered ^ self._context.capabilities
        return bool(self.version and switched - {"tasks", "progress", "tracing"})

    def greeting(self) -> dict[str, Any]:
        """The parameters of `initialize`."""
        return {
            "protocolVersion": protocol.LEGACY_REVISIONS[0 if self.era == "sse" else -1],
            "capabilities": declare(self._context.capabilities, modern=False),
            "clientInfo": envelope.CLIENT_INFO,
        }

    def _adopt(self, exchange: Exchange) -> None:
        """Carry on from a handshake, even one that the learner sent by hand."""
        response = exchange.response
        if response and response.result.get("protocolVersion") in protocol.LEGACY_REVISIONS:
            self.version = response.result["protocolVersion"]
            self._offered = set(self._context.capabilities)
            self.declared = exchange.request.params.get("capabilities", {})
            self.id = response.http.get(SESSION_HEADER) if response.http else None

    async def confirm(self, greeted: Message, flow: Flow) -> None:
        """Finish the handshake that `greeted` answers."""
        if self.version is None:
            offered = str(greeted.result.get("protocolVersion"))[:40]
            raise Failure(
                "era",
                f"The server answered `initialize` with revision {offered}, but the host knows "
                f"only {', '.join(protocol.LEGACY_REVISIONS)} for a handshake.",
            )
        await self.call("notifications/initialized", {}, flow)
        if isinstance(self.link, StreamableLink) and self.id:
            stream = RawRequest(b"", envelope.STREAM_HEADERS, "GET")
            await self.link.stand_by(self._identified(stream), flow)
        logs = dig(greeted.result, "capabilities", "logging") is not None
        if logs and "logging" in self._context.capabilities:
            await self.call("logging/setLevel", {"level": envelope.LOG_LEVEL}, flow)

    def _hear(self, message: Message, during: Exchange | None) -> None:
        flow = Flow(
            self._context.trace, message.server, message.flow, during.user if during else None
        )
        if message.kind == "notification":
            self._cache.invalidate(message)
            if message.method == "notifications/cancelled":
                for request_id, task in self._answering:
                    if same_id(request_id, message.params.get("requestId")):
                        task.cancel()
        elif self.era == "modern":
            text = f"A server may not send requests in {protocol.REVISION}. The host ignored it."
            flow.event("note", text, exchange=message.seq, topic="ignored")
        else:
            task = self._background.start(self._answer(message, flow))
            self._answering.append((message.id, task))
            task.add_done_callback(lambda _: self._answering.remove((message.id, task)))
            if during and during.request.method in _MAY_ASK:
                # A question is moot once the request that prompted it is over.
                during.ended.add_done_callback(lambda _: task.cancel())

    async def _answer(self, request: Message, flow: Flow) -> None:
        body: dict[str, Any] = {"jsonrpc": "2.0", "id": request.id}
        if request.method == "ping":
            body["result"] = {}
        elif not covers(self.declared, request.method, request.params):
            message = "The client did not declare this capability."
            body["error"] = {"code": protocol.METHOD_NOT_FOUND, "message": message}
        elif len(self._answering) > limits.QUESTIONS:
            message = "Too many questions are waiting for the user."
            body["error"] = {"code": protocol.INTERNAL_ERROR, "message": message}
        else:
            with self._clock.paused():
                body["result"] = await questions.ask(
                    flow.user or self._context.user,
                    str(request.id),
                    request.method,
                    request.params,
                    flow,
                )
        await self.farewell(self._wrap(body), flow, answering=request.seq)

    async def aclose(self) -> None:
        try:
            if self.id and self.link.transport == "http":
                goodbye = self._identified(RawRequest(b"", (), "DELETE"))
                self.id = None
                await self.farewell(goodbye, Flow(self._context.trace, self.link.server))
        finally:
            await asyncio.gather(self.link.aclose(), self._background.cancel())
