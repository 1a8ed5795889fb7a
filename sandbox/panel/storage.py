"""Saving live traces. Entries are written in batches, a moment after they are drawn."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from django.conf import settings
from django.db import DatabaseError, connection, transaction

from learners.identity import Visitor
from learners.models import Learner
from sandbox.models import StoredTrace
from sandbox.wire import codec
from sandbox.wire.trace import Message, Trace

logger = logging.getLogger(__name__)

BATCH_SECONDS = 0.05
RETRY_SECONDS = 2

T = TypeVar("T")

# One thread keeps one connection open, and a read can never overtake the write before it.
_thread = ThreadPoolExecutor(1, "traces")


async def in_database(job: Callable[[], T]) -> T:
    def run() -> T:
        try:
            return job()
        except DatabaseError:
            connection.close()  # The next job gets a new one.
            raise

    return await asyncio.get_running_loop().run_in_executor(_thread, run)


@dataclass(frozen=True)
class Snapshot:
    visitor: Visitor
    key: str
    trace: Trace
    setup: dict[str, Any]


def _continues(stored: StoredTrace, trace: Trace) -> bool:
    """False if another process carried the trace on while this one was cut off from the others."""
    if not (settings.DATABASE_URL and stored.length):
        return True
    last = stored.entries.get(seq=stored.length).record
    return stored.length <= len(trace) and codec.encode(trace[stored.length]) == last


def _write(snapshots: list[Snapshot]) -> None:
    with transaction.atomic():
        for snapshot in snapshots:
            own = StoredTrace.objects.of(snapshot.visitor).select_for_update()
            stored = own.filter(key=snapshot.key).first()
            if stored and not _continues(stored, snapshot.trace):
                logger.warning("A trace has been carried on elsewhere, and is left as it is there.")
                continue
            if stored is None:
                learner = Learner.objects.enrol(snapshot.visitor)
                stored = StoredTrace.objects.create(learner=learner, key=snapshot.key)
            stored.setup = snapshot.setup
            stored.title = title_of(snapshot.trace)
            stored.append(snapshot.trace.entries[stored.length :])


def title_of(trace: Trace) -> str:
    """The latest request, by which a learner may recognise the trace."""
    for entry in reversed(trace.entries):
        if isinstance(entry, Message) and entry.outbound and entry.method:
            name = entry.params.get("name")
            words = [entry.server, "·", entry.method, name if isinstance(name, str) else ""]
            return "".join(filter(str.isprintable, " ".join(words).strip()[:200]))
    return ""


class Saver:
    def __init__(self) -> None:
        self._waiting: dict[tuple[Visitor, str], Snapshot] = {}
        self._timer: asyncio.Task[None] | None = None

    def learners(self) -> set[Visitor]:
        return {visitor for visitor, _ in self._waiting}

    def save_soon(self, snapshot: Snapshot, delay: float = BATCH_SECONDS) -> None:
        self._waiting[snapshot.visitor, snapshot.key] = snapshot
        self._timer = self._timer or asyncio.create_task(self._flush_after(delay))

    async def _flush_after(self, delay: float) -> None:
        await asyncio.sleep(delay)
        self._timer = None
        await self.flush()

    async def flush(self) -> None:
        """Returns once all that was waiting is in the database, or is waiting to be tried again."""
        batch, self._waiting = list(self._waiting.values()), {}
        try:
            await in_database(lambda: _write(batch) if batch else None)
        except DatabaseError as error:
            logger.warning("Traces could not be saved (%s); trying again shortly.", error)
            for snapshot in batch:
                newer = self._waiting.get((snapshot.visitor, snapshot.key), snapshot)
                self.save_soon(newer, RETRY_SECONDS)


saver = Saver()
