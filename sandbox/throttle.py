"""Rate limits. They are kept for each learner, because a class shares one IP address."""

import threading
from time import monotonic

from cachetools import TTLCache


class Throttle:
    """A token bucket for each key: a minute's allowance can go at once, and refills evenly."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._buckets: TTLCache[str, tuple[float, float]] = TTLCache(maxsize=50_000, ttl=60)
        self._lock = threading.Lock()

    def allow(self, key: str) -> bool:
        with self._lock:
            now = monotonic()
            left, then = self._buckets.get(key, (self.per_minute, now))
            left = min(self.per_minute, left + (now - then) * self.per_minute / 60)
            allowed = left >= 1
            self._buckets[key] = (left - allowed, now)
            return allowed
