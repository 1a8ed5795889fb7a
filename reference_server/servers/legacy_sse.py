"""A server from 2024, on the deprecated HTTP+SSE transport.

The client opens a stream with GET. Its first event names a second address to POST messages to.
Each POST gets only `202 Accepted`, and the answer arrives on the stream.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from mcp.server.runner import serve_loop
from mcp.server.sse import SseServerTransport
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from reference_server.kit import messages
from reference_server.kit.asgi import owned
from reference_server.kit.bodies import read_body, replay
from reference_server.kit.server import READ_ONLY, ExampleServer
from reference_server.kit.streamable import MAX_SESSIONS
from reference_server.servers import demo

MESSAGES_PATH = "/servers/legacy-sse/messages"

server = ExampleServer(
    "legacy-sse",
    title="Legacy SSE",
    instructions="Speaks only revision 2024-11-05. Its data is made up.",
)
# That revision has no structured output.
server.add_tool(demo.get_weather, annotations=READ_ONLY, structured_output=False)
server.add_tool(demo.greet, annotations=READ_ONLY)


@asynccontextmanager
async def http_app(
    server: ExampleServer = server, messages_path: str = MESSAGES_PATH
) -> AsyncIterator[ASGIApp]:
    lowlevel = await server.ready()
    transport = SseServerTransport(messages_path)
    sessions = anyio.Semaphore(MAX_SESSIONS)

    async def stream(scope: Scope, receive: Receive, send: Send) -> None:
        async with sessions, transport.connect_sse(scope, receive, send) as (inbox, outbox):
            await serve_loop(lowlevel, inbox, outbox, lifespan_state=None)

    async def post(scope: Scope, receive: Receive, send: Send) -> None:
        message = messages.read(await read_body(receive))
        match message:
            case {"method": "initialize", "params": {"protocolVersion": str()} as params}:
                params["protocolVersion"] = "2024-11-05"  # Or the SDK would agree to a newer one.
        body = messages.dumps(message).encode()
        await transport.handle_post_message(scope, replay(body, receive), send)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        serve: ASGIApp
        if scope["path"] == messages_path:
            serve = post if scope["method"] == "POST" else transport.handle_post_message
        elif not scope["path"].endswith("/mcp"):
            serve = PlainTextResponse("Not Found", 404)
        elif scope["method"] != "GET":
            serve = PlainTextResponse("Method Not Allowed", 405, {"Allow": "GET"})
        elif sessions.value == 0:
            serve = PlainTextResponse("Too many streams are open. Try again later.", 503)
        else:
            serve = stream
        await serve(owned(scope), receive, send)

    yield app
