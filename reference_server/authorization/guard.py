"""What makes an MCP server a resource server: no request passes without a token made for it."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive

from reference_server.authorization import lab
from reference_server.authorization.ledger import BadToken, Ledger
from reference_server.authorization.provider import Site
from reference_server.kit import messages
from reference_server.kit.bodies import read_body, replay
from reference_server.kit.users import User, caller

METADATA_PATH = f"/.well-known/oauth-protected-resource{lab.RESOURCE_PATH}"


def _challenge(site: Site, status: int, scope: str, error: str = "", text: str = "") -> Response:
    problem = {"error": error, "error_description": text} if error else {}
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

    async def admit(self, request: Request, site: Site) -> tuple[ASGIApp, Receive]:
        """Who answers the request, the endpoint or a challenge, and where its body now is."""
        receive, needed = request.receive, self.scope
        if not (token := caller.get().token):
            return _challenge(site, 401, needed), receive  # RFC 6750: no token, so no error code.
        try:
            grant, scopes = self.ledger.verify(token, site.issuer, site.resource)
        except BadToken as bad:
            return _challenge(site, 401, needed, "invalid_token", str(bad)), receive
        if request.method == "POST":
            body = await read_body(receive)
            receive, needed = replay(body, receive), self._needed(body)
        if needed not in scopes:
            text = f"This needs the scope {needed}."
            return _challenge(site, 403, needed, "insufficient_scope", text), receive
        caller.set(User(f"{grant.user}.{grant.application.browser}"))
        return self.endpoint, receive

    def _needed(self, body: bytes) -> str:
        """By the body, which is what will run. Older clients send no `Mcp-Name` header."""
        match messages.read(body):
            case {"method": "tools/call", "params": {"name": str(tool)}}:
                return self.tool_scopes.get(tool, self.scope)
        return self.scope
