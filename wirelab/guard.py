"""What stands in front of everything: pages, sockets and the bundled servers."""

import logging
from contextlib import suppress

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wirelab.outages import BUSY, outages

logger = logging.getLogger(__name__)

#: A little over the largest that a page takes, so that a near miss gets that page's own advice.
MAX_BODY = 12 * 1024 * 1024
TRY_AGAIN = 1013


def turn_away(status: int, sentence: str) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(f"{sentence}\n", status)(scope, receive, send)

    return answer


_FOREIGN_HOST = turn_away(
    400,
    "Wirelab doesn't answer to this host name; its operator can allow it by setting "
    "WIRELAB_PUBLIC_URL.",
)
_FOREIGN_ORIGIN = turn_away(403, "Wirelab doesn't accept requests from other sites' pages.")
_TOO_LARGE = turn_away(
    413, f"That is over {MAX_BODY >> 20} MB, which is more than any page of Wirelab takes."
)


def guarded(app: ASGIApp) -> ASGIApp:
    """Stops another site's page from reaching this one, directly or by DNS rebinding."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
            return await _FOREIGN_HOST(scope, receive, send)
        if origin not in (
            None,
            f"http://{host}",
            f"https://{host}",
            *settings.CSRF_TRUSTED_ORIGINS,
        ):
            return await _FOREIGN_ORIGIN(scope, receive, send)
        # Taken for TLS unless the proxy says not, so that one which says nothing causes no loop.
        public = f"https://{host}" == settings.PUBLIC_URL or "x-forwarded-for" in headers
        if settings.SECURE_SSL_REDIRECT and public and scope["type"] == "http":
            scope["scheme"] = "http" if headers.get("x-forwarded-proto") == "http" else "https"
        return await app(scope, receive, send)

    return guard


def bounded(app: ASGIApp) -> ASGIApp:
    """Django would write a body of any size to disk before a view could refuse it."""

    async def bound(scope: Scope, receive: Receive, send: Send) -> None:
        declared = Headers(scope=scope).get("content-length", "")
        if declared.isdecimal() and int(declared) > MAX_BODY:
            return await _TOO_LARGE(scope, receive, send)
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            return {"type": "http.disconnect"} if size > MAX_BODY else message

        await app(scope, counted, send)
        if size > MAX_BODY:
            await _TOO_LARGE(scope, receive, send)
        return None

    return bound


def resilient(app: ASGIApp) -> ASGIApp:
    """Puts an outage into words, wherever Django's own error page would not."""

    async def shield(scope: Scope, receive: Receive, send: Send) -> None:
        last = ""

        async def noted(message: Message) -> None:
            nonlocal last
            last = message["type"]
            await send(message)

        try:
            await app(scope, receive, noted)
        except outages() as error:
            logger.warning("A connection was turned away (%s).", error)
            if not last:
                await turn_away(503, BUSY)(scope, receive, send)
            elif last in ("websocket.accept", "websocket.send"):
                with suppress(OSError, RuntimeError):  # It may have closed already.
                    await send({"type": "websocket.close", "code": TRY_AGAIN})

    return shield
