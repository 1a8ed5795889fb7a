"""Small ASGI helpers that the HTTP transports share."""

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from reference_server.kit.messages import Refusal
from reference_server.kit.users import caller


def owned(scope: Scope) -> Scope:
    """The scope with its caller named, so that the SDK lends nobody else's session to them."""
    key = caller.get().key
    return {**scope, "user": AuthenticatedUser(AccessToken(token=key, client_id=key, scopes=[]))}


async def refuse(refusal: Refusal, scope: Scope, receive: Receive, send: Send) -> None:
    headers = {"Allow": "POST"} if refusal.status == 405 else None
    await JSONResponse(refusal.reply, refusal.status, headers)(scope, receive, send)
