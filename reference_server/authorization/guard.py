"""What makes an MCP server a resource server: no request passes without a token made for it."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Send

from reference_server.authorization import lab
from reference_server.authorization.ledger import BadToken, Ledger
from reference_server.authorization.provider import Site
from reference_server.kit import messages
from reference_server.kit.asgi import read_body, replay
from reference_server.kit.users import User, caller

METADATA_PATH = f"/.well-known/oauth-protected-resource{lab.RESOURCE_PATH}"


def _challenge(site: Site, status: int, scope: str, **problem: str) -> Response:
    fields = {**problem, "resource_metadata": site.origin + METADATA_PATH, "scope": scope}
    header = "Bearer " + ", ".join(f'{name}="{value}"' for name, value in fields.items())
    headers = {"WWW-Authenticate": header}
    return JSONResponse(problem, status, headers) if problem else Response(None, status, headers)


@dataclass(frozen=True)
class Guard:
    endpoint: ASGIApp
    ledger: Ledger
    #: What a request needs, unless it calls a tool that has a scope of its own.
    scope: str
    tool_scopes: Mapping[str, str]

    async def serve(self, request: Request, site: Site, send: Send) -> None:
        receive, needed = request.receive, self.scope
        if request.method == "POST":
            body = await read_body(receive)
            receive, needed = replay(body, receive), self._needed(body)
        app = self._refusal(site, needed) or self.endpoint
        await app(request.scope, receive, send)

    def _refusal(self, site: Site, needed: str) -> Response | None:
        """None if the caller's token will do. They are then known by the user that it names."""
        if not (token := caller.get().token):
            return _challenge(site, 401, self.scope)  # RFC 6750: no token, so no error code.
        try:
            grant, scopes = self.ledger.verify(token, site.issuer, site.resource)
        except BadToken as bad:
            text = str(bad)
            return _challenge(site, 401, self.scope, error="invalid_token", error_description=text)
        if needed not in scopes:
            text = f"This needs the scope {needed}."
            return _challenge(site, 403, needed, error="insufficient_scope", error_description=text)
        caller.set(User(f"{grant.user}.{grant.application.browser}"))
        return None

    def _needed(self, body: bytes) -> str:
        """By the body, which is what will run. Older clients send no `Mcp-Name` header."""
        match messages.read(body):
            case {"method": "tools/call", "params": {"name": str(tool)}}:
                return self.tool_scopes.get(tool, self.scope)
        return self.scope
