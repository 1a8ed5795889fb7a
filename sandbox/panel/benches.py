"""The benches that are in memory: those on a screen now, or a moment ago."""

import asyncio
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.dispatch import receiver

from learners.accounts import departing
from learners.identity import Visitor
from learners.models import Learner
from sandbox import quota
from sandbox.host.host import Refused
from sandbox.models import StoredTrace
from sandbox.panel.bench import Bench
from sandbox.panel.storage import in_database, saver
from sandbox.spool import SpooledTrace

#: How long a bench, with its open requests and child processes, waits for its page to come back.
GRACE_SECONDS = 60
MAX_PER_LEARNER = 20
MAX_BENCHES = 3000
HANG_UP_POLLS = 50

Build = Callable[..., Bench]


def _stored(visitor: Visitor, key: str) -> tuple[SpooledTrace, Any]:
    stored = StoredTrace.objects.of(visitor).filter(key=key).first()
    if stored and stored.imported:
        raise Refused("An uploaded trace can be read, but not added to.")
    return (SpooledTrace(stored.read()), stored.setup) if stored else (SpooledTrace(), {})


class Benches:
    def __init__(self) -> None:
        self._open: dict[Visitor, dict[str, Bench]] = {}
        self._timers: dict[Bench, asyncio.TimerHandle] = {}
        self._closing: dict[tuple[Visitor, str], asyncio.Task[None]] = {}

    def find(self, visitor: Visitor, key: str) -> Bench | None:
        return self._open.get(visitor, {}).get(key)

    def of(self, visitor: Visitor) -> list[Bench]:
        return list(self._open.get(visitor, {}).values())

    async def attach(
        self, visitor: Visitor, key: str, base_url: str, watcher: Callable[[], None], build: Build
    ) -> Bench:
        """The learner's bench of this name: the live one, or else one made from what is stored."""
        # Asked each time: since the bench was made they may have become the owner, or made room.
        owner, no_room = await in_database(
            lambda: (Learner.objects.is_owner(visitor), quota.refusal(visitor)), in_order=False
        )
        if not (bench := self.find(visitor, key)):
            self._make_room(visitor)
            if closing := self._closing.get((visitor, key)):
                await asyncio.shield(closing)
            if unsaved := saver.unsaved.get((visitor, key)):
                trace, setup = SpooledTrace(unsaved.trace), unsaved.setup
            else:
                trace, setup = await in_database(lambda: _stored(visitor, key), in_order=False)
            # Another tab may have opened it meanwhile.
            if not (bench := self.find(visitor, key)):
                bench = build(visitor, key, trace, setup, base_url=base_url, owner=owner)
                self._open.setdefault(visitor, {})[key] = bench
        if timer := self._timers.pop(bench, None):
            timer.cancel()
        bench.owner, bench.no_room = owner, no_room
        bench.watchers.add(watcher)
        return bench

    def _make_room(self, visitor: Visitor) -> None:
        own = self.of(visitor)
        if len(own) >= MAX_PER_LEARNER:
            idle = next((bench for bench in own if not bench.watchers), None)
            if idle is None:
                raise Refused(f"You have {MAX_PER_LEARNER} sandboxes open; close one and reload.")
            self.close(idle)
        if sum(map(len, self._open.values())) >= MAX_BENCHES:
            raise Refused("Too many sandboxes are open on this site; reload in a minute.")

    def detach(self, bench: Bench, watcher: Callable[[], None]) -> None:
        bench.watchers.discard(watcher)
        if not bench.watchers and self.find(bench.visitor, bench.key) is bench:
            loop = asyncio.get_running_loop()
            self._timers[bench] = loop.call_later(GRACE_SECONDS, self.close, bench)

    def close(self, bench: Bench) -> asyncio.Task[None]:
        if timer := self._timers.pop(bench, None):
            timer.cancel()
        own = self._open[bench.visitor]
        del own[bench.key]
        if not own:
            del self._open[bench.visitor]

        async def finish() -> None:
            try:
                await bench.aclose()
                await saver.flush()
            finally:
                del self._closing[bench.visitor, bench.key]

        task = self._closing[bench.visitor, bench.key] = asyncio.create_task(finish())
        return task

    async def discard(self, visitor: Visitor, key: str) -> None:
        """Close a bench now, if it is open."""
        if bench := self.find(visitor, key):
            await self.close(bench)

    def learners(self) -> set[Visitor]:
        """Those who have a bench here, or entries that are still to be saved."""
        return {*self._open, *(visitor for visitor, _ in (*self._closing, *saver.unsaved))}

    def evict(self, visitor: Visitor) -> None:
        for bench in self.of(visitor):
            self.close(bench)

    async def close_own(self, visitor: Visitor) -> None:
        self.evict(visitor)
        await asyncio.gather(*(task for key, task in self._closing.items() if key[0] == visitor))

    async def close_all(self) -> None:
        for bench in [bench for own in self._open.values() for bench in own.values()]:
            self.close(bench)
        await asyncio.gather(*self._closing.values())


benches = Benches()


@receiver(departing)
async def _clear_away(visitor: Visitor, **details: object) -> None:
    """A live bench would write its trace back under the old identity."""
    # Through Redis, the hang-up that tells their pages why takes a moment to come round.
    for _ in range(HANG_UP_POLLS if settings.REDIS_URL else 0):
        if any(bench.watchers for bench in benches.of(visitor)):
            await asyncio.sleep(0.02)
    await benches.close_own(visitor)
