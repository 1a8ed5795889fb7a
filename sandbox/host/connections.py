"""HTTP as bytes: reused connections, bounded bodies and events, and errors put into words."""

import asyncio
import ssl
import zlib
from codecs import BOM_UTF8
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import cache, lru_cache

import httpx
from httpx_sse import EventSource

from sandbox.host import limits
from sandbox.host.exchange import Background, too_large
from sandbox.host.requests import Failure
from sandbox.wire.trace import Headers

#: httpx has one exception for a peer that went away and for one that broke HTTP's rules.
_WENT_AWAY = ("Server disconnected", "peer closed connection", "peer unexpectedly closed")


@cache
def _ssl_context() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError:
        sentence = "SSL_CERT_FILE names no file of certificates. Correct it or unset it."
        raise Failure("connect", sentence) from None


def framed(method: str, url: httpx.URL, headers: Headers, body: bytes) -> Headers:
    """The headers, between the two that are the host's own to write."""
    has_body = body or method in ("POST", "PUT", "PATCH")
    length = (("Content-Length", str(len(body))),) if has_body else ()
    return (("Host", url.netloc.decode()), *headers, *length)


class Connections:
    """Lends each request a transport of its own, and keeps it a moment for the next.

    httpcore walks its whole pool on every request, so in a single pool each open stream would slow
    the rest. A bare transport, unlike a client, adds no header and knows no cookie or redirect.
    """

    def __init__(self) -> None:
        self._idle: dict[httpx.AsyncHTTPTransport, asyncio.TimerHandle] = {}
        self._closing = Background()

    @asynccontextmanager
    async def stream(
        self, method: str, url: httpx.URL, headers: Headers, body: bytes
    ) -> AsyncIterator[httpx.Response]:
        request = httpx.Request(
            method,
            url,
            headers=headers,
            stream=httpx.ByteStream(body),
            extensions={"timeout": {"connect": limits.CONNECT_SECONDS}},
        )
        transport = self._borrow()
        try:
            async with aclosing(await transport.handle_async_request(request)) as response:
                yield response
        except BaseException as error:
            # httpcore shields its own clearing up from anyio's cancellation, but not asyncio's.
            self._retire(transport)
            if isinstance(error, httpx.TransportError | OSError):
                raise _explain(error, url) from None
            raise
        loop = asyncio.get_running_loop()
        self._idle[transport] = loop.call_later(limits.KEEP_ALIVE_SECONDS, self._retire, transport)

    def _borrow(self) -> httpx.AsyncHTTPTransport:
        if not self._idle:
            keeping = httpx.Limits(keepalive_expiry=limits.KEEP_ALIVE_SECONDS)
            return httpx.AsyncHTTPTransport(verify=_ssl_context(), limits=keeping)
        transport, timer = self._idle.popitem()  # The latest, so that spare ones run out of time.
        timer.cancel()
        return transport

    def _retire(self, transport: httpx.AsyncHTTPTransport) -> None:
        if timer := self._idle.pop(transport, None):
            timer.cancel()
        self._closing.start(transport.aclose())

    async def aclose(self) -> None:
        """Close what is idle. A later request connects afresh."""
        for transport in list(self._idle):
            self._retire(transport)
        await self._closing.finish()


@lru_cache(maxsize=1)
def to_bundled(loop: asyncio.AbstractEventLoop) -> Connections:
    """Shared by every host, since one learner pauses for longer than a connection is kept.

    Only for our own servers: another's stray bytes could become the next learner's response.
    """
    return Connections()


def _explain(error: Exception, url: httpx.URL) -> Failure:
    place, words = url.netloc.decode(), str(error)
    if isinstance(error, httpx.RemoteProtocolError) and not words.startswith(_WENT_AWAY):
        return Failure(
            "nonsense",
            f"What {place} sent is not HTTP that the host can read ({words[:100]}). "
            "Check the port and the scheme.",
        )
    # A server that hangs up on the TLS handshake leaves an error with no words.
    handshake = isinstance(error, httpx.ConnectError) and (not words or "SSL" in words)
    if url.scheme == "https" and (handshake or isinstance(error, ssl.SSLError)):
        return Failure(
            "connect",
            f"No secure connection to {place} could be made ({words or 'it hung up'}). "
            "Check its certificate, or use http:// if it has none.",
        )
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return Failure(
            "connect",
            f"Nothing accepted a connection at {place}. "
            "Check that the server is running, and that the host name and port are right.",
        )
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
        mark = BOM_UTF8  # A stream may open with one, and the parser would lose the first line.
        async with aclosing(_chunks(response)) as chunks:
            async for chunk in chunks:
                unfinished += len(chunk)
                if unfinished > limits.MESSAGE_BYTES:
                    raise too_large()
                if chunk:
                    yield chunk.removeprefix(mark)
                    mark = b""

    # The parser wants text. Latin-1 gives each byte a character, so the data comes back exact.
    headers = {"content-type": "text/event-stream; charset=latin-1"}
    source = EventSource(httpx.Response(200, headers=headers, content=bounded()))
    async with aclosing(source.aiter_sse()) as events:
        async for event in events:
            if event.data:
                unfinished = 0
                yield event.event, event.data.encode("latin-1")
