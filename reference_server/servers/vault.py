"""The traveller's private notes, behind OAuth. Reading needs one scope and writing another."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from mcp.server.caching import CacheHint
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import Field
from starlette.types import ASGIApp

from reference_server.authorization.app import protected
from reference_server.authorization.lab import READ, WRITE
from reference_server.kit.server import READ_ONLY, ExampleServer
from reference_server.kit.streamable import streamable_http
from reference_server.kit.users import MAX_ITEMS, PerUser, caller

server = ExampleServer(
    "vault",
    title="Vault",
    instructions="The user's private notes. They are made up.",
    # A public result could be served from a shared cache, to callers who have no token.
    cache_hints=dict.fromkeys(("server/discover", "tools/list"), CacheHint(ttl_ms=300_000)),
)

FIRST_NOTES = {"Passport": "X0000000, valid until 2031", "Hotel safe": "The code is 2718"}
notes = PerUser(FIRST_NOTES.copy)


@server.tool(title="Read your notes", annotations=READ_ONLY)
async def read_notes() -> str:
    """Read every note of the user whom the token names. Needs the scope notes:read."""
    lines = (f"- {title}: {text}" for title, text in notes.get().items())
    return "\n".join([f"Notes of {caller.get().name}:", *lines])


@server.tool(title="Save a note", annotations=ToolAnnotations(open_world_hint=False))
async def save_note(
    title: Annotated[str, Field(min_length=1, max_length=80, examples=["Locker"])],
    text: Annotated[str, Field(max_length=500, examples=["Number 14, at Oriente station"])],
) -> str:
    """Add a note, or replace the one with this title. Needs the scope notes:write."""
    if title not in notes.get() and len(notes.get()) >= MAX_ITEMS:
        raise ToolError(f"The vault is full at {MAX_ITEMS} notes. Replace one instead.")
    notes.get()[title] = text
    return f"Saved “{title}”."


@asynccontextmanager
async def http_app() -> AsyncIterator[ASGIApp]:
    """No request reaches the tools above until its token has been checked."""
    async with streamable_http(server, "dual") as endpoint:
        yield protected(endpoint, scope=READ, tool_scopes={"save_note": WRITE})
