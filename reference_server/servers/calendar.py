"""The traveller's diary. It shows a resource that changes, and how a client hears of it."""

import secrets
from datetime import date
from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import BaseModel, Field

from reference_server.kit.server import ADDS, READ_ONLY, ExampleServer
from reference_server.kit.users import MAX_ITEMS, PerUser

server = ExampleServer(
    "calendar",
    title="Calendar",
    instructions="The user's diary. Its events are made up.",
)


class Event(BaseModel):
    id: str
    title: str
    start: date
    end: date
    location: str = ""


class Events(BaseModel):
    events: list[Event]


def in_may(id: str, title: str, first: int, last: int, location: str) -> Event:
    start, end = date(2027, 5, first), date(2027, 5, last)
    return Event(id=id, title=title, start=start, end=end, location=location)


FIRST_EVENTS = [
    in_may("evt_dentist", "Dentist", 10, 10, "London"),
    in_may("evt_conf", "Protocol Days conference", 12, 14, "Lisbon"),
    in_may("evt_review", "Team review", 17, 17, "London"),
]
diary = PerUser(FIRST_EVENTS.copy)


@server.resource("calendar://events", title="All events", mime_type="application/json")
async def events() -> Events:
    """Every event in the diary. Subscribe to this URI to hear when it changes."""
    return Events(events=sorted(diary.get(), key=lambda event: event.start))


# The email server has a tool called `search` too. Telling them apart is the host's job.
@server.tool(title="Search the calendar", annotations=READ_ONLY)
async def search(
    query: Annotated[str, Field(description="Words to find; empty for all", examples=["Lisbon"])],
) -> Events:
    """Find events by their title or location."""
    wanted = query.strip().casefold()
    found = [e for e in (await events()).events if wanted in f"{e.title} {e.location}".casefold()]
    return Events(events=found)


@server.tool(title="Create an event", annotations=ADDS)
async def create_event(
    ctx: Context,
    title: Annotated[str, Field(min_length=1, max_length=200, examples=["Fly to Lisbon"])],
    start: Annotated[date, Field(description="The first day", examples=["2027-05-11"])],
    end: Annotated[date | None, Field(description="The last day, if not the first")] = None,
    location: Annotated[str, Field(max_length=200)] = "",
) -> Event:
    """Add an event to the diary."""
    if end and end < start:
        raise ToolError(f"The end ({end}) is before the start ({start}). Swap or correct them.")
    if len(diary.get()) >= MAX_ITEMS:
        raise ToolError(f"The diary is full at {MAX_ITEMS} events. Delete one first.")
    handle = f"evt_{secrets.token_hex(6)}"
    event = Event(id=handle, title=title, start=start, end=end or start, location=location)
    diary.get().append(event)
    await ctx.notify_resource_updated("calendar://events")
    return event


@server.tool(
    title="Delete an event",
    annotations=ToolAnnotations(destructive_hint=True, idempotent_hint=True, open_world_hint=False),
)
async def delete_event(ctx: Context, event_id: str) -> str:
    """Remove an event for good, by the id that search gives."""
    event = next((event for event in diary.get() if event.id == event_id), None)
    if event is None:
        raise ToolError("There is no event with that id. Call search to find the right one.")
    diary.get().remove(event)
    await ctx.notify_resource_updated("calendar://events")
    return f"Deleted “{event.title}”."


@server.prompt(title="Plan a trip")
async def plan_trip(city: Annotated[str, Field(description="Where to, such as Lisbon")]) -> str:
    """Plan travel around what the diary holds."""
    return f"Find my events in {city}, then find a flight that arrives the day before they start."
