"""Rate limits. They are kept for each learner, because a class shares one IP address."""

import threading
from time import monotonic

from cachetools import TTLCache
from django.conf import settings
from django.core.cache import cache


class Throttle:
    """A token bucket for each key: a minute's allowance can go at once, and refills evenly.

    One with a `name` also counts across the site's processes, if it has Redis. That blocks, so
    code on the event loop gives none.
    """

    def __init__(self, per_minute: int, name: str = "") -> None:
        self.per_minute, self._name = per_minute, name
        self._buckets: TTLCache[str, tuple[float, float]] = TTLCache(maxsize=50_000, ttl=60)
        self._lock = threading.Lock()

    def allow(self, key: str) -> bool:
        with self._lock:
            now = monotonic()
            left, then = self._buckets.get(key, (self.per_minute, now))
            left = min(self.per_minute, left + (now - then) * self.per_minute / 60)
            allowed = left >= 1
            self._buckets[key] = (left - allowed, now)
        return allowed and (not (self._name and settings.REDIS_URL) or self._allow_anywhere(key))

    def _allow_anywhere(self, key: str) -> bool:
        from redis import RedisError

        count = f"throttle:{self._name}:{key}"
        try:
            return cache.add(count, 1, 60) or cache.incr(count) <= self.per_minute
        except (RedisError, ValueError):
            return True  # Redis is away, or the minute has just ended. The bucket still holds.
