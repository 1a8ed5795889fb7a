"""A FastMCP client to point at the address that the sandbox's "Watch a client" gives."""

# region client
import asyncio

from fastmcp import Client

ADDRESS = "paste the address here"


async def main() -> None:
    async with Client(ADDRESS) as client:
        got = await client.call_tool("get_weather", {"location": "Lisbon"})
        print(got.data)


if __name__ == "__main__":
    asyncio.run(main())
# endregion
