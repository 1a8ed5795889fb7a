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

#: In steps, between which the first page can go ahead.
_MODULES = (
    *("sandbox.wire.schemas", "mcp_types", "mcp", "httpcore", "reference_server.app"),
    *(row.module for row in BUNDLED.values()),
)
#: Seconds that loading waits for that page, which may itself be waiting for a server.
GIVE_WAY = 1


def serves(path: str) -> bool:
    return path.rstrip("/") == "/mcp" or path.startswith(("/servers/", "/.well-known/"))


class BundledServers:
    """Loads in the background, because the SDK takes a second to import and no page needs it."""

    _app: asyncio.Future[ASGIApp]
    _first_page: asyncio.Future[None] | None = None

    def giving_way_to(self, pages: ASGIApp) -> ASGIApp:
        """Beside a thread that is importing, the first page would take three times as long."""

        async def noted(scope: Scope, receive: Receive, send: Send) -> None:
            if self._first_page:
                return await pages(scope, receive, send)
            self._first_page = page = asyncio.ensure_future(pages(scope, receive, send))
            return await page

        return noted

    async def _load(self) -> None:
        await asyncio.sleep(0.05)  # For the server to start, and to hear a browser that is waiting.
        waited = False
        for module in _MODULES:
            if self._first_page and not waited:
                waited = True
                await asyncio.wait([self._first_page], timeout=GIVE_WAY)
            await asyncio.to_thread(importlib.import_module, module)
        gc.freeze()  # As the server did for what was loaded before it started.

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
            await self._load()
            from reference_server.app import create_app

            app = create_app(check_origin=False, public_url=settings.PUBLIC_URL or None)
            async with app.running():
                self._app.set_result(app)
                await stop.wait()
        except Exception as error:
            if self._app.done():
                raise
            self._app.set_exception(error)
