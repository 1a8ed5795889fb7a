"""One learner's host and its trace. A bench carries on while its page reloads or reconnects."""

import asyncio
import contextlib
import itertools
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from learners.identity import Visitor
from sandbox.display.rows import Rows
from sandbox.host.exchange import Flow
from sandbox.host.host import CAPABILITIES, Host, Outcome, RawRequest, Refused, Request
from sandbox.panel import outcomes
from sandbox.panel.asks import Asks, InputAsk
from sandbox.panel.connections import USERS, Connection
from sandbox.panel.outcomes import Verdict
from sandbox.panel.stepper import Stepper
from sandbox.panel.storage import Snapshot, saver
from sandbox.panel.watching import WATCHABLE, Watch
from sandbox.wire import jsontext
from sandbox.wire.diagram import TraceDrawing
from sandbox.wire.trace import Entry, Event, Message, Trace
from sandbox.wire.values import string

MAX_ENTRIES = 10_000
MAX_BYTES = 32 * 1024 * 1024
MAX_SERVERS = 12
MAX_OPERATIONS = 40
SLOW_SECONDS = 0.25

FULL = (
    f"This trace is full: one holds {MAX_ENTRIES:,} entries or {MAX_BYTES >> 20} MB. "
    "It is saved; choose “Start afresh” from the Trace menu to go on."
)


@dataclass(eq=False)
class Operation:
    """Something that the learner set going, from the click to its verdict."""

    id: int
    server: str
    label: str
    flow: Flow
    task: asyncio.Task[Verdict]
    verdict: Verdict | None = None
    #: Whether it has gone on long enough to be worth showing, with a button to cancel it.
    slow: bool = False

    @property
    def seq(self) -> int:
        """Its last response, if any came."""
        last = self.flow.last
        return last.response.seq if last and last.response else 0


