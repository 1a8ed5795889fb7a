"""Deleting what has been abandoned. Visits are noted in memory, so that a page writes nothing."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from channels.db import database_sync_to_async
from django.db import DatabaseError
from django.utils import timezone

from learners.identity import Visitor
from learners.models import Device, Learner

logger = logging.getLogger(__name__)

EVERY_SECONDS = 60
#: Rows to a statement, so that nobody waits long for the database.
BATCH = 200

_visits: set[str] = set()


def note(visitor: Visitor) -> None:
    _visits.update((visitor.id, visitor.browser))


def record_visits() -> None:
    while batch := [_visits.pop() for _ in range(min(BATCH, len(_visits)))]:
        try:
            for model in (Learner, Device):
                if known := list(model.objects.filter(id__in=batch).values_list("id", flat=True)):
                    model.objects.filter(id__in=known).update(seen=timezone.now())
        except DatabaseError:
            _visits.update(batch)
            raise


def sweep() -> None:
    record_visits()
    Device.objects.abandoned().delete()
    for learner in Learner.objects.abandoned()[:BATCH]:
        learner.delete()


async def _do(chore: Callable[[], None]) -> None:
    try:
        await database_sync_to_async(chore, thread_sensitive=False)()
    except DatabaseError as error:
        logger.warning("Abandoned data could not be looked for (%s).", error)


async def _keep_sweeping() -> None:
    while True:
        await _do(sweep)
        await asyncio.sleep(EVERY_SECONDS)


@asynccontextmanager
async def running() -> AsyncIterator[None]:
    sweeper = asyncio.create_task(_keep_sweeping())
    try:
        yield
    finally:
        sweeper.cancel()
        with suppress(asyncio.CancelledError):
            await sweeper
        await _do(record_visits)
