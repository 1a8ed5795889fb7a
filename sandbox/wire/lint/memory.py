"""What the linter remembers of a conversation. Every store is bounded, and forgets the oldest."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from cachetools import FIFOCache, LRUCache

from sandbox.wire.headers import MirroredParameter
from sandbox.wire.lint.allowance import SchemaChecks
from sandbox.wire.lint.authorization import Authorization
from sandbox.wire.protocol import CAPABILITIES_KEY
from sandbox.wire.trace import Message
from sandbox.wire.values import is_integer, mapping, string

MAX_SERVERS = 100
#: For each server: open requests, finished requests, cursors, tasks and so on.
MAX_REMEMBERED = 1000
MAX_LISTED = 10_000
MAX_ROUNDS = 100


def _recent() -> FIFOCache[Any, Any]:
    return FIFOCache(MAX_REMEMBERED)


class Caller(NamedTuple):
    """What a server may offer different things by. One address can front several servers."""

    credential: str | None = None
    query: str = ""

    def shares_with(self, call: "Call | None") -> bool:
        """Whether what this caller was told can be taken to hold for the other's request."""
        other = call.caller if call else self
        return self.query == other.query and self.credential in (None, other.credential)


@dataclass(slots=True)
class Session:
    """A handshake of 2025-11-25 or earlier."""

    revision: str
    client_capabilities: dict[str, Any]
    stage: Literal["offered", "agreed", "ready"] = "offered"
    id: str | None = None


@dataclass(slots=True)
class Call:
    """A request, or whatever else an HTTP request carried."""

    message: Message
    method: str
    params: dict[str, Any]
    meta: dict[str, Any]
    #: None if nothing shows which.
    revision: str | None
    session: Session | None
    #: By lower-case name.
    headers: dict[str, str]
    state: Literal["open", "answered", "cancelled"] = "open"
    #: Why the server must refuse it, by error code.
    refusals: dict[int, str] = field(default_factory=dict)
    #: It breaks some other requirement too, so a server may have other grounds to refuse it.
    malformed: bool = False
    #: How a tool call's arguments break the tool's schema.
    argument_faults: list[str] = field(default_factory=list)
    #: The head of its HTTP response has been seen.
    replied: bool = False
    progress: float | None = None
    acknowledged: bool = False

    @property
    def capabilities(self) -> dict[str, Any] | None:
        """What the client declared. None if that can't be seen."""
        declared = self.meta.get(CAPABILITIES_KEY)
        if isinstance(declared, dict):
            return declared
        return self.session.client_capabilities if self.session else None

    @property
    def target(self) -> tuple[str, str]:
        """What a retry has in common with the request that it repeats."""
        return self.method, string(self.params, "name") or string(self.params, "uri")

    @property
    def verb(self) -> str:
        """The HTTP method, if it travelled by HTTP."""
        return self.message.http.method.upper() if self.message.http else ""

    @property
    def credential(self) -> str | None:
        return self.headers.get("authorization")

    @property
    def caller(self) -> Caller:
        query = self.message.http.url.partition("?")[2] if self.message.http else ""
        return Caller(self.credential, query)


@dataclass(slots=True)
class Listing:
    """One walk through a paginated list."""

    caller: Caller
    #: Its first page was seen.
    from_start: bool
    scope: Any
    #: By name, in the order given.
    items: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: The cursors sent so far, each with its position.
    followed: FIFOCache[str, int] = field(default_factory=_recent)
    complete: bool = False
    #: Each tool's `x-mcp-header` parameters, unless it has a mistake among them.
    mirrored: dict[str, list[MirroredParameter]] = field(default_factory=dict)


@dataclass(slots=True)
class Round:
    """An `input_required` result, and the request that got it."""

    call: Call
    result: dict[str, Any]

    @property
    def state(self) -> Any:
        return self.result.get("requestState")

    @property
    def requests(self) -> dict[str, Any]:
        return mapping(self.result, "inputRequests")


@dataclass(slots=True)
class Task:
    #: The call that made it, if that was seen.
    origin: Call | None
    #: Its final status, and the `seq` of the message that first gave it.
    ended: tuple[str, int] | None = None
    asked: FIFOCache[str, Any] = field(default_factory=_recent)


@dataclass(slots=True)
class Peer:
    """All that is known about one server and its client."""

    #: Shared by all the servers in a trace.
    schemas: SchemaChecks
    authorization: Authorization
    max_answered: int = MAX_REMEMBERED
    #: The latest requests to be answered outside any session.
    answered: deque[Call] = field(default_factory=deque)
    #: Of the answered requests since forgotten: the highest id, and whether any id was no integer.
    forgotten_through: float = -math.inf
    forgotten_names: bool = False
    #: Requests by (sent by the client, id).
    open: FIFOCache[Any, Call] = field(default_factory=_recent)
    closed: FIFOCache[Any, Call] = field(default_factory=_recent)
    #: Requests by (sent by the client, progress token).
    tokens: FIFOCache[Any, Call] = field(default_factory=_recent)
    #: HTTP requests by `seq`.
    posts: LRUCache[int, Call] = field(default_factory=lambda: LRUCache(MAX_REMEMBERED))
    first: Call | None = None
    #: The `seq` of the latest probe on stdio, where a host may have started the server afresh.
    probed: int = 0
    #: Some requests are known to be missing from the log, unreadable or forgotten.
    partial: bool = False
    #: Some response could not be read, and may have held a cursor or a `requestState`.
    lost_response: bool = False
    #: The `seq` of the latest event that a log shows to have had no blank line after it.
    unterminated: int | None = None

    #: The revision of the client's latest request, probes aside.
    revision: str | None = None
    #: The server has said something that only a 2026-07-28 server would.
    modern: bool = False
    session: Session | None = None
    sessions: FIFOCache[str, Session] = field(default_factory=_recent)
    #: The server's, by era.
    capabilities: dict[str, dict[str, Any]] = field(default_factory=dict)
    declared_to: Caller = field(default_factory=Caller)
    versions: list[Any] = field(default_factory=list)
    #: Its latest response was that it doesn't support a version.
    refused_version: bool = False

    listings: dict[str, Listing] = field(default_factory=dict)
    #: The walk that gave out each (method, cursor).
    cursors: FIFOCache[tuple[str, str], Listing] = field(default_factory=_recent)
    rounds: list[Round] = field(default_factory=list)
    tasks: FIFOCache[str, Task] = field(default_factory=_recent)

    def may_predate_log(self, request_id: Any) -> bool:
        """Whether a request with an id that is not known could have been missed or forgotten."""
        if request_id <= self.forgotten_through if is_integer(request_id) else self.forgotten_names:
            return True
        if self.partial or self.first is None:
            return True
        if self.first.method in ("initialize", "server/discover"):
            return False
        # Clients count upwards.
        first_id = self.first.message.id
        return not is_integer(first_id) or (is_integer(request_id) and request_id < first_id)

    def is_running(self, call: Call) -> bool:
        return call.state == "open" and call.message.seq >= self.probed

    def listing_for(self, method: str, call: Call) -> Listing | None:
        listing = self.listings.get(method)
        return listing if listing and listing.caller.shares_with(call) else None

    def listed(self, method: str, call: Call) -> dict[str, Any]:
        """The latest definition of the tool or prompt that a call names. Empty if not seen."""
        listing = self.listing_for(method, call)
        return listing.items.get(call.target[1], {}) if listing else {}
