"""Following a trace entry by entry: who addresses whom, and what is still under way."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sandbox.wire.diagram import labels
from sandbox.wire.diagram.labels import Label
from sandbox.wire.diagram.model import sentence
from sandbox.wire.diagram.text import one_line
from sandbox.wire.protocol import SSE
from sandbox.wire.trace import Entry, Event, Message

#: Lanes are numbered from the left. Servers follow the host.
USER, MODEL, HOST = range(3)
#: Any further servers share the last lane.
MAX_SERVERS = 12
#: How many open requests one lifeline tells apart, and how many unfinished flows have a rail.
SLOTS = 3
#: A flow that stays quiet for this many rows gives up its rail, as it may never be resumed.
PATIENCE = 24

#: The events that pass between the user, the model and the host, and how each is told.
CONVERSATION = {
    "say": (USER, MODEL, "User says"),
    "proposal": (MODEL, HOST, "Model proposes"),
    "consent": (USER, HOST, "User decides"),
    "question": (HOST, USER, "Host asks the user"),
    "answer": (USER, HOST, "User answers"),
    "reply": (HOST, MODEL, "Host tells the model"),
}
_ASIDES = {"note": "Host notes", "cancel": "Host cancels", "failure": "Host reports a failure"}


@dataclass(frozen=True)
class Span:
    """A row's piece of something that runs down many rows: an activation bar, or a flow's rail."""

    lane: int
    slot: int
    starts: bool = False
    ends: bool = False
    #: Whether this row's entry is part of it.
    own: bool = False


@dataclass(frozen=True)
class Beat:
    """One entry, ready to draw."""

    entry: Entry
    source: int
    target: int
    label: Label
    details: list[str]
    description: str
    bars: list[Span]
    rails: list[Span]

    @property
    def solid(self) -> bool:
        """Requests are, and so is whatever else the host sends in the hope of an answer."""
        entry = self.entry
        return isinstance(entry, Message) and (
            entry.kind == "request" or (entry.outbound and entry.kind in ("empty", "other"))
        )


@dataclass(frozen=True)
class _Request:
    lane: int
    slot: int
    at: float


class Story:
    """The state that one row needs from those before it. Each entry takes constant time."""

    def __init__(self) -> None:
        self.names = ["User", "Model", "Host"]
        self._lanes: dict[str, int] = {}
        self._requests: dict[int, _Request] = {}
        self._busy: Counter[tuple[int, int]] = Counter()
        self._rounds: Counter[tuple[int, str]] = Counter()
        #: For each unfinished flow, its rail's slot and the last row that belonged to it.
        self._rails: dict[int, tuple[int, int]] = {}
        self._rows = 0
        #: A log, or a retry sent by hand, makes each round a flow of its own. These rejoin them:
        #: the flow that awaits each server's handle, and the flow that each later one continues.
        self._awaiting: dict[tuple[str, str | None], int] = {}
        self._continued: dict[int, int] = {}

    def lane(self, server: str) -> int:
        if server not in self._lanes:
            if len(self._lanes) < MAX_SERVERS:
                self.names.append(one_line(server, 60) or "Server")
            else:
                self.names[-1] = "Others"
            self._lanes[server] = len(self.names) - 1
        return self._lanes[server]

    def tell(self, entry: Entry) -> Beat | None:
        if isinstance(entry, Message):
            return self._message(entry)
        return None if entry.kind == "stderr" else self._event(entry)

    def _event(self, event: Event) -> Beat:
        aside = (HOST, HOST, _ASIDES.get(event.kind, "Host"))
        source, target, opening = CONVERSATION.get(event.kind, aside)
        stops = event.kind in ("cancel", "failure")
        label = Label(one_line(event.text, 300), failed=event.kind == "failure")
        bars = self._bars(event, opens=None, closes=stops)
        rails = self._rail(event, opens=False, closes=stops or event.kind == "reply")
        return Beat(event, source, target, label, [], sentence(opening, label.name), bars, rails)

    def _message(self, message: Message) -> Beat:
        server = self.lane(message.server)
        source, target = (HOST, server) if message.outbound else (server, HOST)
        label = labels.label(message)
        request = self._requests.get(message.exchange)
        answers = request is not None and request.lane == source and _is_final(message, label)
        round_number = 0
        if message.kind == "request":
            earlier = self._awaiting.pop((message.server, _handle(message.params)), None)
            if earlier and message.flow == message.seq:
                self._continued[message.flow] = earlier
            self._rounds[self._flow(message), message.method] += 1
            round_number = self._rounds[self._flow(message), message.method]
        seconds = message.at - request.at if request and answers else None
        details = labels.details(message, round_number, seconds)
        opens = request is None and _awaits_answer(message)
        withdraws = request is not None and message.method == "notifications/cancelled"
        bars = self._bars(message, opens=target if opens else None, closes=answers or withdraws)
        more = not message.outbound and _continues(message)
        if more and (handle := _handle(message.result)) is not None:
            self._awaiting[message.server, handle] = self._flow(message)
        done = not message.outbound and message.kind in ("result", "error") and not more
        rails = self._rail(message, opens=more or round_number > 1, closes=done)
        name = one_line(message.server, 60) or "Server"
        route = f"Host to {name}" if message.outbound else f"{name} to Host"
        words = f"{label} ({', '.join(details)})" if details else str(label)
        description = sentence(route + (", failed" if label.failed else ""), words)
        return Beat(message, source, target, label, details, description, bars, rails)

    def _flow(self, entry: Entry) -> int:
        return self._continued.get(entry.flow, entry.flow)

    def _bars(self, entry: Entry, opens: int | None, closes: bool) -> list[Span]:
        """The activation bars that cross this row. `opens` is the lane that receives a request."""
        if opens is not None:
            slot = min(range(SLOTS), key=lambda slot: self._busy[opens, slot])
            self._requests[entry.exchange] = _Request(opens, slot, entry.at)
            self._busy[opens, slot] += 1
        request = self._requests.get(entry.exchange)
        spans = []
        for (lane, slot), count in sorted(self._busy.items()):
            own = request is not None and (request.lane, request.slot) == (lane, slot)
            alone = own and count == 1
            if count:
                spans.append(Span(lane, slot, alone and opens is not None, alone and closes, own))
        if request and closes:
            del self._requests[entry.exchange]
            self._busy[request.lane, request.slot] -= 1
        return spans

    def _rail(self, entry: Entry, opens: bool, closes: bool) -> list[Span]:
        """The rails that cross this row, each joining the rounds of one flow."""
        self._rows += 1
        free = set(range(SLOTS)) - {slot for slot, _ in self._rails.values()}
        starts = opens and bool(free) and self._flow(entry) not in self._rails
        if starts:
            self._rails[self._flow(entry)] = (min(free), self._rows)
        spans = []
        for flow, (slot, last) in list(self._rails.items()):
            own = flow == self._flow(entry)
            ends = closes if own else self._rows - last >= PATIENCE
            spans.append(Span(HOST, slot, own and starts, ends, own))
            if ends:
                del self._rails[flow]
            elif own:
                self._rails[flow] = (slot, self._rows)
        return spans


def _awaits_answer(message: Message) -> bool:
    if message.kind == "request":
        return True
    # Whatever is sent over HTTP gets a status back.
    sent = message.outbound and message.http is not None and message.transport == "http"
    return sent and message.exchange == message.seq


def _is_final(message: Message, label: Label) -> bool:
    """Whether a message from the party that was asked is the last of its exchange."""
    if message.kind in ("result", "error"):
        return True
    if message.http is None or message.http.media_type == SSE:
        return False
    # The old transport acknowledges a request with 202 and answers it on its stream.
    return message.transport != "http+sse" or label.failed


def _continues(message: Message) -> bool:
    """Whether a result asks for another round: more input, another page or another poll."""
    result = message.result
    return (
        result.get("resultType") in ("input_required", "task")
        or isinstance(result.get("nextCursor"), str)
        or ("taskId" in result and result.get("status") in ("working", "input_required"))
    )


def _handle(members: dict[str, Any]) -> str | None:
    """What a result hands out, and a request hands back, to carry an operation on."""
    for key in ("requestState", "nextCursor", "cursor", "taskId"):
        if isinstance(handle := members.get(key), str):
            return handle
    return "" if "inputRequests" in members or "inputResponses" in members else None
