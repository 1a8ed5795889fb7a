"""Static files, served from where they are installed, so that there is no collectstatic step."""

from typing import Any, cast

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from servestatic import ServeStaticASGI
from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def _remembered(files: ASGIApp) -> ASGIApp:
    """A hall asks for each file at the same moment, and one reading and compressing will do."""
    known: dict[tuple[str, bool], list[Message]] = {}

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if scope["method"] != "GET" or any(name.startswith(("if-", "range")) for name in headers):
            return await files(scope, receive, send)
        key = scope["path"], "gzip" in headers.get("accept-encoding", "")
        if not (response := known.get(key, [])):

            async def note(message: Message) -> None:
                response.append(message)

            await files(scope, receive, note)
            if response[0]["status"] == 200:
                known[key] = response
        for message in response:
            await send(message)
        return None

    return serve


def application() -> ASGIApp:
    files = ServeStaticASGI(None, autorefresh=settings.DEBUG, allow_all_origins=False)
    for finder in get_finders():
        for storage in cast(Any, finder).storages.values():
            files.add_files(storage.location, prefix=settings.STATIC_URL)
    return GZipMiddleware(files) if settings.DEBUG else _remembered(GZipMiddleware(files))
