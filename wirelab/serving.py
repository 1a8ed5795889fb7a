"""Starting the site: what `serve` and `runserver` share."""

import contextlib
import os
import re
import socket
import sys
import webbrowser
from collections.abc import Callable

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse

from learners.models import OwnerLink
from sandbox.addresses import in_url
from sandbox.host.servers import ServerListError
from sandbox.panel import connections
from sandbox.panel.benches import benches
from wirelab import addresses, datadir, server

#: Tells workers the name that `--host` gave, which their listening socket no longer knows.
_HOST_VARIABLE = "_WIRELAB_HOST"


def check_redis() -> None:
    from redis import RedisError

    from wirelab.cluster import redis

    try:
        redis.client().ping()
    except (RedisError, ValueError) as error:
        raise CommandError(
            f"Wirelab can't use Redis ({str(error).rstrip('.')}); start it, or mend REDIS_URL."
        ) from None


def _check_sharing(workers: int) -> None:
    if workers < 1:
        raise CommandError(f"--workers must be 1 or more, and not {workers}.")
    missing = [name for name in ("DATABASE_URL", "REDIS_URL") if not getattr(settings, name)]
    if missing and (workers > 1 or settings.REFERENCE_URL):
        cause = "--workers" if workers > 1 else "WIRELAB_REFERENCE_URL"
        raise CommandError(
            f"Several processes need PostgreSQL and Redis to share; set {' and '.join(missing)}, "
            f"or leave out {cause}."
        )
    if workers > 1 and sys.platform == "win32":
        raise CommandError("--workers needs Linux or macOS; leave it out.")
    if settings.REDIS_URL:
        check_redis()


def _check_options() -> None:
    for name, example in (
        ("PUBLIC_URL", "https://lab.example"),
        ("REFERENCE_URL", "http://lab:8100"),
    ):
        if (url := getattr(settings, name)) and not re.fullmatch(r"https?://[^/?#@\s]+", url):
            raise CommandError(
                f"WIRELAB_{name} must be a scheme and a host with no path, such as "
                f"{example}, and not {url}."
            )
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", settings.TRACES_GB):
        raise CommandError(
            f"WIRELAB_TRACES_GB must be a number, such as 20, and not {settings.TRACES_GB}."
        )
    for folder in (settings.COURSE_DIR, settings.EXTRA_COURSE_DIR):
        if folder and not folder.is_dir():
            raise CommandError(f"The course {folder} is not a folder.")
    try:
        connections.listed(owner=True)
    except ServerListError as error:
        raise CommandError(str(error)) from None


def _one_at_a_time() -> contextlib.AbstractContextManager[None]:
    if not settings.DATABASE_URL:
        return contextlib.nullcontext()
    from wirelab.cluster.starting import alone

    return alone()


def _open_database() -> str:
    """Bring the database up to date. Returns a new owner token."""
    datadir.prepare(settings.DATA_DIR)
    try:
        with _one_at_a_time():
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


class _WebServer(server.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, while our hosts can still reach our servers to say goodbye.
        await benches.close_all()
        await super().shutdown(sockets)


def run(listener: socket.socket, on_start: Callable[[], None]) -> None:
    """Be one web process."""
    host, port, *_ = listener.getsockname()
    hosts = addresses.reachable_at(host)
    settings.ALLOWED_HOSTS.extend([*hosts, *os.environ.get(_HOST_VARIABLE, "").split()])
    listeners = [listener]
    if settings.REFERENCE_URL:
        from wirelab.cluster.homes import homes

        listeners.append(server.listen(settings.PEER_HOST, 0))
        name, private_port, *_ = listeners[1].getsockname()
        homes.private = in_url(name), private_port
        homes.public = hosts[0].strip("[]"), port
    _WebServer("wirelab.asgi:application", on_start).run(listeners)


def serve(host: str, port: int, *, open_browser: bool, workers: int = 1) -> None:
    _check_options()
    _check_sharing(workers)
    with server.listen(host, port) as listener, contextlib.suppress(KeyboardInterrupt):
        token = _open_database()
        hosts = addresses.reachable_at(host)
        os.environ[_HOST_VARIABLE] = hosts[0]
        here, *elsewhere = (f"http://{name}:{listener.getsockname()[1]}" for name in hosts)
        owner_link = (settings.PUBLIC_URL or here) + reverse("owner", args=[token])

        def announce() -> None:
            print(f"Wirelab is running at {here}/ (Ctrl+C stops it)")
            for address in [settings.PUBLIC_URL] if settings.PUBLIC_URL else elsewhere:
                print(f"Others can reach it at {address}/")
            print(f"Owner link, good for one browser: {owner_link}", flush=True)
            if open_browser:
                webbrowser.open(owner_link)

        if workers == 1:
            return run(listener, announce)
        from wirelab.cluster.workers import supervise

        service = None if settings.REFERENCE_URL else server.listen("127.0.0.1", 0)
        supervise(workers, listener, service, announce)
    return None
