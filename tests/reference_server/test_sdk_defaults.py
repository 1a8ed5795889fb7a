"""The SDK's defaults that the kit changes. If one of these fails, the kit can stop changing it."""

import sys

import anyio
import httpx
import pytest
from mcp.server._otel import OpenTelemetryMiddleware
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from reference_server.servers import demo
from tests.reference_server.wire import ACCEPT, INITIALIZE, Caller, Child, request, text

pytestmark = pytest.mark.anyio

server = MCPServer("plain", log_level=None)


@server.tool()
async def repeat(word: str, times: int = 1) -> str:
    """Say it again.

    And again.
    """
    if times < 0:
        raise ToolError("Too few.")
    return word * times


@pytest.fixture(scope="module")
async def plain():
    manager = StreamableHTTPSessionManager(server._lowlevel_server)
    transport = httpx.ASGITransport(manager.handle_request)
    async with manager.run(), httpx.AsyncClient(transport=transport, base_url="http://in") as http:
        yield Caller(http, "demo")


async def test_an_unknown_tool_is_a_tool_error(plain):
    assert (await plain.call("absent"))["isError"]


async def test_arguments_are_coerced_and_text_is_wrapped(plain):
    result = await plain.call("repeat", {"word": "a", "times": "3"})
    assert result["structuredContent"] == {"result": "aaa"}


async def test_a_tools_own_words_get_a_prefix(plain):
    result = await plain.call("repeat", {"word": "a", "times": -1})
    assert text(result) == "Error executing tool repeat: Too few."


async def test_a_list_is_whole_private_and_stale_with_its_docstrings_indented(plain):
    result = await plain.result("tools/list", cursor="never issued")
    assert (result["ttlMs"], result["cacheScope"]) == (0, "private")
    assert "\n" in result["tools"][0]["description"]


async def test_unused_features_and_both_eras_are_offered(plain):
    assert {"prompts", "resources"} <= (await plain.result("server/discover"))[
        "capabilities"
    ].keys()
    response = await plain.http.post(plain.path, json=INITIALIZE, headers=ACCEPT)
    assert "mcp-session-id" in response.headers


async def test_malformed_params_are_not_named(plain):
    reply = await plain.send("tools/call", name="repeat", arguments=[])
    assert reply["error"]["message"] == "Invalid request parameters"


async def test_an_unreadable_request_gets_a_null_id(plain):
    headers = plain.headers(request("tools/list")) | {"Content-Type": "application/json"}
    assert (await plain.http.post(plain.path, content=b"{", headers=headers)).json()["id"] is None


@pytest.mark.parametrize("version", [None, "2025-11-25"])
async def test_the_version_header_alone_picks_the_era(plain, version):
    response = await plain.post(request("tools/list"), {"MCP-Protocol-Version": version})
    assert "Missing session ID" in response.text


async def test_a_routing_header_may_be_latin_1(plain):
    message = request("tools/call", name="café")
    response = await plain.post(message, {"Mcp-Name": "café".encode("latin-1")})
    assert response.status_code == 200


async def test_json_is_escaped(plain):
    response = await plain.post(request("tools/call", name="repeat", arguments={"word": "è"}))
    assert rb"\u00e8" in response.content


def test_spans_are_made_though_nothing_collects_them():
    assert any(isinstance(one, OpenTelemetryMiddleware) for one in server.middleware)
    assert not any(isinstance(one, OpenTelemetryMiddleware) for one in demo.server.middleware)


async def test_stdio_passes_over_junk_and_lets_a_bare_request_pick_the_era():
    source = "from mcp.server.mcpserver import MCPServer; MCPServer(log_level=None).run()"
    async with await anyio.open_process([sys.executable, "-c", source]) as process:
        child = Child(process)
        await child.write(b"{oops")
        assert (await child.ask({"jsonrpc": "2.0", "id": "a", "method": "tools/list"}))["id"] == "a"
        assert "handshake" in (await child.ask(request("tools/list")))["error"]["message"]
