"""The authorization code flow: its request, its response, and the token endpoint."""

import re

from sandbox.wire import oauth
from sandbox.wire.lint.authorization import Return
from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.protocol import REVISION
from sandbox.wire.values import array, show, string

TOPIC = Topic("Authorization: getting a token", lesson="getting-a-token")
rule = TOPIC.rule

_PAGE = "basic/authorization"
_SECURITY = "basic/authorization/security-considerations"
_LOOPBACK_PORT = re.compile(r"(?<=//localhost):\d+|(?<=//127\.0\.0\.1):\d+|(?<=//\[::1\]):\d+")


def _sent(seen: Seen, *steps: oauth.Purpose) -> dict[str, str]:
    """The request's parameters, if it is one of these steps."""
    return oauth.parameters(seen.message) if oauth.step_of(seen.message) in steps else {}


def _granted(seen: Seen) -> dict[str, str]:
    """The parameters of the request, if this is a response that issues a token."""
    request = seen.peer.authorization.success(seen.message, oauth.TOKEN)
    return oauth.parameters(request) if request and "access_token" in seen.body else {}


def _origin_of_code(seen: Seen) -> Return | None:
    """For a token request, the authorization response that brought its code."""
    code = _sent(seen, oauth.TOKEN).get("code")
    return seen.peer.authorization.codes.get(code) if code else None


@rule(
    "must",
    f"{_SECURITY}#authorization-code-protection",
    "The flow uses PKCE with S256",
    "Send code_challenge and code_challenge_method=S256, then code_verifier with the code.",
    on="oauth",
    by="client",
)
def missing_pkce(seen: Seen) -> Faults:
    asked, traded = _sent(seen, oauth.AUTHORIZATION), _sent(seen, oauth.TOKEN)
    if asked and "code_challenge" not in asked:
        yield "The request has no code_challenge."
    elif asked and asked.get("code_challenge_method") != "S256":
        yield "The code_challenge_method is not S256."
    elif "code" in traded and "code_verifier" not in traded:
        yield "The code comes with no code_verifier."


@rule(
    "must",
    f"{_PAGE}#resource-parameter-implementation",
    "Authorization and token requests name the resource",
    "Send resource, with the MCP server's address, even if the authorization server ignores it.",
    on="oauth",
    by="client",
)
def no_resource_parameter(seen: Seen) -> Faults:
    sent = _sent(seen, oauth.AUTHORIZATION, oauth.TOKEN, oauth.REFRESH)
    # A grant that is named by a URN belongs to an extension, which has rules of its own.
    extension = sent.get("grant_type", "").startswith("urn:")
    if extension or seen.peer.authorization.predates("2025-06-18"):
        return
    if sent and "resource" not in sent:
        yield "The request has no resource."
    elif sent and not re.fullmatch(r"[a-zA-Z][\w+.-]*:[^#]+", sent["resource"]):
        yield f"The resource {show(sent['resource'])} has no scheme, or has a fragment."


@rule(
    "must",
    f"{_SECURITY}#communication-security",
    "A redirect URI is https or on localhost",
    "Use https, or listen on localhost. Anywhere else, the code can be read on its way.",
    on="oauth",
    by="client",
)
def insecure_redirect_uri(seen: Seen) -> Faults:
    asked = _sent(seen, oauth.AUTHORIZATION).get("redirect_uri")
    for uri in [asked] if asked else array(seen.body, "redirect_uris"):
        if not oauth.is_secure(str(uri)):
            yield f"The redirect URI is {show(uri)}."


@rule(
    "should",
    f"{_SECURITY}#open-redirection",
    "An authorization request has a state",
    "Send a random state, and discard a response that does not return it.",
    on="oauth",
    by="client",
)
def missing_state(seen: Seen) -> Faults:
    if (asked := _sent(seen, oauth.AUTHORIZATION)) and "state" not in asked:
        yield "The request has no state."


@rule(
    "should",
    f"{_PAGE}#step-up-authorization-flow",
    "A step-up asks for the old scopes and the new",
    "Request the union of the scopes asked for before and those in the challenge.",
    on="oauth",
    by="client",
)
def step_up_scopes(seen: Seen) -> Faults:
    asked = _sent(seen, oauth.AUTHORIZATION)
    needed = seen.peer.authorization.step_ups.get(asked.get("resource", ""), []) if asked else []
    for scope in sorted(set(needed) - {"offline_access", *asked.get("scope", "").split()}):
        yield f"The request leaves out {show(scope)}."


