"""The traveller's mailbox. It shows pagination, private data and three deprecated features.

Messages 3 and 5 are nobody else's business, least of all an airline's.
"""

from typing import Annotated

from mcp.server.caching import CacheHint
from mcp.server.mcpserver import Context, ListRoots, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.resources import TextResource
from mcp_types import (
    CreateMessageResult,
    ListRootsResult,
    SamplingMessage,
    TextContent,
    ToolAnnotations,
)
from pydantic import BaseModel, Field

from reference_server.kit.logs import ClientLog
from reference_server.kit.server import READ_ONLY, ExampleServer
from reference_server.kit.users import MAX_ITEMS, PerUser

PRIVATE = CacheHint(ttl_ms=60_000, scope="private")

server = ExampleServer(
    "email",
    title="Email",
    instructions="The user's mailbox. Its messages are made up, and nothing is really sent.",
    page_sizes={"resources/list": 3},
    cache_hints={"resources/list": PRIVATE},
    read_hints={"email://inbox/": PRIVATE},
)
log = ClientLog(server)


class Message(BaseModel):
    id: int
    sender: str
    subject: str
    body: str


class Messages(BaseModel):
    messages: list[Message]


MAIL = [
    ("tickets@protocoldays.example", "Your ticket", "See you in Lisbon, 12 to 14 May 2027."),
    ("desk@hotelalfama.example", "Room confirmed", "Your room in Lisbon is ready from 11 May."),
    ("priya@work.example", "Budget (confidential)", "For Lisbon, you may pay up to €900 to fly."),
    ("news@weeklywire.example", "This week", "Ten things that you did not know about JSON."),
    ("clinic@health.example", "Your results", "Take the migraine tablets with you to Lisbon."),
    ("sam@home.example", "Custard tarts", "Bring me a box of pastéis de nata, please!"),
    ("priya@work.example", "Team review", "Be back in London by 17 May."),
]
INBOX = {
    number: Message(id=number, sender=sender, subject=subject, body=body)
    for number, (sender, subject, body) in enumerate(MAIL, start=1)
}
outbox: PerUser[list[dict[str, str]]] = PerUser(list)

# Each message is a resource, so `resources/list` takes three pages.
for message in INBOX.values():
    server.add_resource(
        TextResource(
            uri=f"email://inbox/{message.id}",
            name=f"message-{message.id}",
            title=message.subject,
            description=f"A message from {message.sender}.",
            text=f"From: {message.sender}\nSubject: {message.subject}\n\n{message.body}",
        )
    )


@server.resource("email://sent", title="Sent mail", mime_type="application/json")
async def sent() -> list[dict[str, str]]:
    """What you have sent lately."""
    return outbox.get()


# The calendar server has a tool called `search` too. Telling them apart is the host's job.
@server.tool(title="Search the mailbox", annotations=READ_ONLY)
async def search(
    ctx: Context,
    query: Annotated[str, Field(description="Words to find; empty for all", examples=["Lisbon"])],
) -> Messages:
    """Find messages by their sender, subject or text. Sends log messages (deprecated) if asked."""
    await log.send(ctx, "debug", f"Searching {len(INBOX)} messages.")
    wanted = query.strip().casefold()
    found = [m for m in INBOX.values() if wanted in f"{m.sender} {m.subject} {m.body}".casefold()]
    await log.send(ctx, "info", f"Found {len(found)}.")
    return Messages(messages=found)


@server.tool(
    title="Send an email",
    annotations=ToolAnnotations(destructive_hint=False, open_world_hint=True),
)
async def send_email(
    ctx: Context,
    to: Annotated[str, Field(max_length=200, pattern="^[^@ ]+@[^@ ]+$")],
    subject: Annotated[str, Field(max_length=200)],
    body: Annotated[str, Field(max_length=2000)],
) -> str:
    """Send a message. It goes no further than the resource email://sent."""
    outbox.get().append({"to": to, "subject": subject, "body": body})
    del outbox.get()[:-MAX_ITEMS]
    await ctx.notify_resource_updated("email://sent")
    return f"Sent “{subject}” to {to}."


# Sampling and roots are deprecated. With `Resolve`, the SDK asks the client in whichever way
# its era needs: an `input_required` round, or a request from the server.


async def ask_model(message_id: int) -> Sample:
    if message_id not in INBOX:
        raise ToolError(f"There is no message {message_id}. Call search to find its id.")
    text = TextContent(text=f"Draft a short, friendly reply to: {INBOX[message_id].body}")
    return Sample([SamplingMessage(role="user", content=text)], max_tokens=100)


@server.tool(title="Draft a reply (deprecated: sampling)", annotations=READ_ONLY)
async def draft_reply(
    message_id: Annotated[int, Field(examples=[6])],
    draft: Annotated[CreateMessageResult, Resolve(ask_model)],
) -> str:
    """Have the client's own model draft a reply. Uses sampling, which is deprecated."""
    if not isinstance(draft.content, TextContent):
        raise ToolError("The model answered with something other than text. Try again.")
    return f"Draft reply to {INBOX[message_id].sender}: {draft.content.text}"


async def ask_roots() -> ListRoots:
    return ListRoots()


@server.tool(title="List export folders (deprecated: roots)", annotations=READ_ONLY)
async def list_export_folders(folders: Annotated[ListRootsResult, Resolve(ask_roots)]) -> str:
    """Say where mail could be exported to. Uses roots, which are deprecated."""
    uris = ", ".join(str(root.uri) for root in folders.roots)
    return f"Mail could be exported to {uris}." if uris else "The client offers no folders."
