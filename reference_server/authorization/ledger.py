"""What the authorization server remembers, and the access tokens that it signs."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import jwt
from cachetools import TTLCache
from mcp.server.auth.provider import AuthorizationParams

from reference_server.authorization.clients import Client

TOKEN_SECONDS = 5 * 60
#: For a consent page, and then for its code. Long, because learners stop to read.
CODE_SECONDS = 10 * 60
GRANT_SECONDS = 2 * 3600
MAX_RECORDS = 10_000

T = TypeVar("T")


class BadToken(Exception):
    """The message is fit for `error_description`."""


@dataclass
class Application:
    """A client's request for access, waiting for the user's decision."""

    client: Client
    params: AuthorizationParams
    #: The cookie of the browser that was shown the consent page.
    browser: str = field(repr=False)


@dataclass
class Grant:
    """An application that the user allowed. Every code and token descends from one."""

    application: Application
    user: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass
class Ticket:
    """A code or a refresh token, which works once."""

    grant: Grant
    spent: bool = False


class Table(TTLCache[str, T], Generic[T]):
    def __init__(self, seconds: int) -> None:
        super().__init__(MAX_RECORDS, seconds)

    def file(self, record: T) -> str:
        """Keep a record under a new, unguessable key."""
        self[key := secrets.token_urlsafe(24)] = record
        return key


class Ledger:
    def __init__(self) -> None:
        self.clients = Table[Client](GRANT_SECONDS)
        self.applications = Table[Application](CODE_SECONDS)
        self.grants = Table[Grant](GRANT_SECONDS)
        self.codes = Table[Ticket](CODE_SECONDS)
        self.refresh_tokens = Table[Ticket](GRANT_SECONDS)
        self._key = secrets.token_bytes(32)

    def sign(self, grant: Grant, issuer: str, scopes: list[str], seconds: int) -> str:
        now = int(time.time())
        claims = {
            "iss": issuer,
            "sub": grant.user,
            "aud": grant.application.params.resource,
            "client_id": grant.application.client.client_id,
            "scope": " ".join(scopes),
            "iat": now,
            "exp": now + seconds,
            "jti": secrets.token_hex(8),
            "sid": grant.id,
        }
        return jwt.encode(claims, self._key, "HS256", headers={"typ": "at+jwt"})

    def verify(self, token: str, issuer: str, audience: str) -> tuple[Grant, list[str]]:
        """The grant behind a token, and the token's scopes. Raises `BadToken`."""
        try:
            claims: dict[str, Any] = jwt.decode(
                token, self._key, ["HS256"], audience=audience, issuer=issuer
            )
        except jwt.ExpiredSignatureError:
            raise BadToken("The token has expired.") from None
        except jwt.InvalidAudienceError:
            raise BadToken("The token's audience is another server.") from None
        except jwt.InvalidTokenError:
            raise BadToken("The vault's authorization server did not issue this token.") from None
        if (grant := self.grants.get(claims["sid"])) is None:
            raise BadToken("The token has been revoked.")
        return grant, claims["scope"].split()
