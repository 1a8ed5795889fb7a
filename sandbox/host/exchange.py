"""One message's wait for its answer, and the flow that it is part of."""

import asyncio
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from sandbox.host import limits
from sandbox.host.oauth.guide import Guide
from sandbox.host.requests import Failure
from sandbox.host.user import User
from sandbox.wire.trace import E, Event, EventKind, Message, Trace, placed

T = TypeVar("T")


class Clock:
    """Seconds that stand still while the user is being asked something."""

    def __init__(self) -> None:
        self._pauses = 0
        self._paused_at = 0.0
        self._lost = 0.0

    def now(self) -> float:
        return (self._paused_at if self._pauses else time.monotonic()) - self._lost

    @contextmanager
    def paused(self) -> Iterator[None]:
        if not self._pauses:
            self._paused_at = time.monotonic()
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._lost += time.monotonic() - self._paused_at


class Background:
    """Tasks that nobody awaits, held so that they can be ended together."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def finish(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.finish()


class Flow:
    """Records the entries of one operation. The first of them gives the flow its number."""

    def __init__(self, trace: Trace, server: str, seq: int = 0, user: User | None = None) -> None:
        self.trace = trace
        self.server = server
        self.seq = seq
        #: Who answers during this flow, if not the host's own user.
        self.user = user
        #: Who steers its authorization, if not the host's own guide.
        self.guide: Guide | None = None
        self.last: Exchange | None = None
        #: Shared by all of its requests, or pages and polls would multiply the limit.
        self.allowance = Allowance()
        self._cancelled = False

    def add(self, entry: E) -> E:
        added = self.trace.add(placed(entry, flow=self.seq))
        self.seq = added.flow
        return added

    def event(self, kind: EventKind, text: str, *, exchange: int = 0, **data: Any) -> None:
        self.add(Event(server=self.server, kind=kind, text=text, exchange=exchange, data=data))

    def cancel(self, text: str, *, exchange: int = 0) -> None:
        """Record a cancellation once, in the words of the innermost step that it stopped."""
        if not self._cancelled:
            self._cancelled = True
            self.event("cancel", text, exchange=exchange)

    def fail(self, failure: Failure) -> None:
        exchange = self.last.request.seq if self.last else 0
        self.event("failure", str(failure), exchange=exchange, cause=failure.cause)


class Allowance:
    """How much more a server may send before it counts as a flood."""

    def __init__(self) -> None:
        self._messages = 0
        self._bytes = 0

    def spend(self, size: int, *, messages: int = 1) -> None:
        self._messages += messages
        self._bytes += size
        if self._messages > limits.FLOOD_MESSAGES or self._bytes > limits.FLOOD_BYTES:
            raise Failure(
                "limit",
                f"The server flooded the host with more than {limits.FLOOD_MESSAGES} messages or "
                f"{limits.FLOOD_BYTES // limits.MEGABYTE} MB, so the host stopped listening.",
            )


def too_large() -> Failure:
    return Failure(
        "limit",
        f"The server sent a message of more than {limits.MESSAGE_BYTES // limits.MEGABYTE} MB, "
        "so the host stopped reading it.",
    )


def same_id(one: Any, other: Any) -> bool:
    """JSON's equality: `true` is not 1, though 1.0 is."""
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


class Exchange:
    """A message that has been sent, until its answer comes or the host gives up."""

    def __init__(self, request: Message, clock: Clock) -> None:
        self.request = request
        self.response: Message | None = None
        self.failure: Failure | None = None
        self.allowance = Allowance()
        #: The `Flow.user` of the operation that sent it.
        self.user: User | None = None
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        #: Seconds of silence to put up with.
        self.patience = limits.ANSWER_SECONDS
        self._clock = clock
        self._started = self._heard = clock.now()

    @property
    def status(self) -> int:
        return self.response.http.status if self.response and self.response.http else 0

    @property
    def error(self) -> dict[str, Any]:
        return self.response.error if self.response else {}

    def heard(self, message: Message) -> None:
        """Count a message that is not the answer, as a sign of life."""
        self._heard = self._clock.now()
        if self.request.method == "subscriptions/listen" or self.request.kind == "empty":
            self.patience = limits.STREAM_SECONDS
        self.allowance.spend(len(message.raw))

    def suspect(self, garbled: Message) -> None:
        """Take an unreadable line for the answer, unless a better one follows soon."""
        self.ended.get_loop().call_later(limits.MALFORMED_SECONDS, self.end, garbled)

    def end(self, response: Message | None = None, failure: Failure | None = None) -> None:
        if not self.ended.done():
            self.response, self.failure = response, failure
            self.ended.set_result(None)

    async def wait(self) -> None:
        while not self.ended.done():
            now = self._clock.now()
            silence_left = self._heard + self.patience - now
            time_left = self._started + limits.STREAM_SECONDS - now
            if time_left <= 0:
                sentence = f"The host keeps a request open for {limits.STREAM_SECONDS:g} seconds "
                self.end(failure=Failure("timeout", sentence + "at most. Send it again to go on."))
            elif silence_left <= 0:
                sentence = f"The server said nothing for {self.patience:g} seconds, "
                self.end(failure=Failure("timeout", sentence + "so the host stopped waiting."))
            else:
                # The floor keeps this from spinning while the clock is paused near a deadline.
                await asyncio.wait([self.ended], timeout=max(min(silence_left, time_left), 0.05))
