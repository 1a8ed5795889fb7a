"""Pagination. The SDK sends every list whole and ignores cursors."""

from base64 import urlsafe_b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mcp import MCPError
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp_types import INVALID_PARAMS

DEFAULT_SIZE = 100

_LISTS = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}


def cursor_at(key: str, start: int) -> str:
    return urlsafe_b64encode(f"{key}:{start}".encode()).decode().rstrip("=")


@dataclass(frozen=True)
class Pages:
    """Middleware that cuts each list into pages, and refuses a cursor that it never gave out."""

    #: By method. Other lists have `DEFAULT_SIZE` items a page.
    sizes: Mapping[str, int]

    async def __call__(self, ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        result = await call_next(ctx)
        key = _LISTS.get(ctx.method)
        if key is None or not isinstance(result, dict):
            return result
        items, size = result[key], self.sizes.get(ctx.method, DEFAULT_SIZE)
        starts = {cursor_at(key, start): start for start in range(size, len(items), size)}
        cursor = (ctx.params or {}).get("cursor")
        if cursor is not None and cursor not in starts:
            raise MCPError(
                INVALID_PARAMS, "Invalid cursor. Send nextCursor unchanged, or none for page one."
            )
        start = 0 if cursor is None else starts[cursor]
        end = start + size
        page = {**result, key: items[start:end]}
        if end < len(items):
            page["nextCursor"] = cursor_at(key, end)
        return page
