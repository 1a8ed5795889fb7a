"""Starts and ends the child processes of stdio servers."""

import asyncio
import atexit
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from sandbox.host import limits
from sandbox.host.requests import Failure
from sandbox.host.servers import StdioServer

#: All that a child learns of the site's environment: enough to find programs and a home.
_INHERITED = (
    *("HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"),
    *("APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES"),
    *("SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE"),
)
_PACKAGES = Path(__file__).parents[2]
#: macOS's system libraries are not safe to use after a fork.
_FORKS_WARM = sys.platform == "linux"
_HAS_NURSERY = os.name == "posix"


@dataclass
class Child:
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader
    #: The exit status, negative for a signal, or None if it can't be known.
    exited: asyncio.Task[int | None]
    terminate: Callable[[], None]
    kill: Callable[[], None]
    #: Closes what the site holds of the child.
    release: Callable[[], None]

    async def stop(self) -> None:
        """End it as the specification says: close its input, then ask, then insist."""
        try:
            for step in (self.stdin.close, self.terminate, self.kill):
                # uvloop raises RuntimeError for a socket that is closed already.
                with suppress(OSError, RuntimeError):
                    step()
                await asyncio.wait([self.exited], timeout=limits.GRACE_SECONDS)
                if self.exited.done():
                    break
        finally:
            self.release()


def _environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}


class _NurseryLine:
    """The site's one socket to its nursery, which starts on first use and again if it has died."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def hand_over(self, sockets: list[socket.socket]) -> None:
        with self._lock:
            if self._running and self._running[0].poll() is not None:
                self._running[1].close()
                self._running = None
            self._running = self._running or self._start()
            socket.send_fds(self._running[1], [b"+"], [each.fileno() for each in sockets])

    def close(self) -> None:
        if self._running:
            process, line = self._running
            line.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(limits.GRACE_SECONDS)

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        ours, theirs = socket.socketpair()
        ours.setblocking(False)
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-m", "sandbox.host.nursery", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                cwd=_PACKAGES,
                env=_environment(),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        return process, ours


_nursery = _NurseryLine()
atexit.register(_nursery.close)
_places = threading.Semaphore(limits.CHILDREN)


async def start(server: StdioServer) -> Child:
    env = _environment() | dict(server.env)
    cwd, program = _locate(server, env)
    command = [program, *server.command[1:]]
    if not _places.acquire(blocking=False):
        raise Failure(
            "limit",
            f"The site is running {limits.CHILDREN} stdio servers, which is its limit. "
            "Use HTTP, or try again later.",
        )
    with ExitStack() as held:
        held.callback(_places.release)
        try:
            if _HAS_NURSERY:
                bundled = server.bundled if _FORKS_WARM else None
                order = {"command": command, "env": env, "cwd": cwd, "bundled": bundled}
                return await _from_nursery(json.dumps(order).encode(), held)
            return await _directly(command, env, cwd, held)
        except OSError as error:
            raise Failure("connect", f"The server could not be started: {error}.") from None


def _locate(server: StdioServer, env: dict[str, str]) -> tuple[str, str]:
    cwd = _PACKAGES if server.bundled else Path(server.cwd or ".").absolute()
    if not cwd.is_dir():
        raise Failure("connect", f"The server's working folder, {cwd}, does not exist.")
    name = server.command[0]
    program = shutil.which(name if Path(name).name == name else cwd / name, path=env.get("PATH"))
    if program is None:
        raise Failure(
            "connect",
            f"There is no program called “{name}” that can be run. Give its full path, "
            "and keep its arguments apart from it.",
        )
    return str(cwd), str(Path(program).absolute())


async def _from_nursery(order: bytes, held: ExitStack) -> Child:
    ours: list[socket.socket] = []
    with ExitStack() as lent:
        theirs: list[socket.socket] = []
        for _ in range(4):
            near, far = socket.socketpair()
            near.setblocking(False)
            ours.append(held.enter_context(near))
            theirs.append(lent.enter_context(far))
        ours[3].sendall(order + b"\n")
        _nursery.hand_over(theirs)
    streams = []
    for near in ours:
        # From here the loop owns the descriptor, and it must be closed only once.
        owned = socket.socket(fileno=near.detach())
        reader, writer = await asyncio.open_unix_connection(sock=owned, limit=limits.MESSAGE_BYTES)
        held.callback(_abort, writer)
        streams.append((reader, writer))
    (_, stdin), (stdout, _), (stderr, _), (report, control) = streams

    async def exit_status() -> int | None:
        try:
            return int(await report.read())
        except (OSError, ValueError):
            return None

    exited = asyncio.create_task(exit_status())
    return Child(
        stdin,
        stdout,
        stderr,
        exited,
        terminate=lambda: control.write(b"T"),
        kill=control.write_eof,
        release=held.pop_all().close,
    )


def _abort(writer: asyncio.StreamWriter) -> None:
    writer.transport.abort()


async def _directly(command: list[str], env: dict[str, str], cwd: str, held: ExitStack) -> Child:
    pipe = subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, cwd=cwd, limit=limits.MESSAGE_BYTES
    )
    assert process.stdin and process.stdout and process.stderr
    return Child(
        process.stdin,
        process.stdout,
        process.stderr,
        asyncio.create_task(process.wait()),
        process.terminate,
        process.kill,
        release=held.pop_all().close,
    )
