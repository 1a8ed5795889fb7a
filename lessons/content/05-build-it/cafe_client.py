"""A FastMCP client. It starts cafe_server.py, which must be in the same folder."""

# region client
import asyncio
from pathlib import Path

from fastmcp import Client
from fastmcp.exceptions import ToolError

SERVER = Path(__file__).with_name("cafe_server.py")


async def main() -> None:
    async with Client(SERVER, timeout=30) as client:
        print("Tools:", [tool.name for tool in await client.list_tools()])

        got = await client.call_tool("find_cafes", {"district": "Estrela"})
        print("On the wire:", got.structured_content)
        print("Unwrapped:", got.data)

        try:
            await client.call_tool("find_cafes", {"district": "Belém"})
        except ToolError as error:
            print("Failed:", error)


if __name__ == "__main__":
    asyncio.run(main())
# endregion