class Bench:
    #: Whether the learner is kept from adding and removing servers.
    fixed = False
    #: Whether the linter's findings are held back.
    veiled = False
    #: Why nothing more may be recorded, if a quota had been reached when a tab last opened it.
    no_room = ""

    def __init__(
        self, visitor: Visitor, key: str, trace: Trace, setup: Any, *, base_url: str, owner: bool
    ) -> None:
        self.visitor, self.key, self.trace = visitor, key, trace
        self.base_url, self.owner = base_url, owner
        #: Called after any change, by the screens that show this bench.
        self.watchers: set[Callable[[], None]] = set()
        self.asks = Asks(self.changed)
        self.host = Host(trace, self.asks)
        self.host.authoriser.guide = Stepper(self.asks.put)
        self.running: dict[int, Operation] = {}
        self.latest: Operation | None = None
        self.closed = False
        self.watch: Watch | None = None
        self.stderr: list[Event] = []
        self.connections: dict[str, Connection] = {}
        #: Follows the user's name in every token, so that no other bench shares our state.
        self.suffix: str = setup.get("suffix") or secrets.token_hex(8)
        self._tokens: dict[str, str] = {}
        self._bytes = 0
        self._numbers = itertools.count(1)
        # In their old order, which a tab that has stayed open has drawn its arrows to.
        self._lanes: dict[str, None] = dict.fromkeys(setup.get("lanes", []))
        self.draw_afresh()
        for entry in trace:
            self._take(entry)
        trace.listeners.append(self._grew)
        self._restore(setup)

    def _restore(self, setup: Any) -> None:
        self.host.capabilities = set(setup.get("capabilities", self.host.capabilities))
        for stored in setup.get("connections", []):
            # The operator may have withdrawn a server since. Its arrows stay in the trace.
            with contextlib.suppress(Refused):
                self.connect(Connection(**stored))

    def copy_setup(self, other: "Bench") -> None:
        """Take another bench's servers and capabilities, but none of its state."""
        self._tokens = dict(other._tokens)
        self._restore(other.setup)

    @property
    def setup(self) -> dict[str, Any]:
        return {
            "suffix": self.suffix,
            "lanes": list(self._lanes),
            "capabilities": sorted(self.host.capabilities),
            "connections": [asdict(connection) for connection in self.connections.values()],
        }

    @property
    def full(self) -> bool:
        return len(self.trace) >= MAX_ENTRIES or self._bytes >= MAX_BYTES

    def changed(self) -> None:
        for watcher in self.watchers:
            watcher()

    def save(self) -> None:
        """A bench on which nothing has been sent leaves no rows."""
        if self.trace.entries:
            saver.save_soon(Snapshot(self.visitor, self.key, self.trace, self.setup))
        self.changed()

    def shown(self, entry: Entry) -> Entry:
        """The entry as the learner may see it. A veiled bench has some to hold back."""
        return entry

    def _add_lane(self, name: str) -> None:
        self._lanes[name] = None
        self.rows.drawing.add_lane(name)

    def draw_afresh(self) -> None:
        """Start with no rows. What the trace holds already is drawn in parts, as screens ask."""
        self.rows = Rows([], TraceDrawing(self._lanes, people=True), live=True)

    def draw(self, count: int) -> None:
        """Lint and draw up to this many more entries."""
        drawn = len(self.rows)
        for entry in self.trace.entries[drawn : drawn + count]:
            self.rows.add(self.shown(entry))

    def _take(self, entry: Entry) -> None:
        if isinstance(entry, Message):
            self._add_lane(entry.server)
            self._bytes += len(entry.raw)
        else:
            # A denied call sends nothing, but its arguments are kept all the same.
            self._bytes += len(entry.text) + len(jsontext.dumps(entry.data))
            if entry.kind == "stderr":
                self.stderr.append(entry)

    def _grew(self, entry: Entry) -> None:
        was_full = len(self.trace) > MAX_ENTRIES or self._bytes >= MAX_BYTES
        self._take(entry)
        self.draw(1)  # This entry, unless the screens are still working through older ones.
        if self.full and not was_full:
            for operation in self.running.values():
                operation.task.cancel()
        self.save()

    def connect(self, connection: Connection, token: str = "") -> None:
        """Add a server, or change how one is reached. Nothing is sent."""
        name = connection.name
        if name not in self.connections and len(self.connections) >= MAX_SERVERS:
            raise Refused(f"The panel holds {MAX_SERVERS} servers at most; remove one first.")
        token = token or self._tokens.get(name, "")
        server = connection.server(
            base_url=self.base_url, suffix=self.suffix, owner=self.owner, token=token
        )
        self.host.add(server, connection.era_choice)
        self.connections[name], self._tokens[name] = connection, token
        self._add_lane(name)
        self.changed()

    async def disconnect(self, name: str) -> None:
        self.connections.pop(name, None)
        self._tokens.pop(name, None)
        await self.host.remove(name)

    def declare(self, capabilities: list[str]) -> None:
        self.host.capabilities = CAPABILITIES.keys() & capabilities

    def _check_room(self) -> None:
        if self.closed:
            raise Refused("This trace has been closed; reload the page.")
        if self.full or self.no_room:
            raise Refused(self.no_room or FULL)

    def start(
        self, server: str, label: str, work: Callable[[Flow], Awaitable[Verdict]]
    ) -> Operation:
        self._check_room()
        if len(self.running) >= MAX_OPERATIONS:
            raise Refused(f"{MAX_OPERATIONS} requests are still open; cancel one first.")
        flow = Flow(self.trace, server)

        async def run() -> Verdict:
            try:
                return await work(flow)
            except Refused as refusal:
                return Verdict("✕ Not sent", "danger", str(refusal))

        operation = Operation(next(self._numbers), server, label, flow, asyncio.create_task(run()))
        self.running[operation.id] = operation
        timer = asyncio.get_running_loop().call_later(SLOW_SECONDS, self._linger, operation)
        operation.task.add_done_callback(lambda _: timer.cancel())
        operation.task.add_done_callback(lambda _: self._finish(operation))
        return operation

    def _linger(self, operation: Operation) -> None:
        operation.slow = True
        self.changed()

    def _finish(self, operation: Operation) -> None:
        del self.running[operation.id]
        self.latest = operation
        self.changed()
        # Set first, so that a fault of ours raised by `result` still leaves the learner a sentence.
        operation.verdict = outcomes.failed(FULL if self.full else "Wirelab itself went wrong.")
        if not operation.task.cancelled():
            operation.verdict = operation.task.result()
        elif not self.full:
            operation.verdict = outcomes.CANCELLED

    def _send(
        self, server: str, method: str, label: str, send: Callable[[Flow], Awaitable[Outcome]]
    ) -> Operation:
        async def work(flow: Flow) -> Verdict:
            return outcomes.verdict_on(method, await send(flow))

        return self.start(server, label, work)

    def request(self, request: Request) -> Operation:
        label = f"{request.method} {string(request.params, 'name')}".strip()
        return self._send(
            request.server, request.method, label, partial(self.host.request, request)
        )

    def send_raw(self, server: str, raw: RawRequest) -> Operation:
        method = Message(outbound=True, transport="http", raw=raw.body).method
        send = partial(self.host.send_raw, server, raw)
        return self._send(server, method, method or "a raw message", send)

    def abandon(self, ask: InputAsk) -> None:
        """Cancel the request that is waiting for this answer."""
        for operation in self.running.values():
            if operation.flow.seq == ask.request.flow:
                operation.task.cancel()

    async def begin_watch(self, server: str) -> None:
        if server not in WATCHABLE:
            raise Refused(f"These servers can be watched: {', '.join(WATCHABLE)}.")
        self._check_room()
        await self.end_watch()
        user = f"{USERS[0]}.{self.suffix}"
        self.watch = await Watch.begin(server, user, self.trace, lambda: self.full)
        self.watch.task.add_done_callback(lambda _: self.changed())

    async def end_watch(self) -> None:
        if self.watch:
            await self.watch.end()

    async def aclose(self) -> None:
        self.closed = True
        self.changed()
        await self.end_watch()
        if tasks := [operation.task for operation in self.running.values()]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        await self.host.aclose()
