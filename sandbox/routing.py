"""What this app adds to the ASGI process: its sockets, and what runs while the site does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from django.urls import re_path

from sandbox.panel.benches import benches
from sandbox.panel.consumer import PanelConsumer

sockets: list[Any] = [
    re_path(r"^sandbox/socket/(?P<key>[0-9a-f]{16})$", cast(Any, PanelConsumer.as_asgi()))
]


@asynccontextmanager
async def running() -> AsyncIterator[None]:
    try:
        yield
    finally:
        await benches.close_all()
