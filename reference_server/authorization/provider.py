"""The decisions behind the SDK's authorization, token and registration handlers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

from reference_server.authorization import lab
from reference_server.authorization.clients import KNOWN, Client, is_loopback
from reference_server.authorization.ledger import TOKEN_SECONDS, Application, Ledger, Ticket


@dataclass(frozen=True)
class Site:
    """The server's addresses, as the caller knows them."""

    origin: str

    @property
    def issuer(self) -> str:
        return self.origin + lab.ISSUER_PATH

    @property
    def resource(self) -> str:
        return self.origin + lab.RESOURCE_PATH


@dataclass
class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    """Made for each request, because the SDK passes on neither its cookie nor all of its form."""

    ledger: Ledger
    site: Site
    form: Mapping[str, Any]
    browser: str = ""
    #: The key of the application, once `authorize` has accepted one.
    application: str = ""

    async def get_client(self, client_id: str) -> Client | None:
        return KNOWN.get(client_id) or self.ledger.clients.get(client_id)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        # Anyone may register, so any other address would make this an open redirect.
        for uri in client_info.redirect_uris or ():
            trusted = is_loopback(uri) or str(uri).startswith(f"{self.site.origin}/")
            if not trusted or uri.fragment is not None:
                text = "A redirect URI must be on localhost or this site, and have no fragment."
                raise RegistrationError("invalid_redirect_uri", text)
        self.ledger.clients[client_info.client_id] = Client.model_validate(client_info.model_dump())

    async def authorize(
        self, client: OAuthClientInformationFull, params: AuthorizationParams
    ) -> str:
        assert isinstance(client, Client)
        resource = self._resource(params.resource)
        if resource is None:
            raise AuthorizeError("invalid_target", f"Send resource={self.site.resource}.")
        params = params.model_copy(update={"resource": resource})
        self.application = self.ledger.applications.file(Application(client, params, self.browser))
        return f"{self.site.issuer}/consent"

    def _resource(self, asked: object) -> str | None:
        known = {each.lower(): each for each in (self.site.resource, lab.OTHER_RESOURCE)}
        return known.get(str(asked).lower().removesuffix("/"))

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        if (ticket := self.ledger.codes.get(authorization_code)) is None:
            return None
        application = ticket.grant.application
        return AuthorizationCode(
            **application.params.model_dump(exclude={"state"}),
            code=authorization_code,
            client_id=application.client.client_id,
            expires_at=math.inf,  # The ledger forgets it in time.
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        ticket = self.ledger.codes.get(authorization_code.code)
        return self._redeem(ticket, "authorization code", authorization_code.scopes)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> RefreshToken | None:
        if (ticket := self.ledger.refresh_tokens.get(refresh_token)) is None:
            return None
        application = ticket.grant.application
        return RefreshToken(
            token=refresh_token,
            client_id=application.client.client_id,
            scopes=application.params.scopes or [],
        )

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        ticket = self.ledger.refresh_tokens.get(refresh_token.token)
        return self._redeem(ticket, "refresh token", scopes)

    def _redeem(self, ticket: Ticket | None, kind: str, scopes: list[str]) -> OAuthToken:
        if ticket is None or ticket.grant.id not in self.ledger.grants:
            raise TokenError("invalid_grant", f"The {kind} has expired or been revoked.")
        grant = ticket.grant
        if ticket.spent:
            # One of its two users is a thief, and there is no telling which.
            del self.ledger.grants[grant.id]
            raise TokenError(
                "invalid_grant", f"The {kind} was used before. Its tokens are revoked."
            )
        resource = grant.application.params.resource
        if self._resource(self.form.get("resource")) != resource:
            raise TokenError("invalid_target", f"Send resource={resource}, as the user allowed.")
        ticket.spent = True
        seconds = 0 if lab.EXPIRED_FIELD in self.form else TOKEN_SECONDS
        return OAuthToken(
            access_token=self.ledger.sign(grant, self.site.issuer, scopes, seconds),
            expires_in=seconds,
            scope=" ".join(scopes),
            refresh_token=self.ledger.refresh_tokens.file(Ticket(grant)),
        )

    async def load_access_token(self, token: str) -> None:
        """Only the SDK's revocation endpoint would ask, and this server has none."""

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        """As for `load_access_token`."""
