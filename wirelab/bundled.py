"""The bundled MCP servers, mounted in the site."""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from django.conf import settings
from starlette.types import ASGIApp, Receive, Scope, Send

from lessons.recordings import servers_loading
from reference_server.catalog import BUNDLED


def serves(path: str) -> bool:
    return path.rstrip("/") == "/mcp" or path.startswith(("/servers/", "/.well-known/"))


def _load() -> None:
    for module in ("reference_server.app", *(row.module for row in BUNDLED.values())):
        importlib.import_module(module)
    gc.freeze()  # As the server did for what was loaded before it started.


class BundledServers:
    """Loads in the background, because the SDK takes a second to import and no page needs it."""

    _app: asyncio.Future[ASGIApp]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._app = asyncio.get_running_loop().create_future()
        servers_loading.set()
        self._app.add_done_callback(lambda _: servers_loading.clear())
        stop = asyncio.Event()
        task = asyncio.create_task(self._run(stop))
        try:
            yield
        finally:
            stop.set()
            await task

    async def _run(self, stop: asyncio.Event) -> None:
        try:
            await asyncio.to_thread(_load)
            from reference_server.app import create_app

            app = create_app(check_origin=False, public_url=settings.PUBLIC_URL or None)
            async with app.running():
                self._app.set_result(app)
                await stop.wait()
        except Exception as error:
            if self._app.done():
                raise
            self._app.set_exception(error)
