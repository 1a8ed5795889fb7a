"""Authorization in the panel: each step of the host's flow waits here for the learner."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from reference_server.authorization import lab
from sandbox.host.host import Host
from sandbox.host.oauth.guide import Choice, Identity, Progress
from sandbox.host.requests import Refused
from sandbox.panel.asks import Ask
from sandbox.panel.posted import Posted
from sandbox.wire import oauth
from sandbox.wire.trace import Message, Trace

#: The steps of the track, with the words of the button that takes each.
TRACK = {
    "discover": ("Discover", "Fetch the metadata"),
    "register": ("Register", "Use this client id"),
    "authorize": ("Request", "Send the request"),
    "consent": ("Consent", ""),
    "exchange": ("Exchange", "Exchange the code"),
    "use": ("Use", "Retry with the token"),
}
_PURPOSES = {
    "discover": oauth.RESOURCE_METADATA,
    "authorize": oauth.AUTHORIZATION,
    "consent": oauth.CONSENT,
    "exchange": oauth.TOKEN,
    "refresh": oauth.REFRESH,
}
_CLAIMS = {
    "aud": "the one server that may accept it",
    "scope": "what it allows",
    "sub": "whom it speaks for",
    "exp": "when it expires",
    "iss": "who issued it",
    "client_id": "who asked for it",
    "iat": "when it was issued",
    "jti": "its own id",
    "sid": "the sign-in that it came from",
}


def identity_at(public_url: str) -> Identity:
    """Only a site on https can publish a metadata document that others will fetch."""
    document = f"{public_url}/sandbox/oauth/client.json"
    redirect_uri = f"{public_url}/sandbox/oauth/{{issuer_hash}}/callback"
    return Identity(redirect_uri, document if public_url.startswith("https:") else None)


def explained(claims: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each claim with its value and meaning, the most telling first."""
    rows = []
    for name in [*(name for name in _CLAIMS if name in claims), *sorted(claims.keys() - _CLAIMS)]:
        value = claims[name]
        if name in ("exp", "iat") and type(value) is int and 0 < value < 1e10:
            value = f"{value} ({datetime.fromtimestamp(value, UTC):%H:%M:%S} UTC)"
        rows.append((name, str(value)[:300] or '""', _CLAIMS.get(name, "")))
    return rows[:40]


@dataclass(frozen=True)
class HeldToken:
    server: str
    scopes: tuple[str, ...]
    claims: tuple[tuple[str, str, str], ...]


def held_token(host: Host, server: str) -> HeldToken | None:
    """What can be shown of the host's token for this server, if it has one."""
    for described, access in host.authoriser.held.items():
        if access.tokens and server in host.clients and host.clients[server].server == described:
            claims = explained(oauth.claims_of(access.tokens.access_token))
            return HeldToken(server, access.tokens.scopes, tuple(claims))
    return None


@dataclass(eq=False)
class StepAsk(Ask):
    request: Progress
    template = "sandbox/panel/oauth/step.html"

    @property
    def body(self) -> str:
        return f"sandbox/panel/oauth/{self.request.stage}.html"

    @property
    def track(self) -> list[tuple[str, str]]:
        """Each step's name and state. Empty at a stop that is off the track."""
        if self.request.stage not in TRACK:
            return []
        now = list(TRACK).index(self.request.stage)
        states = ["done"] * now + ["now"] + [""] * (len(TRACK) - now - 1)
        return [(name, state) for (name, _), state in zip(TRACK.values(), states, strict=True)]

    @property
    def action(self) -> str:
        refusal = self.request.refusal
        if self.request.stage == "refused":
            return refusal.spoil.remedy if refusal and refusal.spoil else "Try again"
        return TRACK.get(self.request.stage, ("", "Send the refresh token"))[1]

    @property
    def purpose(self) -> oauth.Purpose | None:
        return _PURPOSES.get(self.request.stage)

    @property
    def user(self) -> str:
        return self.request.server.user

    @property
    def scopes(self) -> list[tuple[str, str]]:
        return [(scope, lab.SCOPES.get(scope, "")) for scope in self.request.scopes]

    @property
    def claims(self) -> list[tuple[str, str, str]]:
        return explained(self.request.claims)

    @property
    def link_host(self) -> str:
        return urlsplit(self.request.url).netloc

    def latest_arrow(self, trace: Trace) -> int:
        """The response that led to this step, to be opened beside it."""
        own = (each for each in reversed(trace.entries) if each.flow == self.request.flow)
        return next(each.seq for each in own if isinstance(each, Message))

    def answer(self, posted: Posted) -> None:
        choice = Choice(
            go=posted.text("choice") != "stop",
            hurry=posted.text("choice") == "all",
            spoil=posted.text("spoil"),
        )
        if choice.go and self.request.stage == "consent" and not self.user:
            return  # Only the browser's return can answer this one.
        if choice.go and self.request.stage == "register":
            choice = self._registering(choice, posted)
        self.reply.set_result(choice)

    def _registering(self, choice: Choice, posted: Posted) -> Choice:
        way = posted.text("registration")
        if way not in self.request.registrations:
            raise Refused("Choose one of the ways to get a client id.")
        if self.user:
            return replace(choice, registration=way)
        client_id, secret = posted.text("client_id").strip(), posted.text("client_secret").strip()
        if way == "preregistered" and not client_id:
            raise Refused("Give the client id that the authorization server issued to you.")
        return replace(choice, registration=way, client_id=client_id, client_secret=secret)

    def take_callback(self, url: str) -> bool:
        """Whether this step was waiting for a browser to come back to that address."""
        if self.reply.done() or self.request.stage != "consent" or self.user:
            return False
        sent, returned = (oauth.query_of(each).get("state", "") for each in (self.request.url, url))
        if matches := secrets.compare_digest(sent.encode(), returned.encode()):
            self.reply.set_result(Choice(callback=url))
        return matches


@dataclass(frozen=True)
class Stepper:
    """The host's `Guide`."""

    put: Callable[[StepAsk], Awaitable[Choice]]

    async def choose(self, progress: Progress) -> Choice:
        return await self.put(StepAsk(progress))
