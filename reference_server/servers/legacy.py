"""A server from before 2026: a client must open with `initialize`, and keep to its session.

The tools are written just as on a modern server. Only the transport around them differs.
"""

from mcp.server.mcpserver import Context

from reference_server.kit.server import READ_ONLY, ExampleServer
from reference_server.servers import demo

server = ExampleServer(
    "legacy",
    title="Legacy",
    instructions="Speaks revisions up to 2025-11-25. Its data is made up.",
)
server.add_tool(demo.get_weather, title="Get the weather", annotations=READ_ONLY)
server.add_tool(demo.greet, title="Greet someone", annotations=READ_ONLY)


@server.tool(title="Recall the handshake", annotations=READ_ONLY)
async def recall_handshake(ctx: Context) -> str:
    """Repeat what the session remembers from initialize. This request carried none of it."""
    handshake = ctx.session.client_params
    client = handshake.client_info.name if handshake else "nobody"
    return f"This session was opened by {client}, and speaks {ctx.protocol_version}."
