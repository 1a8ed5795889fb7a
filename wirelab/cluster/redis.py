"""What is kept in Redis. It may all be lost at any moment, and nothing of a learner's is."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache

from django.conf import settings
from django.core.cache.backends.redis import RedisCache, RedisCacheClient
from redis import Redis, RedisError

from reference_server import catalog

TIMEOUT_SECONDS = 1
#: How often a process looks to see whether Redis has lost its data.
CHECK_SECONDS = 0.5


@cache
def client() -> Redis:
    return Redis.from_url(
        settings.REDIS_URL,
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS,
        max_connections=1000,
    )


class _CacheClient(RedisCacheClient):
    def get_client(self, key: object = None, *, write: bool = False) -> Redis:
        return client()


class Cache(RedisCache):
    """With one pool for the process. Under ASGI, Django would make one for each request."""

    @property
    def _cache(self) -> RedisCacheClient:
        return _CacheClient([settings.REDIS_URL])


class SharedChoices(catalog.Choices):
    """Written by the process that holds the bench, and read by the reference service.

    A write is over before the host sends anything, which is why it blocks.
    """

    def __init__(self) -> None:
        super().__init__()
        self._mark = f"wirelab:chooser:{secrets.token_hex(8)}"
        self._behind = False

    @staticmethod
    def _name(key: str) -> str:
        return f"wirelab:choice:{hashlib.sha256(key.encode(errors='replace')).hexdigest()}"

    def get(self, key: str) -> str:
        found = client().get(self._name(key))
        return found.decode() if isinstance(found, bytes) else ""

    def set(self, key: str, choice: str) -> None:
        super().set(key, choice)
        try:
            client().set(self._name(key), choice, ex=catalog.CHOICE_SECONDS)
        except RedisError:
            self._behind = True

    def _restore(self) -> None:
        """Write this process's choices again, if Redis has lost or missed any."""
        remembered = client().set(self._mark, 1, ex=60, get=True)
        self._behind |= not remembered
        if self._behind:
            with self.lock, client().pipeline() as batch:
                for key, choice in self.made.items():
                    batch.set(self._name(key), choice, ex=catalog.CHOICE_SECONDS)
                batch.execute()
                self._behind = False

    async def keep(self) -> None:
        while True:
            with suppress(RedisError):
                await asyncio.to_thread(self._restore)
            await asyncio.sleep(CHECK_SECONDS)


@asynccontextmanager
async def sharing_choices() -> AsyncIterator[None]:
    catalog.choices = shared = SharedChoices()
    keeper = asyncio.create_task(shared.keep())
    try:
        yield
    finally:
        keeper.cancel()
