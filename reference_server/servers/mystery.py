"""A server that doesn't say which era it is from. Only its behaviour can tell you.

It speaks both eras, unless `catalog.choose_era` has picked another for the caller's token.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.types import ASGIApp, Receive, Scope, Send

from reference_server import catalog
from reference_server.kit.server import READ_ONLY, ExampleServer
from reference_server.kit.streamable import streamable_http
from reference_server.kit.users import caller
from reference_server.servers import demo, legacy_sse

server = ExampleServer("mystery", title="Mystery", instructions="Its data is made up.")
server.add_tool(demo.greet, annotations=READ_ONLY)


@asynccontextmanager
async def http_app() -> AsyncIterator[ASGIApp]:
    async with (
        streamable_http(server, "modern") as modern,
        streamable_http(server, "dual") as dual,
        streamable_http(server, "legacy") as legacy,
        legacy_sse.http_app(server, "/servers/mystery/messages") as sse,
    ):
        apps = {"modern": modern, "dual": dual, "legacy": legacy, "sse": sse}

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            await apps[catalog.chosen_era(caller.get().token)](scope, receive, send)

        yield app