@rule(
    "must",
    f"{_PAGE}#authorization-response-validation",
    "An authorization response agrees with its request and the metadata",
    "Return the state, send iss exactly as the metadata has it, and advertise that you send it.",
    on="oauth",
    blames="server",
)
def bad_authorization_response(seen: Seen) -> Faults:
    if not (returned := seen.peer.authorization.return_in(seen.message)):
        return
    if flaw := returned.state_flaw or returned.issuer_flaw:
        yield f"The response {flaw}."
    elif returned.issuer and "iss" in returned.given and not returned.issuer.promises_iss:
        yield "The response has iss, which the metadata does not advertise."


@rule(
    "should",
    f"{_PAGE}#authorization-response-validation",
    "An authorization response names its issuer",
    "Send iss and advertise it. The specification recommends that, and expects to require it.",
    on="oauth",
    blames="server",
)
def missing_iss(seen: Seen) -> Faults:
    returned = seen.peer.authorization.return_in(seen.message)
    due = not seen.peer.authorization.predates(REVISION)
    if due and returned and not returned.issuer_flaw and "iss" not in returned.given:
        yield "The response has no iss, so a client cannot tell who sent it."


@rule(
    "must",
    f"{_SECURITY}#open-redirection",
    "The user is sent back only to a registered address",
    "Compare redirect_uri with the registered ones exactly, and show an error if none matches.",
    on="oauth",
    blames="server",
)
def unregistered_redirect(seen: Seen) -> Faults:
    memory = seen.peer.authorization
    returned = memory.return_in(seen.message)
    if returned and (client := memory.clients.get(returned.asked["client_id"])):
        uri, registered = returned.asked["redirect_uri"], array(client[1], "redirect_uris")
        known = {_LOOPBACK_PORT.sub("", str(each)).rstrip("/") for each in registered}
        if known and _LOOPBACK_PORT.sub("", uri).rstrip("/") not in known:
            yield f"The client did not register {show(uri)}."


@rule(
    "must",
    f"{_PAGE}#authorization-response-validation",
    "A client checks iss before it sends the code anywhere",
    "Compare it with the issuer recorded for this request, and discard the code if they differ.",
    on="oauth",
    by="client",
)
def unchecked_code_sent(seen: Seen) -> Faults:
    returned = _origin_of_code(seen)
    if returned and returned.issuer_flaw and not seen.peer.authorization.predates(REVISION):
        yield f"The response that brought this code {returned.issuer_flaw}."


@rule(
    "should",
    f"{_SECURITY}#open-redirection",
    "A client checks state before it uses the code",
    "Compare it with the state that you sent, and discard the code if they differ.",
    on="oauth",
    by="client",
)
def unchecked_state(seen: Seen) -> Faults:
    if (returned := _origin_of_code(seen)) and returned.state_flaw:
        yield f"The response that brought this code {returned.state_flaw}."


@rule(
    "must",
    f"{_SECURITY}#authorization-code-protection",
    "A code is worth nothing without its verifier",
    "Refuse a token request that has no code_verifier, if the code was asked for with a challenge.",
    on="oauth",
    by="server",
)
def pkce_not_enforced(seen: Seen) -> Faults:
    memory, sent = seen.peer.authorization, _granted(seen)
    returned = memory.codes.get(sent["code"]) if "code" in sent else None
    if returned and "code_challenge" in returned.asked and "code_verifier" not in sent:
        yield "The server issued a token for a code that came with no code_verifier."


@rule(
    "must",
    f"{_SECURITY}#authorization-code-protection",
    "A code works once",
    "Refuse a second use with invalid_grant, and revoke the tokens from the first.",
    on="oauth",
    by="server",
)
def code_accepted_twice(seen: Seen) -> Faults:
    if _granted(seen).get("code") in seen.peer.authorization.redeemed:
        yield "The server issued a token for a code that it had already accepted."


@rule(
    "must",
    f"{_SECURITY}#token-theft",
    "A public client's refresh token is rotated",
    "Issue a new refresh token with each refresh, and retire the old one.",
    on="oauth",
    by="server",
)
def refresh_token_not_rotated(seen: Seen) -> Faults:
    request = seen.peer.authorization.success(seen.message, oauth.REFRESH)
    if not (request and request.http and "access_token" in seen.body):
        return
    sent = oauth.parameters(request)
    proofs = sent.keys() & {"client_secret", "client_assertion"}
    public = not (proofs or request.http.get("authorization") or request.http.get("dpop"))
    if public and string(seen.body, "refresh_token") in ("", sent.get("refresh_token")):
        yield "The client has no secret, and got no new refresh token."
