"""Starting the site: what `serve` and `runserver` share."""

import asyncio
import contextlib
import errno
import re
import socket
import webbrowser
from collections.abc import Callable

import uvicorn
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse

from learners.models import OwnerLink
from sandbox.host.servers import ServerListError
from sandbox.panel import connections
from sandbox.panel.benches import benches
from wirelab import addresses, datadir

#: The largest message that a browser may send over a socket.
MAX_SOCKET_MESSAGE = 4 * 1024 * 1024
#: How long requests in flight may take to finish once the site is told to stop.
GRACE_SECONDS = 0.5


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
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


def _check_options() -> None:
    if settings.PUBLIC_URL and not re.fullmatch(r"https?://[^/?#@\s]+", settings.PUBLIC_URL):
        raise CommandError(
            "WIRELAB_PUBLIC_URL must be a scheme and a host with no path, such as "
            f"https://lab.example, and not {settings.PUBLIC_URL}."
        )
    for folder in (settings.COURSE_DIR, settings.EXTRA_COURSE_DIR):
        if folder and not folder.is_dir():
            raise CommandError(f"The course {folder} is not a folder.")
    try:
        connections.listed(owner=True)
    except ServerListError as error:
        raise CommandError(str(error)) from None


def _open_database() -> str:
    """Bring the database up to date. Returns a new owner token."""
    datadir.prepare(settings.DATA_DIR)
    try:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
        return OwnerLink.objects.issue()
    except DatabaseError as error:
        raise CommandError(
            f"Wirelab can't use its database in {settings.DATA_DIR} ({error}); "
            "mend that, or choose another folder with --data-dir."
        ) from None
    finally:
        connection.close()


class _Server(uvicorn.Server):
    on_start: Callable[[], None]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self.on_start()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, while our hosts can still reach our servers to say goodbye.
        await benches.close_all()
        # A client's stream never ends by itself, and uvicorn would cancel it with a traceback.
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for client in list(self.server_state.connections):
            client.transport.abort()


def serve(host: str, port: int, *, open_browser: bool) -> None:
    _check_options()
    with _listen(host, port) as listener:
        # Without uvloop (on Windows) nothing else sets this, and each reply would wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token = _open_database()
        hosts = addresses.reachable_at(host)
        settings.ALLOWED_HOSTS.extend(hosts)
        here, *elsewhere = (f"http://{name}:{listener.getsockname()[1]}" for name in hosts)
        owner_link = (settings.PUBLIC_URL or here) + reverse("owner", args=[token])

        def announce() -> None:
            print(f"Wirelab is running at {here}/ (Ctrl+C stops it)")
            for address in [settings.PUBLIC_URL] if settings.PUBLIC_URL else elsewhere:
                print(f"Others can reach it at {address}/")
            print(f"Owner link, good for one browser: {owner_link}", flush=True)
            if open_browser:
                webbrowser.open(owner_link)

        server = _Server(
            uvicorn.Config(
                "wirelab.asgi:application",
                lifespan="on",
                log_config=None,
                access_log=False,  # Paths hold owner links and private addresses.
                server_header=False,
                ws_max_size=MAX_SOCKET_MESSAGE,
                timeout_graceful_shutdown=5,
            )
        )
        server.on_start = announce
        with contextlib.suppress(KeyboardInterrupt):
            server.run([listener])
