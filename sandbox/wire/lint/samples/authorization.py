"""Examples for authorization."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from sandbox.wire.lint.samples.kit import (
    OMIT,
    Json,
    Sample,
    Script,
    answer,
    call,
    client,
    handshake,
    old_request,
    post,
    reply,
    server,
)
from sandbox.wire.trace import HttpHead, Message

_MCP, _ISSUER = "http://localhost:3000/mcp", "https://auth.example"
_OTHER = "https://other.example"
_METADATA = "http://localhost:3000/.well-known/oauth-protected-resource/mcp"
_CALLBACK = "https://kitchen.example/callback"
_TOKEN = {"Authorization": "Bearer example-token-1"}


def _encoded(fields: Json) -> str:
    return urlencode({name: value for name, value in fields.items() if value is not OMIT})


def _step(url: str, response: Message | None, body: Json | str = "", lane: str = "auth") -> Script:
    """A request with a JSON body, a form or neither, and its response."""
    kind = "json" if isinstance(body, dict) else "x-www-form-urlencoded"
    headers = (("Content-Type", f"application/{kind}"),) if body else ()
    request = replace(
        client(body.encode() if isinstance(body, str) else body),
        transport="http",
        http=HttpHead(headers, "POST" if body else "GET", url),
    )
    messages = filter(None, (request, response))
    return [replace(each, protocol="oauth", server=lane) for each in messages]


def _refused(challenge: Any, status: int = 401, headers: Json | None = None) -> Script:
    return [post(call(), headers), reply(None, status, {"WWW-Authenticate": challenge})]


def _resource(**members: Any) -> Script:
    document = {"resource": _MCP, "authorization_servers": [_ISSUER]} | members
    challenge = _refused(f'Bearer resource_metadata="{_METADATA}"')
    return challenge + _step(_METADATA, reply(server(document)), lane="pantry")


def _issuer(at: str = _ISSUER, **members: Any) -> Script:
    document = {
        "issuer": at,
        "authorization_endpoint": f"{at}/authorize",
        "token_endpoint": f"{at}/token",
        "registration_endpoint": f"{at}/register",
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": True,
    }
    return _step(f"{at}/.well-known/oauth-authorization-server", reply(server(document | members)))


def _register(**members: Any) -> Script:
    sent = {"redirect_uris": [_CALLBACK], "application_type": "web"} | members
    return _step(f"{_ISSUER}/register", reply(server(sent | {"client_id": "kitchen"}), 201), sent)


def _authorize(returned: Json | None = None, at: str = _ISSUER, **changes: Any) -> Script:
    asked = {
        "response_type": "code",
        "client_id": "kitchen",
        "redirect_uri": _CALLBACK,
        "resource": _MCP,
        "scope": "jars:read",
        "code_challenge": "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM",
        "code_challenge_method": "S256",
        "state": "x7Kq",
    } | changes
    given = {"code": "example-code", "state": asked["state"], "iss": at} | (returned or {})
    back = reply(None, 302, {"Location": f"{asked['redirect_uri']}?{_encoded(given)}"})
    return _step(f"{at}/authorize?{_encoded(asked)}", None if returned is None else back)


def _trade(response: Message | None = None, **changes: Any) -> Script:
    form = {
        "grant_type": "authorization_code",
        "code": "example-code",
        "code_verifier": "example-verifier",
        "client_id": "kitchen",
        "resource": _MCP,
    }
    return _step(f"{_ISSUER}/token", response or _tokens(), _encoded(form | changes))


def _tokens(**members: Any) -> Message:
    return reply(server({"access_token": "example-token-1", "token_type": "Bearer"} | members))


def _refresh(new: str) -> Script:
    old = {"grant_type": "refresh_token", "refresh_token": "example-refresh-1"}
    return _trade(_tokens(refresh_token=new), code=OMIT, code_verifier=OMIT, **old)


def _step_up(scope: str) -> Script:
    challenge = 'Bearer error="insufficient_scope", scope="jars:write"'
    first = _authorize({}) + _trade()
    return first + _refused(challenge, 403, _TOKEN) + _authorize(scope=scope)


def _in_session(headers: Json) -> Script:
    offer, agreement, ready = handshake()
    session = {"MCP-Protocol-Version": "2025-11-25", "Mcp-Session-Id": "4f1c9a"}
    return [
        post(offer, _TOKEN),
        reply(agreement, headers={"Mcp-Session-Id": "4f1c9a"}),
        post(ready, session | _TOKEN),
        reply(None, 202),
        post(old_request("tools/list"), session | headers),
    ]


def _with_query(query: str) -> Script:
    message = post(call(), None if query else _TOKEN)
    assert message.http
    return [replace(message, http=replace(message.http, url=_MCP + query))]


_BAD_TOKEN = 'Bearer error="invalid_token"'
_UNPROMISED = {"authorization_response_iss_parameter_supported": OMIT}

SAMPLES = {
    "missing-challenge": Sample(_refused, OMIT, f'Bearer resource_metadata="{_METADATA}"'),
    "challenge-status": Sample(lambda status: _refused(_BAD_TOKEN, status, _TOKEN), 403, 401),
    "scope-not-named": Sample(
        lambda more: _refused(f'Bearer error="insufficient_scope"{more}', 403, _TOKEN),
        "",
        ', scope="jars:write"',
    ),
    "offline-access-required": Sample(
        lambda scopes: _resource(scopes_supported=scopes),
        ["jars:read", "offline_access"],
        ["jars:read"],
    ),
    "token-in-query": Sample(_with_query, "?access_token=example-token-1", ""),
    "token-dropped": Sample(_in_session, {}, _TOKEN),
    "token-for-another-server": Sample(
        lambda resource: [*_trade(resource=resource), post(call(), _TOKEN)], _OTHER, _MCP
    ),
    "bad-token-accepted": Sample(
        lambda response: [*_trade(resource=_OTHER), post(call(), _TOKEN), response],
        reply(answer()),
        reply(None, 401, {"WWW-Authenticate": _BAD_TOKEN}),
    ),
    "discovery-order": Sample(
        lambda name: _resource() + _step(f"{_ISSUER}/.well-known/{name}", None),
        "openid-configuration",
        "oauth-authorization-server",
    ),
    "no-authorization-server": Sample(
        lambda issuers: _resource(authorization_servers=issuers), [], [_ISSUER]
    ),
    "resource-mismatch": Sample(
        lambda resource: _resource(resource=resource), "http://0.0.0.0:3000/mcp", _MCP
    ),
    "issuer-mismatch": Sample(lambda issuer: _issuer(issuer=issuer), _OTHER, _ISSUER),
    "pkce-not-advertised": Sample(
        lambda methods: _issuer(code_challenge_methods_supported=methods), OMIT, ["S256"]
    ),
    "insecure-endpoint": Sample(_issuer, "http://auth.example", _ISSUER),
    "unusable-metadata-used": Sample(lambda rest: _issuer(issuer=_OTHER) + rest, _authorize(), []),
    "missing-application-type": Sample(
        lambda kind: _resource() + _register(application_type=kind), OMIT, "web"
    ),
    "client-id-url": Sample(
        lambda url: _authorize(client_id=url),
        "https://kitchen.example",
        "https://kitchen.example/client.json",
    ),
    "client-from-another-issuer": Sample(
        lambda at: _issuer() + _register() + _issuer(at) + _authorize(at=at), _OTHER, _ISSUER
    ),
    "missing-pkce": Sample(lambda how: _authorize(code_challenge_method=how), "plain", "S256"),
    "no-resource-parameter": Sample(lambda resource: _trade(resource=resource), OMIT, _MCP),
    "insecure-redirect-uri": Sample(
        lambda uri: _authorize(redirect_uri=uri), "http://kitchen.example/callback", _CALLBACK
    ),
    "missing-state": Sample(lambda state: _authorize(state=state), OMIT, "x7Kq"),
    "step-up-scopes": Sample(_step_up, "jars:write", "jars:read jars:write"),
    "bad-authorization-response": Sample(
        lambda iss: _issuer() + _authorize({"iss": iss}), f"{_ISSUER}/", _ISSUER
    ),
    "missing-iss": Sample(
        list, _issuer(**_UNPROMISED) + _authorize({"iss": OMIT}), _issuer() + _authorize({})
    ),
    "unregistered-redirect": Sample(
        lambda uri: _issuer() + _register() + _authorize({}, redirect_uri=uri),
        f"{_OTHER}/callback",
        _CALLBACK,
    ),
    "unchecked-code-sent": Sample(
        lambda rest: _issuer() + _authorize({"iss": _OTHER}) + rest, _trade(), []
    ),
    "unchecked-state": Sample(lambda rest: _authorize({"state": "a1B2"}) + rest, _trade(), []),
    "pkce-not-enforced": Sample(
        lambda response: _authorize({}) + _trade(response, code_verifier=OMIT),
        _tokens(),
        reply(server({"error": "invalid_request"}), 400),
    ),
    "code-accepted-twice": Sample(
        lambda response: _trade() + _trade(response),
        _tokens(),
        reply(server({"error": "invalid_grant"}), 400),
    ),
    "refresh-token-not-rotated": Sample(_refresh, "example-refresh-1", "example-refresh-2"),
}
