"""The host's client for one server: finds the server's era, and keeps a session in it."""

import asyncio
from typing import Any

from sandbox.host import limits
from sandbox.host.cache import Cache
from sandbox.host.context import Context, Era, EraChoice
from sandbox.host.exchange import Exchange, Flow
from sandbox.host.requests import Failure
from sandbox.host.servers import HttpServer, Server
from sandbox.host.session import Session
from sandbox.host.verdict import failure_of, is_legacy, is_modern, refused_handshake
from sandbox.wire import protocol
from sandbox.wire.jsontext import dig

_FALLBACKS = {
    "legacy": "That is not how a modern server answers, so the host tries initialize.",
    "sse": "The address turned down initialize too, so the host tries the HTTP+SSE transport.",
}


class Client:
    def __init__(self, context: Context, server: Server, era: EraChoice) -> None:
        self.server = server
        #: As the user chose it. Any choice but `auto` is kept to, whatever the server says.
        self.era = era
        self.cache = Cache()
        #: Operations under way.
        self.busy = 0
        self._context = context
        self._url = server.url if isinstance(server, HttpServer) else None
        self.detected = context.eras.get(self._url) if self._url and era == "auto" else None
        # Our own servers always answer a probe, however long a busy machine takes to start them.
        foreign_child = not isinstance(server, HttpServer) and not server.bundled
        self._probe_patience = limits.PROBE_SECONDS if foreign_child else limits.ANSWER_SECONDS
        self._closed = False
        self._settling = asyncio.Lock()
        self.session = self._new_session(self.detected or "modern" if era == "auto" else era)

    def _new_session(self, era: Era) -> Session:
        return Session(self._context, self.server, era, self.cache)

    def _learn(self, era: Era | None) -> None:
        self.detected = era
        if self._url and self.era == "auto":
            if era:
                self._context.eras[self._url] = era
            else:
                self._context.eras.pop(self._url, None)

    async def _restart(self, era: Era) -> None:
        old, self.session = self.session, self._new_session(era)
        self.session.token = old.token
        await old.aclose()

    async def _open(self, flow: Flow) -> None:
        if self.session.link.broken and not self._closed:
            if not self._url:
                # What was learned of a process does not hold for the next one.
                self._learn(None)
            await self._restart(
                "modern" if self.era == "auto" and not self._url else self.session.era
            )
        session = self.session
        if not session.opened and not self._closed:
            try:
                await session.link.open(flow)
            except BaseException:
                await session.link.aclose()
                raise
            session.opened = True
        if self._closed:
            await session.link.aclose()
            raise Failure("died", "The host has closed its connection to this server.")

    async def open(self, flow: Flow) -> None:
        """Start the process or the event stream, if there is one, and say nothing on it."""
        async with self._settling:
            await self._open(flow)

    async def connect(self, flow: Flow) -> None:
        """Do whatever must come before an ordinary request. On modern HTTP that is nothing."""
        async with self._settling:
            remembered = self.era == "auto" and self.detected in ("legacy", "sse")
            try:
                await self._connect(flow)
            except Failure as failure:
                if not remembered or failure.cause not in ("era", "status"):
                    raise
                await self._forget(flow)

    async def _connect(self, flow: Flow) -> None:
        session = self.session
        if session.outdated and self.busy <= 1:
            text = "A handshake fixes the capabilities, so changing them takes a new one."
            flow.event("note", text, topic="session")
            await self._restart(session.era)
        await self._open(flow)
        if self.session.era != "modern":
            if self.session.version is None:
                await self._shake_hands(flow)
        elif self.era == "auto" and not self._url and self.detected is None:
            await self._probe(flow)

    async def _forget(self, flow: Flow) -> None:
        text = "The server no longer speaks the era that the host remembered, so it starts afresh."
        flow.event("note", text, topic="era")
        self._learn(None)
        await self._restart("modern")
        await self._open(flow)

    async def _probe(self, flow: Flow) -> None:
        probe = await self._call("server/discover", {}, flow, patience=self._probe_patience)
        if is_legacy(probe):
            await self._fall_back(flow)
        elif is_modern(probe):
            self._learn("modern")
        elif failure := failure_of(probe):
            raise failure

    async def _fall_back(self, flow: Flow) -> None:
        try:
            try:
                await self._try("legacy", flow)
            except Failure as failure:
                await self._after_refusal(failure, flow)
        except BaseException:
            self._learn(None)
            if self.session.era == "sse":
                await self._restart("modern")
            self.session.era = "modern"
            raise

    async def _after_refusal(self, failure: Failure, flow: Flow) -> None:
        """`initialize` has failed too. Find an era even so, or raise that failure."""
        refusal = flow.last
        assert refusal is not None
        if not self._url and refusal.error and is_modern(refusal):
            # It was only slow to start, and has now seen the probe before `initialize`.
            self.session.era = "modern"
            self._learn("modern")
            return
        if refusal.status not in (400, 404, 405) or is_modern(refusal):
            raise failure
        try:
            await self._try("sse", flow)
        except Failure as last:
            if last.cause not in ("status", "era"):
                raise
            # HTTP+SSE was a long shot, so the answer to the POST tells the user more.
            flow.last = refusal
            raise failure from None

    async def _try(self, era: Era, flow: Flow) -> None:
        flow.event("note", _FALLBACKS[era], topic="era", era=era)
        if era == "sse":
            await self._restart(era)
            await self._open(flow)
        self.session.era = era
        await self._shake_hands(flow)

    async def _shake_hands(self, flow: Flow) -> None:
        session = self.session
        exchange = await self._call("initialize", session.greeting(), flow)
        if failure := failure_of(exchange):
            raise failure
        assert exchange.response is not None
        if exchange.response.kind == "error":
            raise refused_handshake(exchange)
        await session.confirm(exchange.response, flow)
        self._learn(session.era)

    async def _call(
        self,
        method: str,
        params: dict[str, Any],
        flow: Flow,
        tool: dict[str, Any] | None = None,
        patience: float | None = None,
    ) -> Exchange:
        """One request, and again with a token if the server asks for one that can be had."""

        async def resend(token: str) -> Exchange:
            self.session.token = token
            self.cache.clear()
            return await self.session.call(method, params, flow, tool, patience)

        exchange = await self.session.call(method, params, flow, tool, patience)
        if not isinstance(self.server, HttpServer):
            return exchange
        return await self._context.authoriser.see_through(self.server, exchange, flow, resend)

    def sign_out(self) -> None:
        """Forget the server's token and registration, so that the next request starts afresh."""
        self.session.token = None
        self.cache.clear()
        if isinstance(self.server, HttpServer):
            self._context.authoriser.held.pop(self.server, None)

    async def call(
        self, method: str, params: dict[str, Any], flow: Flow, tool: dict[str, Any] | None = None
    ) -> Exchange:
        """One request, after any probe or handshake, and again if it only showed the era."""
        if method in ("initialize", "notifications/initialized"):
            await self.open(flow)
            return await self._call(method, params, flow)
        if method == "server/discover" and not self._url and self.era == "auto":
            # The request is the probe that stdio calls for, so there is no need of two.
            await self.open(flow)
        else:
            await self.connect(flow)
        session, era, session_id = self.session, self.session.era, self.session.id
        probing = self.era == "auto" and era == "modern" and bool(self._url or not self.detected)
        patience = self._probe_patience if probing and not self._url else None
        exchange = await self._call(method, params, flow, tool, patience)
        if era == "modern" and is_modern(exchange):
            self._learn("modern")
            if not _worth_retrying(exchange):
                return exchange
        elif probing and exchange.request.kind == "request" and is_legacy(exchange):
            async with self._settling:
                if self.session.era == "modern":
                    # One odd answer must not downgrade a server that has shown itself modern.
                    await (self._probe(flow) if self.detected else self._fall_back(flow))
            if self.session.era == "modern" and self._url:
                flow.last = exchange
                return exchange
        elif probing and self.session is not session and self.session.era == "sse":
            # Another request found the era first, and closed the link under this one.
            await self.connect(flow)
        elif session_id and exchange.status == 404:
            async with self._settling:
                if self.session is session:
                    text = "The server has forgotten the session, so the host starts a new one."
                    flow.event("note", text, topic="session")
                    session.id = None
                    await self._restart(era)
            await self.connect(flow)
        else:
            return exchange
        return await self._call(method, params, flow, tool)

    async def aclose(self) -> None:
        self._closed = True
        await self.session.aclose()


def _worth_retrying(exchange: Exchange) -> bool:
    """Whether the server refused the request's version, yet names the host's own as supported."""
    supported = dig(exchange.error, "data", "supported")
    return (
        exchange.error.get("code") == protocol.UNSUPPORTED_VERSION
        and dig(exchange.request.params, "_meta", protocol.VERSION_KEY) == protocol.REVISION
        and isinstance(supported, list)
        and protocol.REVISION in supported
    )
