"""What this app adds to the ASGI process: its sockets, and what runs while the site does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from django.urls import path

from lessons import authoring, teaching
from lessons.course import library
from lessons.course.model import Course
from lessons.missions.consumer import MissionConsumer
from lessons.search import index
from lessons.search.query import Query

#: Seconds left to the first pages and the bundled servers.
PREPARE_AFTER = 3

sockets: list[Any] = [
    path("ws/course/", cast(Any, authoring.Edits.as_asgi())),
    path("missions/socket/<str:id>", cast(Any, MissionConsumer.as_asgi())),
]


async def _prepare(course: Course) -> None:
    """Search, missions and exam results read every lesson, which nobody should wait for."""
    await asyncio.sleep(PREPARE_AFTER)
    for lesson in course.files:
        await asyncio.to_thread(getattr, lesson, "body")
    await asyncio.to_thread(index.shared().search, library.current(), Query.of(""))
    await asyncio.to_thread(teaching.indexed, library.current())


@asynccontextmanager
async def running() -> AsyncIterator[None]:
    # Not in a thread: nothing is served yet, and the bundled servers would load at its expense.
    course = library.current()
    tasks = [asyncio.create_task(work) for work in (authoring.watch(), _prepare(course))]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
