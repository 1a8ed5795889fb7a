"""`tools/call` through the site, beside a bare SDK server and a FastMCP one."""

import json
import sys

from tests.bench.tools import free_port, listening, rates
from tests.site import Site

PROGRAM = """
import sys, uvicorn
from {} as Server
server = Server("bare")
@server.tool({})
async def greet(name: str) -> str:
    return f"Hello, {{name}}!"
uvicorn.run(server.{}(), port=int(sys.argv[1]), log_level="critical", access_log=False)
"""
BARE = PROGRAM.format(
    "mcp.server import MCPServer", "structured_output=False", "streamable_http_app"
)
FASTMCP = PROGRAM.format("fastmcp import FastMCP", "output_schema=None", "http_app")


def call(port):
    meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
    params = {"name": "greet", "arguments": {"name": "Ada"}}
    params["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    request = (
        f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nContent-Type: application/json\r\n"
        "Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2026-07-28\r\n"
        f"Mcp-Method: tools/call\r\nMcp-Name: greet\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    )
    return port, [request.encode()], b"Hello, Ada!"


def measure(folder):
    bare, fast = free_port(), free_port()
    with (
        Site(folder / "data") as site,
        listening([sys.executable, "-c", BARE, str(bare)], bare),
        listening([sys.executable, "-c", FASTMCP, str(fast)], fast),
    ):
        found = rates({"site": call(site.port), "bare": call(bare), "FastMCP": call(fast)})
    ours = found["site"]
    yield (
        "`tools/call` through the site",
        f"{ours:,.0f} a second: {ours / found['bare']:.2f}× a bare SDK server, "
        f"{ours / found['FastMCP']:.1f}× FastMCP",
    )
