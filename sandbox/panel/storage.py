"""Saving live traces. Entries are written in batches, a moment after they are drawn."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from django.conf import settings
from django.db import DatabaseError, OperationalError, connection, transaction

from learners.identity import Visitor
from learners.models import Learner
from sandbox.models import StoredTrace
from sandbox.wire import codec
from sandbox.wire.trace import Message, Trace

logger = logging.getLogger(__name__)

BATCH_SECONDS = 0.2
RETRY_SECONDS = 2

T = TypeVar("T")

# One thread keeps one connection open, and a read can never overtake the write before it.
_thread = ThreadPoolExecutor(1, "traces")
# For reads that may overtake, so that a sandbox opens while a write waits for a lock.
_bypass = ThreadPoolExecutor(1, "trace-reads")


async def in_database(job: Callable[[], T], *, in_order: bool = True) -> T:
    def run() -> T:
        try:
            return job()
        except DatabaseError:
            connection.close()  # The next job gets a new one.
            raise
        finally:
            if settings.DATABASE_URL:
                connection.close()  # Back to the pool, which sees to it if PostgreSQL restarts.

    return await asyncio.get_running_loop().run_in_executor(_thread if in_order else _bypass, run)


@dataclass(frozen=True)
class Snapshot:
    visitor: Visitor
    key: str
    trace: Trace
    setup: dict[str, Any]


def _continues(stored: StoredTrace, trace: Trace) -> bool:
    """False if another process carried the trace on while this one was cut off from the others."""
    if not (settings.REFERENCE_URL and stored.length):
        return True
    last = codec.decode(stored.entries.get(seq=stored.length).record)
    return last.seq <= len(trace) and trace[last.seq].at == last.at


@transaction.atomic
def _write(snapshots: list[Snapshot]) -> None:
    near = StoredTrace.objects.filter(
        learner_id__in=[each.visitor.id for each in snapshots],
        key__in=[each.key for each in snapshots],
    )
    known = {(each.learner_id, each.key): each for each in near.select_for_update().order_by("id")}
    additions = {}
    for snapshot in snapshots:
        if not (stored := known.get((snapshot.visitor.id, snapshot.key))):
            learner = Learner.objects.enrol(snapshot.visitor)
            stored = StoredTrace.objects.create(learner=learner, key=snapshot.key)
        if not _continues(stored, snapshot.trace):
            logger.warning("A trace has been carried on elsewhere, and is left as it is there.")
            continue
        stored.setup, stored.title = snapshot.setup, title_of(snapshot.trace)
        additions[stored] = snapshot.trace.entries[stored.length :]
    StoredTrace.objects.extend(additions)


def _write_each(snapshots: list[Snapshot]) -> None:
    """Together if it can, but one that can never be written must not hold up the rest."""
    try:
        _write(snapshots)
    except OperationalError:
        raise
    except Exception:
        if len(snapshots) == 1:
            logger.exception("A trace could not be saved.")
            return
        for snapshot in snapshots:
            _write_each([snapshot])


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
        #: The latest of each trace, until it is in the database.
        self.unsaved: dict[tuple[Visitor, str], Snapshot] = {}
        self._saving: asyncio.Task[None] | None = None

    def save_soon(self, snapshot: Snapshot) -> None:
        self.unsaved[snapshot.visitor, snapshot.key] = snapshot
        if not self._saving or self._saving.done():
            self._saving = asyncio.create_task(self._save_all())

    async def _save_all(self) -> None:
        while self.unsaved:
            await asyncio.sleep(BATCH_SECONDS)
            if not await self.flush():
                await asyncio.sleep(RETRY_SECONDS)

    async def flush(self) -> bool:
        """Whether all that was waiting is now in the database. If not, it is tried again."""
        batch = dict(self.unsaved)
        try:
            await in_database(lambda: _write_each(list(batch.values())) if batch else None)
        except OperationalError as error:
            logger.warning("Traces could not be saved (%s); trying again shortly.", error)
            return False
        for key, snapshot in batch.items():
            if self.unsaved.get(key) is snapshot:
                del self.unsaved[key]
        return True


saver = Saver()
