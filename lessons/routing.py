"""What this app adds to the ASGI process: its sockets, and what runs while the site does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

from django.urls import path

from lessons import authoring
from lessons.course import library
from lessons.missions.consumer import MissionConsumer

sockets: list[Any] = [
    path("ws/course/", cast(Any, authoring.Edits.as_asgi())),
    path("missions/socket/<str:id>", cast(Any, MissionConsumer.as_asgi())),
]


@asynccontextmanager
async def running() -> AsyncIterator[None]:
    await asyncio.to_thread(library.current)
    watcher = asyncio.create_task(authoring.watch())
    try:
        yield
    finally:
        watcher.cancel()
        with suppress(asyncio.CancelledError):
            await watcher
