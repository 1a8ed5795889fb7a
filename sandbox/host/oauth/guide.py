"""Whoever decides how authorization goes: a learner in the panel, or a lesson's script."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from sandbox.host.oauth.spoils import SPOILS, Party, Spoil, Stage
from sandbox.host.servers import HttpServer

REGISTRATIONS = ("document", "preregistered", "dynamic")
#: How far a plan goes: nowhere, through discovery, to the user's Deny, or to the end.
Extent = Literal["none", "metadata", "deny", "all"]


@dataclass(frozen=True)
class Identity:
    """How the host presents itself to an authorization server other than the vault's."""

    #: Where the user's browser comes back to. `{issuer_hash}` gives each issuer its own path.
    redirect_uri: str
    #: The https address of the host's Client ID Metadata Document, if it has one.
    document_url: str | None = None


@dataclass(frozen=True)
class Refusal:
    by: Party
    #: An OAuth error code, or the host's own name for the cause.
    error: str
    sentence: str
    spoil: Spoil | None = None


@dataclass
class Progress:
    """What is known so far. It holds no code, verifier or token."""

    server: HttpServer
    flow: int
    stage: Stage = "discover"
    #: The parameters of the latest challenge.
    challenge: dict[str, str] = field(default_factory=dict)
    issuer: str = ""
    resource: str = ""
    #: Those of `REGISTRATIONS` that both sides can do.
    registrations: tuple[str, ...] = ()
    registration: str = ""
    client_id: str = ""
    redirect_uri: str = ""
    scopes: tuple[str, ...] = ()
    #: Where the user signs in.
    url: str = field(default="", repr=False)
    #: The issuer that the response named.
    responder: str = ""
    claims: dict[str, Any] = field(default_factory=dict)
    #: The one that has been applied and not yet refused.
    spoil: Spoil | None = None
    refusal: Refusal | None = None

    @property
    def stepping_up(self) -> bool:
        return self.challenge.get("error") == "insufficient_scope"

    @property
    def spoils(self) -> list[Spoil]:
        """What can be spoiled now. One at a time, so that each refusal has one cause."""
        fitting = (each for each in SPOILS.values() if self.server.sign_in or not each.vault_only)
        return [] if self.spoil else [each for each in fitting if each.stage == self.stage]


@dataclass(frozen=True)
class Choice:
    #: False stops. At `consent` on the vault, it is the user's Deny.
    go: bool = True
    #: Consult the guide again only for consent, or after a refusal.
    hurry: bool = False
    spoil: str = ""
    #: Empty follows the specification's order of preference.
    registration: str = ""
    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    #: At `consent` on any other server: the address that the browser was sent back to.
    callback: str = field(default="", repr=False)


class Guide(Protocol):
    async def choose(self, progress: Progress) -> Choice:
        """Called before the step that `progress.stage` names."""


@dataclass(frozen=True)
class Plan:
    """A guide who has decided everything beforehand. It can sign in only to the vault."""

    extent: Extent = "all"
    registration: str = ""
    spoil: str = ""

    async def choose(self, progress: Progress) -> Choice:
        go = {
            "none": False,
            "metadata": progress.stage == "discover",
            "deny": progress.stage not in ("consent", "refused"),
            "all": progress.stage != "refused",
        }
        return Choice(go[self.extent], spoil=self.spoil, registration=self.registration)
