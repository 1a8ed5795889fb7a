"""Authorization at the MCP endpoint: challenges, and the use of tokens."""

from sandbox.wire import oauth
from sandbox.wire.lint.authorization import url_of
from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import ANYTHING, Faults, Topic
from sandbox.wire.trace import Message
from sandbox.wire.values import array, show

TOPIC = Topic("Tokens and challenges", lesson="audience-and-scopes")
rule = TOPIC.rule

_PAGE = "basic/authorization"
#: Servers allow for clocks that differ.
_LEEWAY_SECONDS = 300


def _challenge(seen: Seen) -> dict[str, str]:
    return oauth.challenge(seen.message) if "www-authenticate" in seen.headers else {}


def _other_audience(seen: Seen, request: Message) -> str:
    token = seen.peer.authorization.tokens.get(oauth.bearer_token(request))
    wrong = token and "://" in token.resource and not oauth.covers(token.resource, url_of(request))
    return token.resource if token and wrong else ""


@rule(
    "should",
    f"{_PAGE}/authorization-server-discovery#protected-resource-metadata-discovery-requirements",
    "A 401 carries a challenge",
    'Send WWW-Authenticate: Bearer resource_metadata="…", so that a client can find a token.',
    on=ANYTHING,
    by="server",
    http=True,
)
def missing_challenge(seen: Seen) -> Faults:
    if seen.status == 401 and "www-authenticate" not in seen.headers:
        yield "The 401 has no WWW-Authenticate header."


@rule(
    "must",
    f"{_PAGE}#error-handling",
    "A bad token gets 401, and too little scope gets 403",
    "Pair invalid_token with 401 and insufficient_scope with 403: clients act on the status.",
    on=ANYTHING,
    by="server",
    http=True,
)
def challenge_status(seen: Seen) -> Faults:
    error = _challenge(seen).get("error", "")
    if {"invalid_token": 401, "insufficient_scope": 403}.get(error, seen.status) != seen.status:
        yield f"The error {error} came with status {seen.status}."


@rule(
    "should",
    f"{_PAGE}#runtime-insufficient-scope-errors",
    "A scope challenge names the scopes",
    'Add scope="…" with every scope that the request needs, or the client cannot step up.',
    on=ANYTHING,
    by="server",
    http=True,
)
def scope_not_named(seen: Seen) -> Faults:
    challenge = _challenge(seen)
    if challenge.get("error") == "insufficient_scope" and not challenge.get("scope"):
        yield "The challenge does not say which scope is missing."


@rule(
    "should",
    f"{_PAGE}#refresh-tokens",
    "An MCP server does not ask for offline_access",
    "Leave it out. Refresh tokens are a matter between the client and the authorization server.",
    on=(*ANYTHING, "oauth"),
    by="server",
    http=True,
)
def offline_access_required(seen: Seen) -> Faults:
    listed = array(seen.body, "scopes_supported") if "authorization_servers" in seen.body else []
    if "offline_access" in (*listed, *_challenge(seen).get("scope", "").split()):
        yield "The server lists offline_access among its scopes."


@rule(
    "must",
    f"{_PAGE}#token-requirements",
    "A token never travels in the URL",
    "Send it as Authorization: Bearer. URLs end up in logs and histories.",
    on=ANYTHING,
    by="client",
    http=True,
)
def token_in_query(seen: Seen) -> Faults:
    for name, value in oauth.query_of(seen.message.http.url if seen.message.http else "").items():
        if name == "access_token" or value in seen.peer.authorization.tokens:
            yield f"The query has a token in {show(name)}."


@rule(
    "must",
    f"{_PAGE}#token-requirements",
    "Every request carries the token, as Authorization: Bearer",
    "Send that header each time. A session id proves nothing about who is calling.",
    on=ANYTHING,
    by="client",
    http=True,
)
def token_dropped(seen: Seen) -> Faults:
    memory, headers = seen.peer.authorization, seen.headers
    if memory.tokens and not oauth.bearer_token(seen.message):
        for name in (name for name, value in headers.items() if value in memory.tokens):
            yield f"The token is the whole value of the header {show(name)}."
    known = headers.get("mcp-session-id") in memory.authorised_sessions
    if known and "authorization" not in headers:
        yield "Earlier requests of this session had a token, and this one has none."


@rule(
    "must",
    f"{_PAGE}#resource-parameter-implementation",
    "A token goes only to the server that it was requested for",
    "Get a token for each server, from an issuer that it lists, with its address as the resource.",
    on=ANYTHING,
    by="client",
    http=True,
)
def token_for_another_server(seen: Seen) -> Faults:
    memory = seen.peer.authorization
    if not memory.tokens:
        return
    token = memory.tokens.get(oauth.bearer_token(seen.message))
    if resource := _other_audience(seen, seen.message):
        yield f"The token was requested for {show(resource)}."
    trusted = memory.trusted.get(token.resource) if token else None
    if trusted and token and token.issuer and set(trusted).isdisjoint(token.issuer.spellings):
        yield f"The token is from {show(token.issuer.name)}, which the server does not list."


@rule(
    "must",
    f"{_PAGE}#token-handling",
    "A server refuses a token that has expired or is for another",
    "Check each token's audience and expiry, and answer 401 if either is wrong.",
    on="result",
    by="server",
    http=True,
)
def bad_token_accepted(seen: Seen) -> Faults:
    memory = seen.peer.authorization
    if not (request := memory.request_of(seen.message)):
        return
    token = memory.tokens.get(oauth.bearer_token(request))
    if resource := _other_audience(seen, request):
        yield f"The server accepted a token for {show(resource)}."
    elif token and 0 < token.expires < request.at - _LEEWAY_SECONDS:
        yield "The server accepted a token that had expired."
