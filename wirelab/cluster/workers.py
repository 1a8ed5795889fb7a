"""`serve --workers`: starts the processes, starts again any that ends, and stops them in order."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait

import django
from django.core.management import CommandError
from django.utils.module_loading import import_string

from wirelab import cli

WEB, SERVICE = "wirelab.serving.run", "wirelab.cluster.service.run"
STOP_SECONDS = 15
RESTART_SECONDS = 1

_context = multiprocessing.get_context("spawn")


def _work(job: str, listener: socket.socket, parent: Connection) -> None:
    def outlive_nobody() -> None:
        with suppress(EOFError, OSError):
            parent.recv()
        os.kill(os.getpid(), signal.SIGTERM)

    os.setpgrp()  # Ctrl+C is for the parent, which stops the service last.
    threading.Thread(target=outlive_nobody, daemon=True).start()
    cli.collect_garbage_less_often()
    django.setup(set_prefix=False)
    import_string(job)(listener, lambda: parent.send("started"))


class _Worker:
    def __init__(self, job: str, listener: socket.socket) -> None:
        self.job, self.listener = job, listener
        self.start()

    def start(self) -> None:
        self.pipe, theirs = _context.Pipe()
        with theirs:
            self.process = _context.Process(target=_work, args=(self.job, self.listener, theirs))
            self.process.start()

    def await_start(self) -> None:
        try:
            self.pipe.recv()
        except EOFError:
            raise CommandError("A worker could not start; its reason is printed above.") from None


def _stop(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.process.terminate()
    for worker in workers:
        worker.process.join(STOP_SECONDS)
        worker.process.kill()


def supervise(
    count: int, listener: socket.socket, service: socket.socket | None, on_start: Callable[[], None]
) -> None:
    """The listeners stay open here, so a request waits for a process that is starting again."""
    gc.enable()  # `serve` leaves that to the server, and this process runs none.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    web: list[_Worker] = []
    services: list[_Worker] = []
    try:
        if service:
            os.environ["WIRELAB_REFERENCE_URL"] = f"http://127.0.0.1:{service.getsockname()[1]}"
            services.append(_Worker(SERVICE, service))
        web.extend(_Worker(WEB, listener) for _ in range(count))
        for worker in services + web:
            worker.await_start()
        on_start()
        while wait([worker.process.sentinel for worker in services + web]):
            time.sleep(RESTART_SECONDS)
            for worker in services + web:
                if (code := worker.process.exitcode) is not None:
                    print(f"A worker ended with status {code}; starting another.", file=sys.stderr)
                    worker.start()
    finally:
        _stop(web)
        _stop(services)
