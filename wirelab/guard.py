"""Host and Origin checks, in front of everything: pages, sockets and the bundled servers.

They stop a page on another site from using a learner's browser to reach this one, directly or by
DNS rebinding.
"""

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def _refusal(headers: Headers) -> PlainTextResponse | None:
    host = headers.get("host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return PlainTextResponse(
            "Wirelab doesn't answer to this host name; its operator can allow it by setting "
            "WIRELAB_PUBLIC_URL.\n",
            400,
        )
    origin = headers.get("origin")
    if origin not in (None, f"http://{host}", f"https://{host}", *settings.CSRF_TRUSTED_ORIGINS):
        return PlainTextResponse("Wirelab doesn't accept requests from other sites' pages.\n", 403)
    return None


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(Headers(scope=scope))
        if refusal is None:
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await refusal(scope, receive, send)

    return guard
