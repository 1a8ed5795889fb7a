"""Small ASGI helpers that the HTTP transports share."""

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from reference_server.kit.messages import MAX_BYTES, Refusal
from reference_server.kit.users import caller


async def read_body(receive: Receive) -> bytes:
    """The request's body, or just enough of it to show that it is too long."""
    body = bytearray()
    while len(body) <= MAX_BYTES:
        event = await receive()
        if event["type"] == "http.disconnect":
            raise ClientDisconnect
        body += event.get("body", b"")
        if not event.get("more_body"):
            break
    return bytes(body)


def replay(body: bytes, receive: Receive) -> Receive:
    """Let the next app read a body that has been read already."""
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return waiting.pop() if waiting else await receive()

    return receive_again


def owned(scope: Scope) -> Scope:
    """The scope with its caller named, so that the SDK lends nobody else's session to them."""
    key = caller.get().key
    return {**scope, "user": AuthenticatedUser(AccessToken(token=key, client_id=key, scopes=[]))}


async def refuse(refusal: Refusal, scope: Scope, receive: Receive, send: Send) -> None:
    headers = {"Allow": "POST"} if refusal.status == 405 else None
    await JSONResponse(refusal.reply, refusal.status, headers)(scope, receive, send)
