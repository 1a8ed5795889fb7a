"""Runs of lessons' exchanges against this process's servers, kept so that pages needn't wait."""

import asyncio
import contextvars
import math
import threading
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import ParamSpec, TypeVar

from asgiref.sync import async_to_sync
from cachetools import TLRUCache
from django.db import connection
from django.utils import timezone

from lessons.course.model import Exchange
from lessons.course.recording import record
from sandbox.links import edit_url
from sandbox.wire import jsontext
from sandbox.wire.trace import Trace

#: Seconds that a run may take.
RUN_LIMIT = 20
#: Seconds for which a failed run is shown before a reader's visit tries again.
RETRY_AFTER = 10

P = ParamSpec("P")
T = TypeVar("T")

TOO_SLOW = f"The server didn’t finish within {RUN_LIMIT} seconds; press Run to try again."


@dataclass(frozen=True, eq=False)
class Recording:
    """Either a trace, or a sentence on why there is none."""

    trace: Trace | None = None
    trouble: str = ""
    at: datetime = field(default_factory=timezone.now)
    #: Its HTML for each place where it has been shown, kept for as long as it is.
    drawn: dict[Hashable, str] = field(default_factory=dict)
    drawing: threading.Lock = field(default_factory=threading.Lock)

    @property
    def edit_url(self) -> str:
        return edit_url(self.trace) if self.trace else ""

    @property
    def milliseconds(self) -> float:
        times = [entry.at for entry in self.trace or ()]
        return 1000 * (max(times) - min(times))

    @property
    def scripted(self) -> bool:
        """Whether it shows a user or a model, whose parts nobody really played."""
        return any(entry.kind in ("say", "proposal", "answer") for entry in self.trace or ())

    @property
    def gist(self) -> tuple[str, str] | None:
        """The last tool call's arguments and structured result, as JSON."""
        messages = list(self.trace.messages()) if self.trace else []
        if len(messages) < 2 or "structuredContent" not in messages[-1].result:
            return None
        asked, answered = messages[-2].params["arguments"], messages[-1].result["structuredContent"]
        return jsontext.dumps(asked), jsontext.dumps(answered)


#: An exchange's id changes with its steps, so an edit to the prose around it records nothing anew.
Key = tuple[str, str]

_kept: TLRUCache[Key, Recording] = TLRUCache(
    maxsize=2000, ttu=lambda key, kept, now: now + RETRY_AFTER if kept.trouble else math.inf
)
_lock = threading.Lock()  # Views' threads read; the event loop writes.
#: Set while the bundled servers load, so that a lesson goes out without waiting for them.
servers_loading = threading.Event()
_under_way: dict[Key, asyncio.Task[None]] = {}


async def run(exchange: Exchange, base_url: str) -> Recording:
    """Run it now, as a new user."""
    try:
        async with asyncio.timeout(RUN_LIMIT):
            done = await record(exchange, base_url)
    except TimeoutError:
        return Recording(trouble=TOO_SLOW)
    # A failure that the author expects is the point of the exchange, and is drawn like the rest.
    for step in done.played:
        if step.outcome.failure and step.unmet:
            return Recording(trouble=f"{step.outcome.failure} Press Run to try again.")
    return Recording(done.trace)


async def _keep(exchange: Exchange, base_url: str) -> None:
    try:
        recording = await run(exchange, base_url)
        with _lock:
            _kept[exchange.id, base_url] = recording
    finally:
        del _under_way[exchange.id, base_url]


async def _record_all(exchanges: Sequence[Exchange], base_url: str, patience: float) -> None:
    for exchange in exchanges:
        if (key := (exchange.id, base_url)) not in _under_way:
            # The run may outlast the request that began it, so it takes none of its context.
            work = _keep(exchange, base_url)
            _under_way[key] = asyncio.create_task(work, context=contextvars.Context())
    await asyncio.wait([_under_way[each.id, base_url] for each in exchanges], timeout=patience)


def waited_for(work: Callable[P, Awaitable[T]]) -> Callable[P, T]:
    """For a view's thread, which first gives back its connection if others may be wanting it."""
    if getattr(connection, "pool", None) and not connection.in_atomic_block:
        connection.close()
    return async_to_sync(work)


def _look_up(exchanges: Sequence[Exchange], base_url: str) -> tuple[Recording | None, ...]:
    with _lock:
        return tuple(_kept.get((exchange.id, base_url)) for exchange in exchanges)


def latest(
    exchanges: Sequence[Exchange], base_url: str, patience: float
) -> tuple[Recording | None, ...]:
    """Records any that are new. None stands for one that is not ready after `patience` seconds."""
    found = _look_up(exchanges, base_url)
    if missing := [each for each, kept in zip(exchanges, found, strict=True) if not kept]:
        waited_for(_record_all)(missing, base_url, patience)
        return _look_up(exchanges, base_url)
    return found


def forget(exchange: Exchange, base_url: str) -> None:
    """Make the next showing a new run."""
    with _lock:
        _kept.pop((exchange.id, base_url), None)
