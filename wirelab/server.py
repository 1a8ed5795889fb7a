"""uvicorn, as every one of the site's processes runs it."""

import asyncio
import errno
import gc
import socket
import sys
from collections.abc import Callable

import uvicorn
from django.core.management import CommandError
from starlette.types import ASGIApp

from reference_server import closing

#: The largest message that a browser may send over a socket.
MAX_SOCKET_MESSAGE = 4 * 1024 * 1024
#: How long requests in flight may take to finish once the site is told to stop.
GRACE_SECONDS = 0.5
#: How long a client may leave what is sent to it unread, before its connection is dropped.
UNREAD_SECONDS = 60
#: The most that macOS grants. A terminal's own limit, of 256 or 1,024, would not hold a hall.
OPEN_FILES = 10_240


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            wanted = min(OPEN_FILES, hard) if hard >= 0 else OPEN_FILES  # Below 0 is no limit.
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, port), family=family, backlog=2048, dualstack_ipv6=host == "::"
        )
    except OverflowError:
        raise CommandError(f"{port} is not a port; choose one from 1 to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is already in use; stop what is using it, or choose another port, "
                f"as in `wirelab serve --port {port % 65535 + 1}`."
            ) from None
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise CommandError(f"Wirelab can't listen on {host}, port {port} ({cause}).") from None
    # Without uvloop (on Windows) nothing else sets this, and each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Even to close a connection, uvicorn first waits for the client to read what is owed.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNREAD_SECONDS * 1000)
    return listener


class Server(uvicorn.Server):
    def __init__(self, application: ASGIApp | str, on_start: Callable[[], None]) -> None:
        config = uvicorn.Config(
            application,
            lifespan="on",
            log_config=None,
            access_log=False,  # Paths hold owner links and private addresses.
            server_header=False,
            ws_max_size=MAX_SOCKET_MESSAGE,
            ws_per_message_deflate=False,  # It would hold 300 KB for each socket.
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._on_start = on_start

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        _allow_open_files()
        await super().startup(sockets)
        if self.started:
            # What is loaded by now stays for good, and each full collection would look through it.
            gc.freeze()
            gc.enable()
            self._on_start()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        closing.end_subscriptions()
        # Any other stream may never end, and uvicorn would cancel it with a traceback.
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for client in list(self.server_state.connections):
            client.transport.abort()
