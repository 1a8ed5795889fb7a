"""Drawing somebody else's client: the receiving end of `sandbox.tap`."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from cachetools import LRUCache

from reference_server import catalog
from sandbox import tap
from sandbox.wire import codec
from sandbox.wire.trace import Trace

#: The others send their clients on to addresses of their own, which a tap would not see.
WATCHABLE = [name for name in catalog.BUNDLED if name not in ("legacy-sse", "vault", "mystery")]


class Watch:
    def __init__(self, server: str, key: str) -> None:
        self.server, self.key = server, key
        self.path = f"{tap.PREFIX}{key}/mcp"
        self.requests = 0
        self.task: asyncio.Task[None]

    @classmethod
    async def begin(cls, server: str, user: str, trace: Trace, full: Callable[[], bool]) -> "Watch":
        watch = cls(server, await tap.open_address(server, user))
        channel = await tap.layer().new_channel()
        await tap.layer().group_add(tap.group_of(watch.key), channel)
        watch.task = asyncio.create_task(watch._record(channel, trace, full))
        return watch

    async def _record(self, channel: str, trace: Trace, full: Callable[[], bool]) -> None:
        # A lane of its own, so that the linter doesn't take the two clients for one.
        lane = f"{self.server} (watched)"
        exchanges: LRUCache[str, int] = LRUCache(1000)
        try:
            async with asyncio.timeout(tap.LIFETIME_SECONDS):
                while not full():
                    news = await tap.layer().receive(channel)
                    opener = exchanges.get(news["exchange"], 0)
                    self.requests += not opener
                    entry = replace(codec.decode(news["record"]), server=lane, exchange=opener)
                    exchanges[news["exchange"]] = trace.add(entry).exchange
        except TimeoutError:
            pass
        finally:
            await tap.close_address(self.key)
            await tap.layer().group_discard(tap.group_of(self.key), channel)

    async def end(self) -> None:
        await asyncio.sleep(0)  # A task that is cancelled before it starts never cleans up.
        self.task.cancel()
        await asyncio.wait([self.task])
