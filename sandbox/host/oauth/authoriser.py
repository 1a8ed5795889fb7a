"""Answers a 401 or 403: refreshes, steps up or starts afresh, then sends the request again."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from reference_server.authorization import lab
from sandbox.host import limits
from sandbox.host.connections import Connections
from sandbox.host.exchange import Exchange, Flow
from sandbox.host.oauth.access import Access
from sandbox.host.oauth.guide import Guide, Identity, Plan, Refusal
from sandbox.host.oauth.outing import Outing, Rebuffed, Stopped
from sandbox.host.requests import Failure, Refused
from sandbox.host.servers import HttpServer, Server
from sandbox.wire import oauth

if TYPE_CHECKING:
    from sandbox.host.oauth.journey import Journey

#: Sends the refused request again, with this access token.
Resend = Callable[[str], Awaitable[Exchange]]

_AT_THE_VAULT = Identity(lab.REDIRECT_URI, lab.DOCUMENT_URL)


def _challenge(exchange: Exchange) -> dict[str, str] | None:
    """None unless a better token could help."""
    found = oauth.challenge(exchange.response) if exchange.response else {}
    lacking = exchange.status == 403 and found.get("error") == "insufficient_scope"
    return found if exchange.status == 401 or lacking else None


class Authoriser:
    def __init__(self, connections_to: Callable[[HttpServer], Connections]) -> None:
        #: For flows that have none of their own.
        self.guide: Guide = Plan()
        #: Given only to the owner's host. Without it, only the vault is authorised with.
        self.identity: Identity | None = None
        #: By the whole description of the server, so no token follows a name to another address.
        self.held: dict[HttpServer, Access] = {}
        self._connections_to = connections_to

    def check_free(self, server: Server) -> None:
        """Refuse a new request while the user is at a step of an earlier one's authorization."""
        access = self.held.get(server) if isinstance(server, HttpServer) else None
        if access and access.consulting:
            raise Refused(
                f"An earlier request to {server.name} is still waiting for its token. "
                "Finish its steps or stop it, then send this one."
            )

    async def see_through(
        self, server: HttpServer, exchange: Exchange, flow: Flow, resend: Resend
    ) -> Exchange:
        """The request's last exchange: the one given, unless that is a challenge to be met."""
        identity = _AT_THE_VAULT if server.sign_in else self.identity
        if identity is None or _challenge(exchange) is None:
            return exchange
        access = self.held.setdefault(server, Access())
        outing = Outing(server, access, flow, flow.guide or self.guide)
        errand = _Errand(outing, identity, self._connections_to(server))
        with suppress(Stopped):
            while _challenge(exchange) is not None:
                async with access.lock:
                    token = await errand.better_token(exchange)
                    # A spoiled token is tried under the lock, so that no other request takes it.
                    while spoil := outing.progress.spoil:
                        exchange = await resend(token)
                        if _challenge(exchange) is None:
                            if exchange.status == 200:
                                outing.accepted(spoil)
                            return exchange
                        token = await errand.better_token(exchange)
                # A sound one is not, since the request may take minutes.
                exchange = await resend(token)
        return exchange


class _Errand:
    """Decides what each of one request's challenges calls for, and when to give up."""

    def __init__(self, outing: Outing, identity: Identity, connections: Connections) -> None:
        self._outing, self._access = outing, outing.access
        self._identity, self._connections = identity, connections
        self._attempts = 0
        self._just_authorised = False

    async def better_token(self, refused: Exchange) -> str:
        self._outing.progress.challenge = _challenge(refused) or {}
        tokens = self._access.tokens
        # Otherwise another request has got one meanwhile. The SDK lets a token start with a space.
        if tokens is None or tokens.access_token.strip() == oauth.bearer_token(refused.request):
            await self._take_stock(refused)
            await self._obtain()
        assert self._access.tokens
        return self._access.tokens.access_token

    async def _take_stock(self, refused: Exchange) -> None:
        progress, tokens = self._outing.progress, self._access.tokens
        if progress.spoil:
            error = progress.challenge.get("error") or str(refused.status)
            said = progress.challenge.get("error_description", "")
            sentence = f"It answered with HTTP {refused.status}. {said[:300]}".strip()
            await self._outing.refused(Refusal("MCP server", error, sentence))
            self._attempts, self._just_authorised = 0, False
            return
        wanted = set(progress.challenge.get("scope", "").split())
        self._attempts += 1
        self._outing.discovery = None
        if progress.stepping_up and tokens and wanted <= set(tokens.requested_scopes):
            reason = "The server wants no scope that the host has not already asked for"
        elif self._just_authorised and not progress.stepping_up:
            reason = "The server refused a token that its authorization server had just issued"
        elif self._attempts > limits.AUTHORISATIONS:
            reason = f"The server refused {limits.AUTHORISATIONS} new tokens in a row"
        else:
            return
        raise Failure(
            "unauthorised",
            f"{reason}, so the host stopped. Compare the token’s audience and scopes with those "
            "that the server checks for.",
        )

    async def _journey(self) -> "Journey":
        # The SDK takes a second to import, and most hosts never need it.
        await asyncio.to_thread(import_module, "sandbox.host.oauth.journey")
        from sandbox.host.oauth.journey import Journey

        return Journey(self._outing, self._identity, self._connections)

    async def _obtain(self) -> None:
        access, outing, journey = self._access, self._outing, await self._journey()
        old = access.tokens
        if old and old.refresh_token and not outing.progress.stepping_up:
            stale = old.expires_soon or old.expires_at is None
            if stale and self._attempts <= 1 and await journey.refresh(old):
                return
        while True:
            try:
                await journey.authorise()
            except Rebuffed as rebuffed:
                if not outing.progress.spoil:
                    access.clients.clear()  # The registration may be what was wrong.
                await outing.refused(rebuffed.refusal)
            else:
                self._just_authorised = True
                return
