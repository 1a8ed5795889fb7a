"""Carries every request of authorization: checks its address, sends it, and records both ways."""

import asyncio
from dataclasses import replace

import httpx
import httpx2

from sandbox.host import limits
from sandbox.host.connections import Connections, framed, read_body
from sandbox.host.exchange import Flow
from sandbox.host.oauth import policy
from sandbox.host.requests import Failure
from sandbox.host.secrecy import Secrecy
from sandbox.host.servers import HttpServer
from sandbox.wire import oauth
from sandbox.wire.trace import Headers, HttpHead, Message

#: The authorization server's lifeline.
LANE = "auth server"


class Courier(httpx2.AsyncBaseTransport):
    """To the SDK, it is the transport of an httpx2 client."""

    def __init__(self, connections: Connections, server: HttpServer, flow: Flow) -> None:
        self._connections = connections
        self._server = server
        self._flow = flow
        self._secrecy = Secrecy(server)

    def client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            transport=self, trust_env=False, headers={"User-Agent": "wirelab"}
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = tuple((name.decode(), value.decode()) for name, value in request.headers.raw)
        response = await self.send(request.method, str(request.url), headers, await request.aread())
        assert response.http
        # The body has been decompressed, and the SDK needs no header that is not ASCII.
        kept = [
            (name, value)
            for name, value in response.http.headers
            if name.lower() != "content-encoding" and value.isascii()
        ]
        return httpx2.Response(response.http.status, headers=kept, content=response.raw)

    async def send(self, method: str, address: str, headers: Headers, body: bytes = b"") -> Message:
        url = httpx.URL(address)
        if reason := await policy.objection(self._server, url):
            place = f"{url.scheme}://{url.netloc.decode()}{url.path}"[:200]
            raise Failure("refused", f"The host will not fetch {place}, because {reason}.")
        given = tuple(each for each in headers if each[0].lower() not in ("host", "content-length"))
        headers = framed(method, url, given, body)
        request = Message(
            server=self._server.name,
            outbound=True,
            transport="http",
            protocol="oauth",
            raw=body,
            http=HttpHead(headers, method, str(url)),
        )
        if oauth.purpose_of(request, None) not in (oauth.RESOURCE_METADATA, oauth.CHALLENGE):
            request = replace(request, server=LANE)
        request = self._flow.add(request)
        try:
            async with (
                asyncio.timeout(limits.ANSWER_SECONDS),
                self._connections.stream(method, url, headers, body) as response,
            ):
                raw = self._secrecy.scrub(await read_body(response))
        except TimeoutError:
            raise Failure("timeout", f"{url.host} did not answer in time.") from None
        self._flow.allowance.spend(len(raw))
        head = self._secrecy.head(response)
        return self._flow.add(replace(request, outbound=False, raw=raw, http=head, at=0.0))
