"""Reading the HTTP exchanges of authorization: which step each is, and what it carries."""

import base64
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from sandbox.wire import jsontext
from sandbox.wire.trace import Message
from sandbox.wire.values import mapping, string

_CHALLENGE_PART = re.compile(r'(?<![\w-])([\w-]++)\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)"|([^\s,]*+))')
_GISTS = {
    "authorization_servers": "its issuer",
    "token_endpoint": "endpoints",
    "access_token": "token",
    "client_id": "client id",
    "code": "code",
}
_MAX_HEADER = 8192
_SECURE = re.compile(r"https://|http://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?([/?]|$)", re.I)
_DEFAULT_PORT = re.compile(r":(80|443)(?=/|$)")

ISSUER_WELL_KNOWN = re.compile(r"/\.well-known/(oauth-authorization-server|openid-configuration)")
#: The members of an authorization server's metadata that a client sends requests to.
ENDPOINTS = ("authorization_endpoint", "token_endpoint", "registration_endpoint")


@dataclass(frozen=True)
class Purpose:
    title: str
    does: str
    prevents: str


CHALLENGE = Purpose(
    "The challenge",
    "The MCP server wants a valid token, and says where to learn how to get one.",
    "Nothing is run or revealed for a caller whom the server cannot identify.",
)
SCOPE_CHALLENGE = Purpose(
    "The scope challenge",
    "The token is valid but does not cover this request, so the server names the scope it needs.",
    "A token that leaks, or a model that is misled, can do only what the user has allowed so far.",
)
RESOURCE_METADATA = Purpose(
    "Protected Resource Metadata",
    "The MCP server gives its own address, and names the authorization servers that it trusts.",
    "The host checks the server’s stated address, so it cannot collect tokens meant for another.",
)
SERVER_METADATA = Purpose(
    "Authorization server metadata",
    "The authorization server lists its endpoints and what it supports.",
    "The host checks the issuer and PKCE support, so it is led to no impostor and no weaker flow.",
)
REGISTRATION = Purpose(
    "Dynamic registration (deprecated)",
    "The host describes itself, and is given a client id.",
    "Its redirect URI is fixed now, so a code cannot later be sent anywhere else.",
)
AUTHORIZATION = Purpose(
    "The authorization request",
    "The user’s browser brings the host’s request: these scopes, for this one resource.",
    "Only the PKCE verifier’s hash is sent, so whoever reads the request cannot use the code.",
)
CONSENT = Purpose(
    "Consent",
    "The user signs in and decides. The redirect back carries a code, the state and the issuer.",
    "The host never sees a password. It checks state against forgery, and iss against a mix-up.",
)
CALLBACK = Purpose("The callback", CONSENT.does, CONSENT.prevents)
TOKEN = Purpose(
    "The token request",
    "The host trades the code and the PKCE verifier for an access token.",
    "A stolen code is useless without the verifier, and the token is good at one resource only.",
)
REFRESH = Purpose(
    "Refresh",
    "The host trades its refresh token for a new access token, without troubling the user.",
    "Access tokens can be short-lived, and a refresh token that is used twice gives a thief away.",
)


def endpoint(url: str) -> str:
    return url.partition("?")[0].partition("#")[0]


def is_secure(url: str) -> bool:
    return _SECURE.match(url) is not None


def canonical(url: str) -> str:
    """A form for comparing addresses, which ends in a slash."""
    return _DEFAULT_PORT.sub("", endpoint(url).lower()).rstrip("/") + "/"


def covers(resource: str, url: str) -> bool:
    """Whether a resource identifier is this URL, or a part of the site that holds it."""
    return canonical(url).startswith(canonical(resource))


def origin_of(url: str) -> str:
    return "/".join(url.split("/")[:3])


def _origin_and_path(url: str) -> tuple[str, str]:
    origin = origin_of(url)
    return origin, url.removeprefix(origin).rstrip("/")


def resource_metadata_urls(url: str) -> list[str]:
    """Where a client looks for an MCP server's metadata, in order, if no challenge says."""
    origin, path = _origin_and_path(url)
    root = f"{origin}/.well-known/oauth-protected-resource"
    return [root + path, root]


def server_metadata_urls(issuer: str) -> list[str]:
    """Where a client looks for an authorization server's metadata, in order."""
    origin, path = _origin_and_path(issuer)
    return [
        f"{origin}/.well-known/oauth-authorization-server{path}",
        f"{origin}/.well-known/openid-configuration{path}",
        f"{origin}{path}/.well-known/openid-configuration",
    ]


def query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2]))


def parameters(request: Message) -> dict[str, str]:
    """The fields of a request's form, or else of its query."""
    if not (head := request.http):
        return {}
    if head.media_type == "application/x-www-form-urlencoded":
        return dict(parse_qsl(request.text))
    return query_of(head.url)


def step_of(request: Message) -> Purpose | None:
    """Which step of authorization an HTTP request is, if any. Told from its bytes alone."""
    if not request.http or request.http.method not in ("GET", "POST"):
        return None
    path, fields = endpoint(request.http.url), parameters(request)
    if "/.well-known/oauth-protected-resource" in path:
        return RESOURCE_METADATA
    if ISSUER_WELL_KNOWN.search(path):
        return SERVER_METADATA
    if "grant_type" in fields:
        return REFRESH if fields["grant_type"] == "refresh_token" else TOKEN
    if fields.keys() >= {"response_type", "client_id"}:
        return AUTHORIZATION
    if "redirect_uris" in mapping(request.json):
        return REGISTRATION
    if "code" in fields and fields.keys() & {"state", "iss"}:
        return CALLBACK
    return None


def purpose_of(message: Message, request: Message | None) -> Purpose | None:
    """What an arrow has to do with authorization. `request` is the one that it answers."""
    if message.protocol == "mcp":
        if message.http and message.http.status == 401:
            return CHALLENGE
        return SCOPE_CHALLENGE if challenge(message).get("error") == "insufficient_scope" else None
    request = request or message
    if step := step_of(request):
        return step
    # The host sends only these others: a document at an address that a challenge chose, the
    # vault's consent form, and a request without a token to draw a challenge.
    if request.http and request.http.method == "GET":
        return RESOURCE_METADATA
    return CONSENT if request.json_error else CHALLENGE


def challenge(response: Message) -> dict[str, str]:
    """The parameters of a response's `WWW-Authenticate` header."""
    header = (response.http.get("www-authenticate") if response.http else None) or ""
    found = _CHALLENGE_PART.findall(header[:_MAX_HEADER])
    return {name.lower(): quoted or bare for name, quoted, bare in found}


def gist_of(response: Message) -> str:
    """In a word or two, what a response of the flow brings."""
    body, head = mapping(response.json), response.http
    returned = query_of(head.get("location") or "") if head else {}
    if error := returned.get("error") or string(body, "error"):
        return error
    if head and head.status == 200 and head.media_type == "text/html":
        return "sign-in page"
    return next((gist for name, gist in _GISTS.items() if name in body or name in returned), "")


def bearer_token(request: Message) -> str:
    header = (request.http.get("authorization") if request.http else None) or ""
    scheme, _, token = header.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def claims_of(token: str) -> dict[str, Any]:
    """What a token says, unverified. Empty unless it is a JWT, which it need not be."""
    try:
        _, payload, _ = token.split(".")
        return mapping(jsontext.loads(base64.urlsafe_b64decode(f"{payload}==").decode()))
    except ValueError:
        return {}
