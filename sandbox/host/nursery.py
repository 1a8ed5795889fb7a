"""The parent of every stdio server on POSIX, run as a process of its own.

It has two jobs. It imports the bundled servers once and forks them, which saves each a second and
most of its memory. And it kills a child's whole process group as soon as the site lets go of that
child, which the kernel does on the site's behalf even after `kill -9`.

The site passes four sockets for each child: stdin, stdout, stderr and a control socket. On the
last it writes one line of JSON that says what to run, and later a byte to ask for SIGTERM. The
nursery writes back the exit status.
"""

import gc
import json
import os
import selectors
import signal
import socket
import sys
import traceback
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, NoReturn

from reference_server import catalog


@cache
def _warm_up() -> None:
    import_module("reference_server.stdio")
    import_module("anyio._backends._asyncio")
    for row in catalog.BUNDLED.values():
        # A server that can't be imported fails again in its child, where stderr is recorded.
        with suppress(Exception):
            import_module(row.module)
    # Otherwise a child's first collection would touch, and so copy, every shared page.
    gc.freeze()


def _signal_group(pid: int, number: int) -> None:
    # The child itself too, in case it has not yet made its group.
    for send in (os.killpg, os.kill):
        with suppress(OSError):
            send(pid, number)


class Nursery:
    def __init__(self, site: socket.socket) -> None:
        self.site = site
        self.controls: dict[int, socket.socket] = {}
        self.woken, self.waker = socket.socketpair()
        self.waker.setblocking(False)
        self.selector = selectors.PollSelector()
        self.selector.register(site, selectors.EVENT_READ)
        self.selector.register(self.woken, selectors.EVENT_READ)

    def run(self) -> None:
        signal.set_wakeup_fd(self.waker.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        try:
            while True:
                for key, _ in self.selector.select():
                    if key.fileobj is self.site:
                        _, descriptors, _, _ = socket.recv_fds(self.site, 1, 4)
                        if not descriptors:
                            return
                        self.start(descriptors[:3], socket.socket(fileno=descriptors[3]))
                    elif key.fileobj is self.woken:
                        self.woken.recv(4096)
                        self.reap()
                    elif key.data in self.controls:
                        self.stop(key.data)
        finally:
            for pid in self.controls:
                _signal_group(pid, signal.SIGKILL)

    def start(self, streams: list[int], control: socket.socket) -> None:
        with control.makefile("rb") as lines:
            order = json.loads(lines.readline())
        if order["bundled"]:
            _warm_up()
        try:
            pid = os.fork()
        except OSError:
            control.close()
        else:
            if pid == 0:
                control.close()
                self.become(order, streams)
            self.controls[pid] = control
            self.selector.register(control, selectors.EVENT_READ, pid)
        for stream in streams:
            os.close(stream)

    def become(self, order: dict[str, Any], streams: list[int]) -> NoReturn:
        status: object = 1
        try:
            os.setsid()
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for inherited in (self.site, self.woken, self.waker, *self.controls.values()):
                inherited.close()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            os.chdir(order["cwd"])
            if not order["bundled"]:
                signal.signal(signal.SIGPIPE, signal.SIG_DFL)
                os.execve(order["command"][0], order["command"], order["env"])
            from reference_server import stdio

            os.environ.update(order["env"])
            stdio.serve(order["bundled"])
            status = 0
        except SystemExit as leaving:
            status = leaving.code or 0
        except BaseException as error:
            traceback.print_exception(error, limit=None if order["bundled"] else 0)
        finally:
            os._exit(status if isinstance(status, int) else 1)

    def stop(self, pid: int) -> None:
        control = self.controls[pid]
        with suppress(OSError):
            if control.recv(1):
                _signal_group(pid, signal.SIGTERM)
                return
        _signal_group(pid, signal.SIGKILL)
        self.selector.unregister(control)

    def reap(self) -> None:
        while self.controls:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if not pid:
                return
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
            with self.controls.pop(pid) as control:
                with suppress(KeyError):
                    self.selector.unregister(control)
                with suppress(OSError):
                    control.sendall(str(os.waitstatus_to_exitcode(status)).encode())


if __name__ == "__main__":
    Nursery(socket.socket(fileno=int(sys.argv[1]))).run()
