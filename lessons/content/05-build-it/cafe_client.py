"""A FastMCP client. It starts cafe_server.py, which must be in the same folder."""

# region client
import asyncio
from pathlib import Path

from fastmcp import Client
from fastmcp.exceptions import ToolError


async def main() -> None:
    async with Client(Path(__file__).with_name("cafe_server.py"), timeout=30) as client:
        print("Tools:", [tool.name for tool in await client.list_tools()])

        found = await client.call_tool("find_cafes", {"district": "Estrela"})
        print("On the wire:", found.structured_content)
        print("Unwrapped:", found.data)

        try:
            await client.call_tool("find_cafes", {"district": "Belém"})
        except ToolError as error:
            print("Failed:", error)


if __name__ == "__main__":
    asyncio.run(main())
# endregion
