"""A client that we did not write, in both eras and on every transport."""

import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp_types import CreateMessageResult, ElicitResult, ListRootsResult, Root, TextContent

from reference_server import catalog

pytestmark = pytest.mark.anyio

MODERN, LEGACY = "2026-07-28", "2025-11-25"
ERAS = [("auto", MODERN), ("legacy", LEGACY)]


@pytest.fixture(params=["http", "stdio"])
def address(request, base_url):
    def find(name):
        if request.param == "http":
            return base_url + catalog.BUNDLED[name].path
        return StdioServerParameters(command=sys.executable, args=["-m", "reference_server", name])

    return find


@pytest.mark.parametrize(("mode", "version"), ERAS)
async def test_email_works_in_both_eras(address, mode, version):
    async def sample(context, params):
        return CreateMessageResult(role="assistant", content=TextContent(text="Gladly!"), model="m")

    async def roots(context):
        return ListRootsResult(roots=[Root(uri="file:///trips")])

    callbacks = {"sampling_callback": sample, "list_roots_callback": roots}
    async with Client(address("email"), mode=mode, **callbacks) as client:
        assert client.protocol_version == version
        found = await client.call_tool("search", {"query": "tarts"})
        assert found.structured_content["messages"][0]["id"] == 6
        assert (
            "Gladly!" in (await client.call_tool("draft_reply", {"message_id": 6})).content[0].text
        )
        assert "file:///trips" in (await client.call_tool("list_export_folders")).content[0].text
        assert (await client.list_resources()).next_cursor


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    "name",
    [row.name for row in catalog.BUNDLED.values() if row.era == "dual" and row.name != "vault"],
)
async def test_every_open_dual_era_server_lists_its_tools(base_url, name, mode):
    async with Client(base_url + catalog.BUNDLED[name].path, mode=mode) as client:
        assert all(tool.description for tool in (await client.list_tools()).tools)
        with pytest.raises(MCPError, match="Unknown tool"):
            await client.call_tool("nope")


async def test_it_falls_back_for_the_legacy_server(address):
    async with Client(address("legacy")) as client:
        assert client.protocol_version == LEGACY
        assert LEGACY in (await client.call_tool("recall_handshake")).content[0].text


async def test_it_speaks_http_and_sse(base_url):
    transport = sse_client(base_url + catalog.BUNDLED["legacy-sse"].path)
    async with Client(transport, mode="legacy") as client:
        assert client.protocol_version == "2024-11-05"
        weather = await client.call_tool("get_weather", {"location": "Porto"})
        assert "Porto" in weather.content[0].text
        assert weather.structured_content is None


async def test_it_books_and_pays_for_a_flight(address, http):
    async def elicit(context, params):
        if params.mode == "url":
            await http.post(params.url, data={"user": "guest"})
            return ElicitResult(action="accept")
        return ElicitResult(action="accept", content={"name": "Alice Ng"})

    async with Client(address("flights"), elicitation_callback=elicit) as client:
        found = await client.call_tool("search_flights", {"destination": "Lisbon"})
        flight = {"flight_id": found.structured_content["flights"][0]["id"]}
        held = await client.call_tool("hold_flight", flight)
        handle = {"reservation_id": held.structured_content["reservation_id"]}
        await client.call_tool("book_flight", handle)
        assert (await client.call_tool("pay_booking", handle)).structured_content[
            "status"
        ] == "paid"
