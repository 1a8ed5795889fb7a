"""The servers on a loopback port of their own."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
import uvicorn

from reference_server import closing
from reference_server.app import create_app

#: How long requests in flight may take to finish.
GRACE_SECONDS = 0.25


@asynccontextmanager
async def running(port: int = 0, *, only: str | None = None) -> AsyncIterator[str]:
    """Serve in the current event loop, and yield the base URL. Port 0 is any free one."""
    app = create_app(only=only)
    config = uvicorn.Config(app, lifespan="off", ws="none", log_config=None, proxy_headers=False)
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    with socket.create_server(("127.0.0.1", port)) as listener:
        # asyncio sets this only on sockets of its own making. Without it, each reply waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        failure: Exception | None = None
        async with app.running():
            # Not `serve`, which would take over the process's signals.
            await server.startup([listener])
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            except Exception as error:
                failure = error  # Raised below, or each server's task group would wrap it.
            finally:
                with anyio.CancelScope(shield=True):
                    await _stop(server)
        if failure:
            raise failure


async def _stop(server: uvicorn.Server) -> None:
    closing.end_subscriptions()
    if requests := server.server_state.tasks:
        await asyncio.wait(requests, timeout=GRACE_SECONDS)
    # An older era's stream never ends by itself.
    for connection in list(server.server_state.connections):
        connection.transport.abort()
    await server.shutdown()
