"""Where a person's browser can reach a server's own pages."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar

#: Set by the transport. Gives the scheme, host and port, such as `http://127.0.0.1:8000`.
origin: ContextVar[Callable[[], Awaitable[str]]] = ContextVar("origin")


async def page_url(path: str) -> str:
    return await origin.get()() + path
