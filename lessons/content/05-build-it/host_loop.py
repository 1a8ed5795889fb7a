"""A small MCP host: two servers, a model, and you to say yes or no.

It needs tram_server.py, cafe_server.py and scripted_model.py in the same folder.
"""

import asyncio
import json
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import TextContent, Tool
from pydantic import ValidationError
from scripted_model import Call, Turn, ask_model

SERVERS = {"trams": "tram_server.py", "cafes": "cafe_server.py"}
MAX_PAGES = 20
MAX_STEPS = 8

# region gather
# For each name that the model sees: a client, and the tool as listed.
Routes = dict[str, tuple[Client, Tool]]


async def list_tools(client: Client) -> list[Tool]:
    tools: list[Tool] = []
    cursor = None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if (cursor := page.next_cursor) is None:
            return tools
    raise RuntimeError(f"The list did not end within {MAX_PAGES} pages.")


async def gather(clients: dict[str, Client]) -> Routes:
    return {
        f"{label}__{tool.name}": (client, tool)
        for label, client in clients.items()
        for tool in await list_tools(client)
    }


def for_the_model(routes: Routes) -> list[Tool]:
    return [
        tool.model_copy(update={"name": name})  # Only the name changes.
        for name, (_, tool) in routes.items()
    ]


# endregion


# region call
def allowed(call: Call) -> bool:
    answer = input(f"Allow {call.name} {json.dumps(call.arguments)}? [y/N] ")
    return answer.strip().lower() in ("y", "yes")


async def carry_out(call: Call, routes: Routes) -> str:
    """Say what became of a call, in words for the model."""
    if call.name not in routes:
        return f"There is no tool called {call.name}."
    if not await asyncio.to_thread(allowed, call):
        return "The user refused this call."
    client, tool = routes[call.name]
    try:
        result = await client.call_tool(tool.name, call.arguments)
    except (MCPError, ValidationError, RuntimeError) as error:
        return f"The call got no usable result: {error}"
    blocks = [b for b in result.content if isinstance(b, TextContent)]
    text = "\n".join(block.text for block in blocks)
    return f"The tool failed: {text}" if result.is_error else text


# endregion


# region loop
async def answer(question: str, routes: Routes) -> str:
    tools = for_the_model(routes)
    conversation = [Turn("user", question)]
    for _ in range(MAX_STEPS):
        reply = await ask_model(conversation, tools)
        if reply.call is None:
            return reply.text
        outcome = await carry_out(reply.call, routes)
        print("  ->", " ".join(outcome.split()))
        conversation += [reply, Turn("tool", outcome)]
    return f"Stopped after {MAX_STEPS} steps, with no answer."


# endregion


async def main() -> None:
    async with AsyncExitStack() as stack:
        # region connect
        clients = {}
        for label, file in SERVERS.items():
            script = str(Path(__file__).with_name(file))
            command = StdioServerParameters(command=sys.executable, args=[script])
            client = Client(command, read_timeout_seconds=30)
            clients[label] = await stack.enter_async_context(client)
        # endregion
        question = "When is the first 28 after nine, and where can I get coffee in Estrela?"
        print("You:", question)
        print("Scripted model:", await answer(question, await gather(clients)))


if __name__ == "__main__":
    asyncio.run(main())
