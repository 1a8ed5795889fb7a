"""Mistakes to make on purpose, to see who refuses them."""

from dataclasses import dataclass
from typing import Literal

Stage = Literal[
    "discover", "register", "authorize", "consent", "exchange", "use", "refresh", "refused"
]
Party = Literal["host", "authorization server", "MCP server"]


@dataclass(frozen=True)
class Spoil:
    name: str
    stage: Stage
    title: str
    #: What the host does.
    action: str
    refused_by: Party
    why: str
    remedy: str = "Try again"
    #: It needs a concession that only the vault's authorization server makes.
    vault_only: bool = False


SPOILS = {
    spoil.name: spoil
    for spoil in (
        Spoil(
            "wrong-audience",
            "authorize",
            "Wrong audience",
            "Ask for a token for another server, and use it here.",
            "MCP server",
            "The token is real and unexpired, but its audience is another server. Without this "
            "check, any server that you gave a token to could use it here.",
        ),
        Spoil(
            "missing-scope",
            "authorize",
            "Missing scope",
            "Leave out the scope that the server asked for.",
            "MCP server",
            "The token is valid, so the status is 403, not 401. The challenge names the missing "
            "scope, and the host can step up by asking the user for it.",
            "Step up",
        ),
        Spoil(
            "wrong-issuer",
            "exchange",
            "Wrong issuer",
            "Change iss in the response, as if another server had sent it.",
            "host",
            "The response names an issuer other than the one that the host sent the user to, so "
            "the code went nowhere. In a mix-up attack, it would have gone to the attacker.",
        ),
        Spoil(
            "wrong-verifier",
            "exchange",
            "Wrong verifier",
            "Send the code with a guessed PKCE verifier, as a thief would.",
            "authorization server",
            "The verifier’s hash is not the challenge that began this flow. Only the host that "
            "began it knows the verifier, so a stolen code is worth nothing.",
        ),
        Spoil(
            "reused-code",
            "exchange",
            "Reused code",
            "Trade the code for a token, then trade it again.",
            "authorization server",
            "A code works once. A second use means that it has leaked, so a careful server also "
            "revokes the tokens that the first use brought.",
        ),
        Spoil(
            "expired-token",
            "exchange",
            "Expired token",
            "Have the vault issue a token whose time is already up.",
            "MCP server",
            "The token’s exp has passed. Short lives limit the harm of a leak, and cost the user "
            "nothing, because the host can use its refresh token.",
            "Refresh the token",
            vault_only=True,
        ),
    )
}
