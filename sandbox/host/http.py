"""The two HTTP transports: Streamable HTTP, and the HTTP+SSE of 2024-11-05."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable
from contextlib import aclosing
from functools import partial

import httpx

from sandbox.host import limits
from sandbox.host.connections import Connections, framed, read_body, read_events
from sandbox.host.envelope import STREAM_HEADERS
from sandbox.host.exchange import Allowance, Clock, Exchange, Flow
from sandbox.host.link import Channel, Link, Listener
from sandbox.host.requests import Failure, RawRequest
from sandbox.host.secrecy import Secrecy
from sandbox.host.sendable import check_http
from sandbox.host.servers import HttpServer
from sandbox.host.verdict import status_failure
from sandbox.wire.trace import HttpHead, Message, Trace, placed


class HttpLink(Link):
    """Sends each message as an HTTP request, and records the response as it arrives."""

    def __init__(
        self,
        trace: Trace,
        server: HttpServer,
        clock: Clock,
        listener: Listener,
        connections_to: Callable[[HttpServer], Connections],
    ) -> None:
        super().__init__(trace, server.name, clock, listener)
        self._url = httpx.URL(server.url)
        self._secrecy = Secrecy(server)
        self._connections = partial(connections_to, server)

    @abstractmethod
    async def _read_stream(
        self, response: httpx.Response, head: HttpHead, exchange: Exchange
    ) -> None: ...

    def _whole_body(self, message: Message, exchange: Exchange) -> None:
        exchange.end(message)

    def _start(
        self, raw: RawRequest, url: httpx.URL, flow: Flow, answering: int = 0
    ) -> tuple[Exchange, asyncio.Task[None]]:
        method, headers, body = raw.http_method, check_http(raw), raw.body
        added, shown = self._secrecy.missing_from(headers)
        head = HttpHead(framed(method, url, headers + shown, body), method, self._secrecy.url(url))
        exchange = self.begin(body, head, flow, answering)
        sent = RawRequest(body, framed(method, url, headers + added, body), method)
        return exchange, self.background.start(self._transfer(sent, url, exchange))

    async def _transfer(self, raw: RawRequest, url: httpx.URL, exchange: Exchange) -> None:
        try:
            stream = self._connections().stream(raw.http_method, url, raw.headers, raw.body)
            async with stream as response:
                head = self._secrecy.head(response)
                if head.media_type == "text/event-stream":
                    await self._read_stream(response, head, exchange)
                else:
                    body = self._inbound(await read_body(response), head)
                    self._whole_body(self._record(body, exchange), exchange)
        except Failure as failure:
            self._lost(failure, exchange)

    def _lost(self, failure: Failure, exchange: Exchange) -> None:
        exchange.end(failure=failure)

    def _inbound(self, raw: bytes, head: HttpHead, sse_event: str | None = None) -> Message:
        return Message(
            server=self.server,
            outbound=False,
            transport=self.transport,
            raw=self._secrecy.scrub(raw),
            http=head,
            sse_event=sse_event,
        )

    def _record(self, message: Message, exchange: Exchange) -> Message:
        request = exchange.request
        # A request from the server opens an exchange of its own.
        within = 0 if message.sse_event and message.kind == "request" else request.seq
        return self.trace.add(placed(message, exchange=within, flow=request.flow))


class StreamableLink(HttpLink):
    transport = "http"
    _standing: Exchange | None = None

    async def open(self, flow: Flow) -> None:
        """Every request makes its own connection, or borrows one."""

    def send(self, raw: RawRequest, flow: Flow, *, answering: int = 0) -> Exchange:
        if self._standing and not answering:
            self._standing.allowance = Allowance()
        exchange, transfer = self._start(raw, self._url, flow, answering)

        def hang_up(_: object) -> None:
            if exchange.response is None:
                transfer.cancel()
            elif not transfer.done():
                # Let an answered stream finish, so that its connection can be used again.
                asyncio.get_running_loop().call_later(limits.GRACE_SECONDS, transfer.cancel)

        exchange.ended.add_done_callback(hang_up)
        return exchange

    async def stand_by(self, raw: RawRequest, flow: Flow) -> None:
        """Open the GET stream on which a legacy server speaks unasked, if it offers one."""
        self._standing, _ = self._start(raw, self._url, flow)
        await asyncio.wait([self._standing.ended], timeout=limits.GRACE_SECONDS)

    def _lost(self, failure: Failure, exchange: Exchange) -> None:
        if exchange is self._standing and failure.cause == "limit":
            Flow(self.trace, self.server).fail(failure)
        super()._lost(failure, exchange)

    async def _read_stream(
        self, response: httpx.Response, head: HttpHead, exchange: Exchange
    ) -> None:
        last = None
        if exchange.request.kind == "empty":
            # A GET stream may stay silent for good, so its opening is worth an arrow.
            last = self._record(self._inbound(b"", head), exchange)
            exchange.heard(last)
            if exchange is self._standing:
                exchange.end(last)
        async with aclosing(read_events(response)) as events:
            async for kind, data in events:
                last = self._record(self._inbound(data, head, kind), exchange)
                if last.kind in ("result", "error") and not exchange.ended.done():
                    exchange.end(last)
                    continue
                exchange.heard(last)
                if last.kind in ("request", "notification"):
                    self.listener(last, None if exchange is self._standing else exchange)
        if last is None:
            last = self._record(self._inbound(b"", head), exchange)
        exchange.end(last)


class SseLink(HttpLink):
    """A GET stream carries all that the server says, and names the address to POST to."""

    transport = "http+sse"
    _stream: Exchange | None = None
    _endpoint: httpx.URL | None = None

    async def open(self, flow: Flow) -> None:
        self._channel = Channel(self)
        raw = RawRequest(b"", STREAM_HEADERS + self._secrecy.public, "GET")
        self._stream, _ = self._start(raw, self._url, flow)
        flow.last = self._stream
        self._stream.patience = limits.PROBE_SECONDS
        await self._stream.wait()
        if self._endpoint is None:
            raise (
                self._stream.failure
                or status_failure(self._stream)
                or Failure(
                    "era",
                    "The server did not open a stream with an `endpoint` event, so it does not "
                    "speak HTTP+SSE at this address.",
                )
            )

    def send(self, raw: RawRequest, flow: Flow, *, answering: int = 0) -> Exchange:
        assert self._endpoint is not None
        exchange, transfer = self._start(raw, self._endpoint, flow, answering)
        self._channel.expect(exchange)
        # The answer can overtake the 202 that accepts its request.
        exchange.ended.add_done_callback(
            lambda ended: ended.get_loop().call_later(limits.GRACE_SECONDS, transfer.cancel)
        )
        return exchange

    def _whole_body(self, message: Message, exchange: Exchange) -> None:
        accepted = message.http is not None and message.http.status in range(200, 300)
        if not accepted or exchange.request.kind != "request":
            exchange.end(message)

    def _lost(self, failure: Failure, exchange: Exchange) -> None:
        if exchange is self._stream:
            self.fail(failure)
        super()._lost(failure, exchange)

    async def _read_stream(
        self, response: httpx.Response, head: HttpHead, exchange: Exchange
    ) -> None:
        if exchange is not self._stream:
            exchange.end(self._record(self._inbound(b"", head), exchange))
            return
        async with aclosing(read_events(response)) as events:
            async for kind, data in events:
                message = self._inbound(data, head, kind)
                if self._endpoint:
                    self._channel.receive(message)
                    continue
                message = self._record(message, exchange)
                if kind == "endpoint":
                    self._endpoint = self._resolve(data.decode(errors="replace"))
                exchange.end(message)
                if not self._endpoint:
                    return
        raise Failure("died", "The server closed its event stream, which ends the session.")

    def _resolve(self, address: str) -> httpx.URL:
        try:
            endpoint = self._url.join(address.strip())
        except (httpx.InvalidURL, ValueError):
            raise Failure("nonsense", "The server's `endpoint` event holds no address.") from None
        if (endpoint.scheme, endpoint.netloc) != (self._url.scheme, self._url.netloc):
            raise Failure(
                "refused",
                "The server's `endpoint` event names another origin, so the host sent nothing "
                "there. The endpoint must share the stream's scheme, host and port.",
            )
        return endpoint
