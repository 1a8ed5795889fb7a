"""A server's own pages: where a person's browser can reach them, and how they are sent."""

import html
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from pathlib import Path
from string import Template

from starlette.responses import HTMLResponse

POLICY = "default-src 'none'; style-src 'self'; frame-ancestors 'none'"

#: Set by the transport. Gives the scheme, host and port, such as `http://127.0.0.1:8000`.
origin: ContextVar[Callable[[], Awaitable[str]]] = ContextVar("origin")


async def page_url(path: str) -> str:
    return await origin.get()() + path


def render(template: Path, status: int, policy: str, **values: str) -> HTMLResponse:
    """The template with each `$name` filled in, as text."""
    escaped = {name: html.escape(value) for name, value in values.items()}
    page = Template(template.read_text(encoding="utf-8")).substitute(escaped)
    headers = {
        "Content-Security-Policy": policy,
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-store",
    }
    return HTMLResponse(page, status, headers)
