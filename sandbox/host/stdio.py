"""The stdio transport: lines to and from a child process, with its stderr kept apart."""

import asyncio
from contextlib import suppress

from sandbox.host import children, limits
from sandbox.host.exchange import Clock, Exchange, Flow, too_large
from sandbox.host.link import CLOSED, Channel, Link, Listener
from sandbox.host.requests import Failure, RawRequest, Refused
from sandbox.host.secrecy import child_scrubber
from sandbox.host.servers import StdioServer
from sandbox.wire.trace import Message, Trace


class StdioLink(Link):
    transport = "stdio"

    def __init__(self, trace: Trace, server: StdioServer, clock: Clock, listener: Listener) -> None:
        super().__init__(trace, server.name, clock, listener)
        self._server = server
        self._scrub = child_scrubber(server)
        self._channel = Channel(self)
        self._child: children.Child | None = None
        self._logged = 0
        self._last_words = ""

    async def open(self, flow: Flow) -> None:
        self._child = await children.start(self._server)
        self.background.start(self._watch(self._child))

    def send(self, raw: RawRequest, flow: Flow, *, answering: int = 0) -> Exchange:
        assert self._child is not None
        stdin = self._child.stdin
        if not stdin.is_closing() and stdin.transport.get_write_buffer_size() > limits.FLOOD_BYTES:
            raise Refused("The server has stopped reading its input. Remove it and add it again.")
        line = raw.body.removesuffix(b"\n")
        exchange = self.begin(line, None, flow, answering)
        self._logged = 0
        if not stdin.is_closing():
            stdin.write(line + b"\n")
        if not self._channel.expect(exchange):
            exchange.end()
        return exchange

    async def aclose(self) -> None:
        self.fail(Failure("died", CLOSED))
        if self._child:
            await self._child.stop()
        await self.background.cancel()

    async def _watch(self, child: children.Child) -> None:
        """Read until the child dies or misbehaves, then explain and clear up."""
        output = self.background.start(self._read_stdout(child.stdout))
        log = self.background.start(self._read_stderr(child.stderr))
        await asyncio.wait([output, log], return_when=asyncio.FIRST_COMPLETED)
        failure = (log.done() and log.result()) or await output
        if failure is None:
            await asyncio.wait([log, child.exited], timeout=limits.GRACE_SECONDS)
            failure = Failure("died", self._obituary(child))
        output.cancel()
        log.cancel()
        if not self.broken and not self.pending:
            Flow(self.trace, self.server).fail(failure)
        self.fail(failure)
        await child.stop()

    def _obituary(self, child: children.Child) -> str:
        status = child.exited.result() if child.exited.done() else None
        if status is None:
            ending = "closed its output"
        else:
            ending = (
                f"was ended by signal {-status}" if status < 0 else f"exited with code {status}"
            )
        if self._last_words:
            return f"The server's process {ending}. Its last line on stderr was: {self._last_words}"
        return (
            f"The server's process {ending}, and wrote nothing to stderr. "
            "A stdio server must keep running until its input is closed."
        )

    async def _read_stdout(self, stdout: asyncio.StreamReader) -> Failure | None:
        while True:
            try:
                line = await stdout.readline()
            except ValueError:
                return too_large()
            except OSError:
                return None
            if not line:
                return None
            raw = self._scrub(line.removesuffix(b"\n"))
            message = Message(server=self.server, outbound=False, transport="stdio", raw=raw)
            try:
                self._channel.receive(message)
            except Failure as failure:
                return failure
            # Buffered lines never yield, and other learners share this loop.
            await asyncio.sleep(0)

    async def _read_stderr(self, stderr: asyncio.StreamReader) -> Failure | None:
        unfinished = b""
        with suppress(OSError):
            while chunk := await stderr.read(64 * 1024):
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                unfinished = unfinished[: limits.STDERR_LINE_BYTES]
                room = max(limits.STDERR_LINES + 1 - self._logged, 0)
                for line in lines[:room]:
                    self._log(line)
                try:
                    self._channel.allowance.spend(len(chunk), messages=0)
                except Failure as failure:
                    return failure
        if unfinished:
            self._log(unfinished)
        return None

    def _log(self, line: bytes) -> None:
        self._logged += 1
        text = self._scrub(line)[: limits.STDERR_LINE_BYTES].decode(errors="replace").rstrip()
        flow = Flow(self.trace, self.server, self._channel.flow)
        if self._logged == limits.STDERR_LINES + 1:
            sentence = f"The host keeps {limits.STDERR_LINES} lines of stderr for each request."
            flow.event("note", sentence + " It left out the rest.", topic="stderr")
        elif text and self._logged <= limits.STDERR_LINES:
            self._last_words = text
            flow.event("stderr", text)
