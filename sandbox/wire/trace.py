"""The trace: an ordered record of messages that crossed a wire, and of the host's own events."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

from sandbox.wire import jsontext

#: `http+sse` is the 2024-11-05 transport; `http` is Streamable HTTP in any revision.
Transport = Literal["http", "stdio", "http+sse"]
Headers = tuple[tuple[str, str], ...]

#: `empty` is an HTTP message with no body; `other` is anything that is not one JSON-RPC message.
MessageKind = Literal["request", "notification", "result", "error", "empty", "other"]

EventKind = Literal[
    "say",  # The user's words to the model.
    "proposal",  # The model asks for a tool call. data: name, arguments
    "consent",  # The user's decision on it. data: name, decision (once, always or deny)
    "question",  # The host puts a server's input request to the user. data: key, method, params
    "answer",  # The user's reply, or a learner's answer to a mission. data: key, response
    "reply",  # The host hands a result to the model.
    "note",  # Something the host decided or learned. data: topic, and what goes with it
    "cancel",  # The host stopped waiting, and closed the request's stream if it had one.
    "failure",  # No usable answer came: refused, timed out, died, or past a limit. data: cause
    "stderr",  # A line that a child process logged.
]


@dataclass(frozen=True)
class HttpHead:
    """What precedes an HTTP body. A request has `method` and `url`; a response has `status`."""

    headers: Headers = ()
    method: str = ""
    url: str = ""
    status: int = 0

    @cached_property
    def by_name(self) -> dict[str, str]:
        """The headers by lower-case name."""
        found: dict[str, str] = {}
        for name, value in self.headers:
            name = name.lower()
            found[name] = f"{found[name]}, {value}" if name in found else value
        return found

    def get(self, name: str) -> str | None:
        """A header's value, with repeats joined by commas as HTTP defines."""
        return self.by_name.get(name.lower())

    @property
    def media_type(self) -> str:
        return (self.get("content-type") or "").partition(";")[0].strip().lower()


@dataclass(frozen=True, kw_only=True)
class _Entry:
    #: The host's name for the server concerned; empty if an event concerns none.
    server: str = ""
    #: Position in the trace, from 1. Set by `Trace.add`, like `at`.
    seq: int = 0
    #: Unix time in seconds.
    at: float = 0.0
    #: The `seq` of the request that this answers or belongs to. A request's is its own.
    exchange: int = 0
    #: The `seq` of the first entry of the whole operation: a proposal, its consent, era probes,
    #: every `input_required` round, every page and every poll share one flow.
    flow: int = 0

    def __getstate__(self) -> dict[str, Any]:
        """Without what was worked out from the fields, which is several times their size."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@dataclass(frozen=True, kw_only=True)
class Message(_Entry):
    """One HTTP body, SSE event or stdio line, byte for byte. It need not be valid."""

    #: True from the host to the server.
    outbound: bool
    transport: Transport
    raw: bytes
    #: Each event of a stream carries the head of the response that it arrived in.
    http: HttpHead | None = None
    #: The event's type, if it arrived on an SSE stream.
    sse_event: str | None = None
    #: `oauth` marks the HTTP exchanges of authorization, which are not JSON-RPC.
    protocol: Literal["mcp", "oauth"] = "mcp"

    @cached_property
    def text(self) -> str:
        return self.raw.decode(errors="replace")

    @cached_property
    def _parsed(self) -> tuple[Any, jsontext.NotJson | None]:
        try:
            return jsontext.loads(self.text), None
        except jsontext.NotJson as error:
            return None, error.with_traceback(None)

    @property
    def json(self) -> Any:
        """The parsed body, whatever its shape. None if there is a `json_error`."""
        return self._parsed[0]

    @property
    def json_error(self) -> str | None:
        return str(self._parsed[1]) if self._parsed[1] else None

    @property
    def past_limit(self) -> bool:
        """Whether the `json_error` is about our own limits, and so no fault of the sender's."""
        return isinstance(self._parsed[1], jsontext.PastLimit)

    @cached_property
    def kind(self) -> MessageKind:
        body = self.json
        if not isinstance(body, dict) or self.protocol != "mcp":
            return "empty" if self.http and not self.raw else "other"
        if "method" in body:
            return "request" if "id" in body else "notification"
        if "error" in body:
            return "error"
        return "result" if "result" in body else "other"

    @property
    def id(self) -> Any:
        return jsontext.dig(self.json, "id")

    @property
    def method(self) -> str:
        """Empty unless the message names a method with a string."""
        method = jsontext.dig(self.json, "method")
        return method if isinstance(method, str) else ""

    @property
    def params(self) -> dict[str, Any]:
        """Empty unless it is an object, like `result` and `error`."""
        return self._member("params")

    @property
    def result(self) -> dict[str, Any]:
        return self._member("result")

    @property
    def error(self) -> dict[str, Any]:
        return self._member("error")

    def _member(self, name: str) -> dict[str, Any]:
        value = jsontext.dig(self.json, name)
        return value if isinstance(value, dict) else {}


@dataclass(frozen=True, kw_only=True)
class Event(_Entry):
    """Something that happened inside the host. No server saw it."""

    kind: EventKind
    #: A plain sentence or phrase, fit to show as it is.
    text: str
    #: JSON values only.
    data: Mapping[str, Any] = field(default_factory=dict)


Entry = Message | Event
E = TypeVar("E", bound=Entry)


def placed(entry: E, **place: float) -> E:
    """A copy at another `seq`, `at`, `exchange` or `flow`, which needs no parsing again."""
    copy = object.__new__(type(entry))
    vars(copy).update(vars(entry), **place)
    return copy


class Trace:
    """A list of entries that only grows, and tells its listeners when it does."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._kept = list(entries)
        self.entries: Sequence[Entry] = self._kept
        self.listeners: list[Callable[[Entry], None]] = []

    def add(self, entry: E) -> E:
        """Number and append an entry. Without an `exchange` or a `flow`, it starts its own."""
        seq = len(self.entries) + 1
        exchange = entry.exchange or seq
        flow = entry.flow or (self[exchange].flow if entry.exchange else seq)
        added = placed(entry, seq=seq, at=entry.at or time.time(), exchange=exchange, flow=flow)
        self.keep(added)
        for listener in tuple(self.listeners):
            listener(added)
        return added

    def keep(self, entry: Entry) -> None:
        """Append an entry that is numbered already, and tell nobody."""
        self._kept.append(entry)

    def __getitem__(self, seq: int) -> Entry:
        if not 1 <= seq <= len(self.entries):
            raise KeyError(seq)
        return self.entries[seq - 1]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def messages(self) -> Iterator[Message]:
        return (entry for entry in self.entries if isinstance(entry, Message))

    def request_of(self, entry: Entry) -> Message | None:
        """The message that opened the entry's exchange, unless the entry opened it itself."""
        opener = self[entry.exchange]
        return opener if isinstance(opener, Message) and opener.seq != entry.seq else None
