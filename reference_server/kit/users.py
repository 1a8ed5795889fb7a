"""Who is calling, and what the servers keep for each caller.

A real server would verify a token. Here the token is the user's name, with an optional secret
suffix after a dot (`alice.k3J9…`) that keeps two Alices apart.
"""

import hashlib
import time
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from cachetools import TTLCache
from mcp.server.subscriptions import InMemorySubscriptionBus, ServerEvent

MAX_USERS = 2000
IDLE_SECONDS = 2 * 3600
#: How many events, messages, holds or tasks one user may have on one server.
MAX_ITEMS = 50

RATE_WINDOW_SECONDS = 10
CALLS_PER_WINDOW = 2000
#: Everyone without a token counts as one user.
GUEST_CALLS_PER_WINDOW = 100_000

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class User:
    token: str = field(repr=False)

    @property
    def name(self) -> str:
        """Safe to show: the suffix is left off."""
        return self.token.partition(".")[0][:40] or "guest"

    @property
    def key(self) -> str:
        return hashlib.sha256(self.token.encode(errors="replace")).hexdigest()


#: Set by the transport, for each HTTP request or once for a stdio process.
caller: ContextVar[User] = ContextVar("caller")


class PerUser(Generic[T]):
    """One `T` for each user, made on first use and forgotten when idle."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values: TTLCache[str, T] = TTLCache(MAX_USERS, IDLE_SECONDS)

    def get(self) -> T:
        key = caller.get().key
        value = self._values.get(key)
        if value is None:
            value = self._make()
        self._values[key] = value  # Storing it again restarts its clock.
        return value


class PerUserBus:
    """Delivers a change only to the streams of the user who caused it."""

    def __init__(self) -> None:
        self._bus = InMemorySubscriptionBus()

    async def publish(self, event: ServerEvent) -> None:
        await self._bus.publish(event)

    def subscribe(self, listener: Callable[[ServerEvent], None]) -> Callable[[], None]:
        subscriber = caller.get()

        def deliver(event: ServerEvent) -> None:
            # Listeners run in the publisher's context.
            if caller.get() == subscriber:
                listener(event)

        return self._bus.subscribe(deliver)


class RateLimit:
    """Counts each user's calls in fixed windows."""

    def __init__(self) -> None:
        self._calls: Counter[str] = Counter()
        self._ends = 0.0

    def allows(self, user: User) -> bool:
        if (now := time.monotonic()) >= self._ends:
            self._calls.clear()
            self._ends = now + RATE_WINDOW_SECONDS
        key = user.key
        self._calls[key] += 1
        return self._calls[key] <= (CALLS_PER_WINDOW if user.token else GUEST_CALLS_PER_WINDOW)
