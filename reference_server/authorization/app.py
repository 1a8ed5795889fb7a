"""The vault's addresses: its MCP endpoint, the two metadata documents and the OAuth endpoints.

The SDK's handlers do the protocol's work. Its `create_auth_routes` is not used, because that
fixes one https issuer at start-up and advertises neither `iss` nor metadata documents.
"""

import json
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlsplit

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.settings import ClientRegistrationOptions
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from reference_server.authorization import consent, lab
from reference_server.authorization.guard import METADATA_PATH, Guard
from reference_server.authorization.ledger import Ledger
from reference_server.authorization.provider import Provider, Site
from reference_server.kit.bodies import read_body, replay
from reference_server.kit.pages import page_url

#: A query or a body. The ledger keeps parts of them, so this bounds its size.
MAX_REQUEST_BYTES = 4096

_SERVER_METADATA_PATH = f"/.well-known/oauth-authorization-server{lab.ISSUER_PATH}"


async def _site(request: Request) -> Site:
    """The public address for those who came by it. The site's own host calls the socket itself."""
    public, host = await page_url(""), request.url.netloc
    proxied = host == urlsplit(public).netloc or "x-forwarded-for" in request.headers
    return Site(public if proxied else f"http://{host}")


def _resource_metadata(site: Site, scope: str) -> dict[str, object]:
    return {
        "resource": site.resource,
        "resource_name": "Vault",
        "authorization_servers": [site.issuer],
        "scopes_supported": [scope],  # The least that is of use. A client steps up to the rest.
        "bearer_methods_supported": ["header"],
    }


def _server_metadata(site: Site) -> dict[str, object]:
    return {
        "issuer": site.issuer,
        "authorization_endpoint": f"{site.issuer}/authorize",
        "token_endpoint": f"{site.issuer}/token",
        "registration_endpoint": f"{site.issuer}/register",
        "scopes_supported": list(lab.SCOPES),
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "token_endpoint_auth_methods_supported": [
            "client_secret_post",
            "client_secret_basic",
            "none",
        ],
        "code_challenge_methods_supported": ["S256"],
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }


def _error(status: int, sentence: str) -> Response:
    return JSONResponse({"error": "invalid_request", "error_description": sentence}, status)


async def _authorize(request: Request, provider: Provider) -> Response:
    response = await AuthorizationHandler(provider).handle(request)
    if provider.application:
        return consent.ask(provider)
    if location := response.headers.get("location"):
        response.headers["location"] = construct_redirect_uri(location, iss=provider.site.issuer)
        return response
    # The client or its redirect URI is unknown, so the user is told and sent nowhere.
    return consent.trouble(json.loads(bytes(response.body))["error_description"])


async def _answer(request: Request, site: Site, ledger: Ledger, scope: str) -> Response:
    body = await read_body(request.receive)
    if max(len(body), len(request.scope["query_string"])) > MAX_REQUEST_BYTES:
        return _error(413, f"A request may hold {MAX_REQUEST_BYTES} bytes at most.")
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        return _error(415, "Send the form as application/x-www-form-urlencoded.")
    request = Request(request.scope, replay(body, request.receive))
    form = dict(parse_qsl(body.decode(errors="replace")))
    provider = Provider(ledger, site, form, consent.browser_of(request))
    response: Response
    match request.method, request.scope["path"].removeprefix(lab.ISSUER_PATH):
        case "GET", path if path == METADATA_PATH:
            return JSONResponse(_resource_metadata(site, scope))
        case "GET", path if path == _SERVER_METADATA_PATH:
            return JSONResponse(_server_metadata(site))
        case "POST", "/register":
            return await RegistrationHandler(provider, ClientRegistrationOptions()).handle(request)
        case "GET", "/authorize":
            return await _authorize(request, provider)
        case "GET", "/consent.css":
            return consent.stylesheet()
        case "POST", "/consent":
            return consent.decide(provider)
        case "POST", "/token":
            response = await TokenHandler(provider, ClientAuthenticator(provider)).handle(request)
            return response
    return _error(404, f"Nothing answers that here. The vault is at {site.resource}.")


def protected(endpoint: ASGIApp, *, scope: str, tool_scopes: Mapping[str, str]) -> ASGIApp:
    """An MCP endpoint that needs a token with `scope`, beside the server that issues them."""
    ledger = Ledger()
    guard = Guard(endpoint, ledger, scope, tool_scopes)

    async def app(connection: Scope, receive: Receive, send: Send) -> None:
        request = Request(connection, receive)
        site = await _site(request)
        if connection["path"].rstrip("/") == lab.RESOURCE_PATH:
            responder, receive = await guard.admit(request, site)
        else:
            responder = await _answer(request, site, ledger, scope)
        await responder(connection, receive, send)

    return app
