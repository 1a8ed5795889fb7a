"""One server on file descriptors 0 and 1, a message a line.

The SDK's own stdio transport is silent about a line that is not JSON, and lets one request
without `_meta` lock the process into the legacy era. Learners send both on purpose.
"""

import os
import signal
from contextlib import suppress
from importlib import import_module
from typing import Any, BinaryIO

import anyio
from anyio.abc import TaskGroup, TaskStatus
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.server.runner import serve_dual_era_loop, serve_loop
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from reference_server import catalog, closing
from reference_server.kit import messages, pages
from reference_server.kit.bodies import MAX_BYTES
from reference_server.kit.messages import Json, Refusal
from reference_server.kit.sabotage import Tamper
from reference_server.kit.server import ExampleServer
from reference_server.kit.users import User, caller

#: After the input ends, how long answers may still take. It lets `echo … | server` work.
GRACE_SECONDS = 0.25


def serve(name: str) -> None:
    """Serve until the input ends. The user, and `broken`'s fault, come from the environment."""
    row = catalog.find(name)
    if not row.stdio:
        raise catalog.ChoiceError(f"The server {name!r} runs only over HTTP; give it a port.")
    module = import_module(row.module)
    tamper = module.stdio_tamper() if hasattr(module, "stdio_tamper") else None
    user = User(os.environ.get(catalog.USER_VARIABLE, ""))
    caller.set(user)
    _log(f"{name}: serving {user.name} on stdio. Logs go here, to stderr.")
    # A thread is always waiting for input, and KeyboardInterrupt would wait for that thread.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(_Process(row, tamper).run, module.server, os.fdopen(0, "rb", closefd=False))
    _log(f"{name}: stopping.")


def _log(line: str) -> None:
    with suppress(OSError):
        os.write(2, f"{line}\n".encode(errors="replace"))


def _write(line: str) -> None:
    data = f"{line}\n".encode()
    with suppress(BrokenPipeError):  # The client has gone, so the input is about to end.
        while data:
            data = data[os.write(1, data) :]


def _read_line(stdin: BinaryIO) -> bytes:
    """The next line. Of one that is too long, only enough is kept to show that."""
    line = rest = stdin.readline(MAX_BYTES + 1)
    while rest and not rest.endswith(b"\n"):
        rest = stdin.readline(MAX_BYTES)
    return line


class _Process:
    def __init__(self, row: catalog.Bundled, tamper: Tamper | None) -> None:
        self._row = row
        self._tamper = tamper
        self._era_chosen = row.era == "legacy"
        self._unanswered: dict[Any, Json] = {}
        self._pages_url: str | None = None

    async def run(self, server: ExampleServer, stdin: BinaryIO) -> None:
        lowlevel = await server.ready()
        loop = serve_loop if self._row.era == "legacy" else serve_dual_era_loop
        to_server, inbox = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outbox, from_server = anyio.create_memory_object_stream[SessionMessage]()
        async with lowlevel.lifespan(lowlevel) as state, anyio.create_task_group() as group:
            pages.origin.set(lambda: self._origin(group))
            group.start_soon(lambda: loop(lowlevel, inbox, outbox, lifespan_state=state))
            group.start_soon(self._send, from_server)
            await self._receive(stdin, to_server)
            with anyio.move_on_after(GRACE_SECONDS):
                while self._unanswered:
                    closing.end_subscriptions()  # Each time, for the last line may be opening one.
                    await anyio.sleep(0.005)
            group.cancel_scope.cancel()

    async def _receive(
        self, stdin: BinaryIO, to_server: MemoryObjectSendStream[SessionMessage | Exception]
    ) -> None:
        while line := await anyio.to_thread.run_sync(_read_line, stdin, abandon_on_cancel=True):
            if not line.strip():
                continue
            try:
                message = messages.read(line)
                if messages.is_request(message):
                    self._admit(message)
            except Refusal as refusal:
                _write(messages.dumps(refusal.reply))
                continue
            match message:
                case {"method": "notifications/cancelled", "params": {"requestId": str() | int()}}:
                    self._unanswered.pop(message["params"]["requestId"], None)
            parsed = jsonrpc_message_adapter.validate_python(message, by_name=False)
            await to_server.send(SessionMessage(parsed))

    def _admit(self, request: Json) -> None:
        if request["method"] == "initialize":
            if self._row.era == "modern":
                raise messages.no_handshake(request)
        elif not self._era_chosen:
            messages.check_modern(request)
        self._era_chosen = True
        self._unanswered[request["id"]] = request

    async def _send(self, from_server: MemoryObjectReceiveStream[SessionMessage]) -> None:
        async for item in from_server:
            message = item.message.model_dump(mode="json", by_alias=True, exclude_unset=True)
            request = None if "method" in message else self._unanswered.pop(message["id"], None)
            if request and self._tamper:
                async for line in self._tamper(request, message):
                    _write(line)
            else:
                _write(messages.dumps(message))

    async def _origin(self, group: TaskGroup) -> str:
        """A browser cannot read a pipe, so a server opens a port when it first links to a page."""
        from reference_server import loopback  # Late: it loads uvicorn and every other server.

        async def serve_pages(task_status: TaskStatus[str]) -> None:
            async with loopback.running(only=self._row.name) as url:
                task_status.started(url)
                await anyio.sleep_forever()

        if self._pages_url is None:
            self._pages_url = str(await group.start(serve_pages))
        return self._pages_url
