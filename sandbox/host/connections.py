"""HTTP as bytes: pooled connections, bounded bodies and events, and errors put into words."""

import asyncio
import ssl
import zlib
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import cache

import httpx
from httpx_sse import EventSource

from sandbox.host import limits
from sandbox.host.exchange import Background, too_large
from sandbox.host.requests import Failure
from sandbox.wire.trace import Headers


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Connections:
    """One host's pool, closed whenever it falls idle.

    httpcore walks its whole pool on every request, so one pool for all learners would slow each
    of them down. A bare transport, unlike a client, adds no header and knows no cookie or redirect.
    """

    def __init__(self) -> None:
        self._transport: httpx.AsyncHTTPTransport | None = None
        self._active = 0
        self._timer: asyncio.TimerHandle | None = None
        self._closing = Background()

    @asynccontextmanager
    async def stream(
        self, method: str, url: httpx.URL, headers: Headers, body: bytes
    ) -> AsyncIterator[httpx.Response]:
        if self._timer:
            self._timer.cancel()
        self._transport = self._transport or httpx.AsyncHTTPTransport(
            verify=_ssl_context(),
            limits=httpx.Limits(keepalive_expiry=limits.KEEP_ALIVE_SECONDS),
        )
        request = httpx.Request(
            method,
            url,
            headers=headers,
            stream=httpx.ByteStream(body),
            extensions={"timeout": {"connect": limits.CONNECT_SECONDS}},
        )
        self._active += 1
        try:
            async with aclosing(await self._transport.handle_async_request(request)) as response:
                yield response
        except (httpx.TransportError, OSError) as error:
            raise _explain(error, url) from None
        finally:
            self._active -= 1
            if not self._active:
                loop = asyncio.get_running_loop()
                self._timer = loop.call_later(limits.KEEP_ALIVE_SECONDS, self._release)

    def _release(self) -> None:
        transport, self._transport = self._transport, None
        if transport:
            self._closing.start(transport.aclose())

    async def aclose(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._release()
        await self._closing.finish()


def _explain(error: Exception, url: httpx.URL) -> Failure:
    place = url.netloc.decode()
    if isinstance(error, ssl.SSLError) or "SSL" in str(error):
        return Failure(
            "connect",
            f"No secure connection to {place} could be made ({error}). "
            "Check its certificate, or use http:// if it has none.",
        )
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return Failure(
            "connect",
            f"Nothing accepted a connection at {place}. "
            "Check that the server is running, and that the host name and port are right.",
        )
    if isinstance(error, httpx.RemoteProtocolError) and "illegal" in str(error):
        return Failure("nonsense", f"What {place} sent is not HTTP. Check the port and the scheme.")
    return Failure(
        "died", "The connection broke before the answer was complete. The server may have crashed."
    )


async def _chunks(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """The body, decompressed here because httpx would inflate a chunk without any bound."""
    encoding = response.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip", "deflate"):
        raise Failure("nonsense", "The response is compressed in a way that the host can't read.")
    inflater = None if encoding == "identity" else zlib.decompressobj(zlib.MAX_WBITS | 32)
    async for chunk in response.aiter_raw():
        if inflater is None:
            yield chunk
            continue
        try:
            inflated = inflater.decompress(chunk, limits.MESSAGE_BYTES + 1)
        except zlib.error:
            raise Failure("nonsense", f"The response claims to be {encoding} but isn't.") from None
        if inflater.unconsumed_tail or len(inflater.unused_data) > limits.MESSAGE_BYTES:
            raise too_large()
        yield inflated


async def read_body(response: httpx.Response) -> bytes:
    body = bytearray()
    async with aclosing(_chunks(response)) as chunks:
        async for chunk in chunks:
            body += chunk
            if len(body) > limits.MESSAGE_BYTES:
                raise too_large()
    return bytes(body)


async def read_events(response: httpx.Response) -> AsyncGenerator[tuple[str, bytes], None]:
    """The type and data of each event that has data."""
    unfinished = 0

    async def bounded() -> AsyncIterator[bytes]:
        nonlocal unfinished
        async with aclosing(_chunks(response)) as chunks:
            async for chunk in chunks:
                unfinished += len(chunk)
                if unfinished > limits.MESSAGE_BYTES:
                    raise too_large()
                yield chunk

    # The parser wants text. Latin-1 gives each byte a character, so the data comes back exact.
    headers = {"content-type": "text/event-stream; charset=latin-1"}
    source = EventSource(httpx.Response(200, headers=headers, content=bounded()))
    async with aclosing(source.aiter_sse()) as events:
        async for event in events:
            if event.data:
                unfinished = 0
                yield event.event, event.data.encode("latin-1")
