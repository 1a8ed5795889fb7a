"""A first MCP server: a few tools, a few resources and two prompts."""

import zlib
from typing import Annotated, Any, Literal

import anyio
from mcp import MCPError
from mcp.server.caching import CacheHint
from mcp.server.mcpserver import Audio, Context, Image
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError
from mcp_types import (
    INVALID_PARAMS,
    Completion,
    CompletionArgument,
    EmbeddedResource,
    PromptReference,
    ResourceLink,
    ResourceTemplateReference,
    TextResourceContents,
)
from pydantic import BaseModel, Field

from reference_server.kit.media import bell_wav, sunset_png
from reference_server.kit.server import READ_ONLY, ExampleServer
from reference_server.kit.users import PerUser, caller

AN_HOUR = CacheHint(ttl_ms=3_600_000, scope="public")

server = ExampleServer(
    "demo",
    title="Demo",
    instructions="A server to learn on. Start with get_weather. All of its data is made up.",
    read_hints={"guide://": AN_HOUR, "image://": AN_HOUR},
)

# Tools. The function's signature becomes the input schema, and its docstring the description.


class Weather(BaseModel):
    location: str
    temperature_c: int
    conditions: str
    note: str


@server.tool(title="Get the weather", annotations=READ_ONLY)
async def get_weather(
    location: Annotated[str, Field(description="Any place name", examples=["Lisbon"])],
) -> Weather:
    """Get the current weather for a place. The data is made up."""
    if not location.strip():
        raise ToolError("The location is empty. Give the name of a place, such as Lisbon.")
    seed = zlib.crc32(location.strip().casefold().encode())
    return Weather(
        location=location,
        temperature_c=12 + seed % 17,
        conditions=["sunny", "cloudy", "breezy", "showery"][seed % 4],
        note="This data is made up.",
    )


@server.tool(title="Greet someone", annotations=READ_ONLY)
async def greet(name: Annotated[str, Field(description="Who to greet")]) -> str:
    """Say hello to someone."""
    return f"Hello, {name}!"


@server.tool(title="Ping", annotations=READ_ONLY)
async def ping() -> str:
    """Check that the server answers. This is a tool, not the older protocol's ping request."""
    return "pong"


class Count(BaseModel):
    state: Literal["never started", "running", "finished", "cancelled"] = "never started"
    reached: int = 0


last_count = PerUser(Count)


@server.tool(title="Count slowly", annotations=READ_ONLY)
async def count_slowly(
    ctx: Context,
    to: Annotated[int, Field(ge=1, le=100, description="The number to count to")] = 5,
    delay_ms: Annotated[int, Field(ge=0, le=2000, description="The pause before each")] = 500,
) -> str:
    """Count, and report progress on the way. The resource status://app shows how far it got."""
    count = last_count.get()
    count.state, count.reached = "running", 0
    try:
        for number in range(1, to + 1):
            await anyio.sleep(delay_ms / 1000)
            count.reached = number
            await ctx.report_progress(number, to, f"Counted to {number}")
    except anyio.get_cancelled_exc_class():
        count.state = "cancelled"
        raise
    count.state = "finished"
    return f"Counted to {to}."


@server.tool(title="Get a postcard", annotations=READ_ONLY, structured_output=False)
async def get_postcard() -> list[Any]:
    """Get a postcard from Lisbon, with one block of every content type."""
    guide = TextResourceContents(
        uri="guide://lisbon", mime_type="text/plain", text=GUIDES["lisbon"]
    )
    return [
        "Greetings from Lisbon! Here are the sunset and the bell of tram 28.",
        Image(data=sunset_png(), format="png"),
        Audio(data=bell_wav(), format="wav"),
        ResourceLink(uri="guide://porto", name="guide", title="Porto", mime_type="text/plain"),
        EmbeddedResource(resource=guide),
    ]


class Address(BaseModel):
    city: str
    postcode: str | None = None


class Customer(BaseModel):
    name: str
    address: Address | None = None


@server.tool(title="Echo an order", annotations=READ_ONLY)
async def echo(
    ctx: Context,
    dish: Annotated[str, Field(examples=["crème brûlée"])],
    size: Literal["small", "medium", "large"] = "medium",
    order_number: Annotated[int, Field(description="Try 12345678901234567891")] = 1,
    takeaway: bool = False,
    extras: Annotated[list[str], Field(max_length=20)] = [],  # noqa: B006 (pydantic copies it)
    note: str | None = None,
    customer: Customer | None = None,
) -> dict[str, Any]:
    """Send a café order straight back, exactly as it arrived. Good for trying out a schema."""
    return dict((ctx.request_context.params or {})["arguments"])


@server.tool(title="Who am I?", annotations=READ_ONLY)
async def whoami(ctx: Context) -> dict[str, Any]:
    """Show what this one request told the server: the user, the client and any trace context."""
    client, meta = ctx.session.client_params, dict(ctx.request_context.meta or {})
    return {
        "user": caller.get().name,  # From the token. The rest is only what the client claims.
        "protocol_version": ctx.protocol_version,
        "client_name": client.client_info.name if client else None,
        "trace_context": {
            key: meta[key] for key in ("traceparent", "tracestate", "baggage") if key in meta
        },
    }


# Resources: data that the application chooses to read.

GUIDES = {
    "lisbon": "Lisbon has seven hills. Ride tram 28 up them, and eat a pastel de nata at the top.",
    "london": "London is best seen from the top deck of a bus. Carry an umbrella.",
    "porto": "Porto is three hours from Lisbon by train. Cross the river for the view.",
}


@server.resource("status://app", title="Server status", mime_type="application/json")
async def status() -> dict[str, Any]:
    """Whether the server is up, and how your last count_slowly ended."""
    return {"status": "ok", "user": caller.get().name, "last_count": last_count.get()}


@server.resource("image://sunset", title="Sunset", mime_type="image/png")
async def sunset() -> bytes:
    """A picture. Bytes travel as a Base64 blob."""
    return sunset_png()


@server.resource("guide://{city}", title="City guide", mime_type="text/plain")
async def guide(city: str) -> str:
    """A very short guide to lisbon, london or porto."""
    if city not in GUIDES:
        raise ResourceNotFoundError(f"There is no guide to {city}. Try {', '.join(GUIDES)}.")
    return GUIDES[city]


# Prompts: templates that the user picks.


@server.prompt(title="Summarise a text")
async def summarize(
    text: Annotated[str, Field(description="The text to summarise")],
    style: Annotated[str, Field(description="Such as brief or bullet points")] = "brief",
) -> str:
    """Ask the model for a summary."""
    return f"Summarise this text. Style: {style}.\n\n{text}"


@server.prompt(name="café", title="Order a coffee")
async def order_coffee() -> str:
    """Ask how to order a coffee. This name is not ASCII, so a header carries it in Base64."""
    return "How do I order a coffee in Lisbon without sounding like a tourist?"


@server.completion()  # type: ignore[no-untyped-call, untyped-decorator]
async def complete(
    ref: PromptReference | ResourceTemplateReference, argument: CompletionArgument, context: object
) -> Completion:
    target = ref.name if isinstance(ref, PromptReference) else ref.uri
    if target not in ("summarize", "café", "guide://{city}"):
        raise MCPError(INVALID_PARAMS, f"Unknown prompt or resource template: {target}")
    choices = {"city": list(GUIDES), "style": ["brief", "bullet points", "detailed", "formal"]}
    typed = argument.value.casefold()
    values = [value for value in choices.get(argument.name, []) if value.startswith(typed)]
    return Completion(values=values, total=len(values), has_more=False)
