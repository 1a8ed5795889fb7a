"""Our host against servers that we did not write."""

import asyncio
import os
import shutil
import sys

import pytest

from sandbox.host.host import Request
from sandbox.host.servers import StdioServer, typed
from tests.sandbox.host.support import call, own_faults, text_of

pytestmark = pytest.mark.anyio

EVERYTHING = "@modelcontextprotocol/server-everything@2026.8.31"

FASTMCP = """
import socket, sys, uvicorn
from fastmcp import Context, FastMCP

server = FastMCP("other")

@server.tool
async def add(a: int, b: int, ctx: Context) -> int:
    await ctx.report_progress(1, 2)
    return a + b

if sys.argv[1:]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.http_app(), log_level="error")).run([listener])
else:
    server.run(show_banner=False)
"""


async def check_adding(host):
    assert (await host.request(Request("other", "tools/list"))).result["tools"][0]["name"] == "add"
    assert text_of(await host.request(call("other", "add", a=2, b=3))) == "5"
    assert any(message.method == "notifications/progress" for message in host.trace.messages())
    assert own_faults(host) == []


async def test_fastmcp_over_stdio(host):
    host.add(StdioServer("other", (sys.executable, "-c", FASTMCP)), "modern")
    await check_adding(host)


async def test_fastmcp_over_http_in_both_eras(host):
    command = (sys.executable, "-c", FASTMCP, "http")
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        url = f"http://127.0.0.1:{int(await process.stdout.readline())}/mcp"
        for era, found in (("auto", "modern"), ("legacy", "legacy")):
            client = host.add(typed("other", url), era)
            await check_adding(host)
            assert client.detected == found
        await host.aclose()
    finally:
        process.kill()
        await process.wait()


@pytest.fixture(scope="module")
async def everything():
    """The path of its script, fetched with this process's own npm settings."""
    if not (npx := shutil.which("npx")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Node.js is not installed.")
    command = (npx, "--yes", f"--package={EVERYTHING}", "node", "-p", "process.env.PATH")
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    path, _ = await process.communicate()
    return shutil.which("mcp-server-everything", path=path.decode().strip())


async def check_everything(host):
    await host.request(Request("other", "tools/list"))
    assert text_of(await host.request(call("other", "echo", message="crème"))) == "Echo: crème"
    host.user.answers = [{"action": "accept", "content": {"name": "Ada"}}]
    asked = await host.request(call("other", "trigger-elicitation-request"))
    assert "Ada" in asked.response.text
    assert own_faults(host) == []


async def test_everything_over_stdio(host, everything):
    client = host.add(StdioServer("other", (everything, "stdio")))
    await check_everything(host)
    assert client.detected == "legacy"


#: It takes only a port, and would listen on every interface.
LOOPBACK_ONLY = """
import net from "node:net";
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, done) {
  this.on("listening", () => console.log("PORT", this.address().port));
  return listen.call(this, 0, "127.0.0.1", done);
};
"""


@pytest.mark.parametrize(
    ("mode", "path", "era"), [("streamableHttp", "mcp", "legacy"), ("sse", "sse", "sse")]
)
async def test_everything_over_http(host, everything, tmp_path, mode, path, era):
    preload = tmp_path / "loopback.mjs"
    preload.write_text(LOOPBACK_ONLY)
    env = {"PATH": os.environ["PATH"], "NODE_OPTIONS": f"--import={preload.as_uri()}"}
    process = await asyncio.create_subprocess_exec(
        everything, mode, env=env, stdout=asyncio.subprocess.PIPE
    )
    try:
        port = await anext(
            int(line[5:]) async for line in process.stdout if line.startswith(b"PORT")
        )
        client = host.add(typed("other", f"http://127.0.0.1:{port}/{path}"))
        await check_everything(host)
        assert client.detected == era
        await host.aclose()
    finally:
        process.kill()
        await process.wait()
