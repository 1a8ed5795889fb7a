"""What this app adds to the ASGI process: its sockets, and what runs while the site does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

sockets: list[Any] = []


@asynccontextmanager
async def running() -> AsyncIterator[None]:
    yield
