"""Carries `broken`'s spoilt answers over each transport."""

import json
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from mcp.server.caching import CacheHint
from mcp_types import INVALID_REQUEST
from starlette.datastructures import QueryParams
from starlette.responses import Response, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reference_server import catalog
from reference_server.catalog import Fault
from reference_server.kit import messages
from reference_server.kit.bodies import read_body, replay
from reference_server.kit.messages import Json, Refusal
from reference_server.kit.server import ExampleServer
from reference_server.kit.streamable import streamable_http
from reference_server.kit.users import caller

#: A cached list would hide the next fault.
NEVER_CACHE = CacheHint(ttl_ms=0, scope="private")

#: From a fault's name, a request and its good response: what to send instead.
Spoil = Callable[[str, Json, Json], AsyncIterator[str]]
#: The same, with the fault chosen.
Tamper = Callable[[Json, Json], AsyncIterator[str]]


class Death(Exception):
    """The server dies here."""


def over_stdio(spoil: Spoil) -> Tamper | None:
    name = os.environ.get(catalog.FAULT_VARIABLE)
    if not name:
        return None
    fault = catalog.find_fault(name, "stdio")

    async def tamper(request: Json, response: Json) -> AsyncIterator[str]:
        if request["method"] != fault.method or "result" not in response:
            yield messages.dumps(response)
            return
        try:
            async for line in spoil(fault.name, request, response):
                yield line
        except Death:
            os.write(2, b"broken: fatal error in the weather station.\n")
            os._exit(1)

    return tamper


def _chosen(scope: Scope) -> Fault | None:
    name = QueryParams(scope["query_string"]).get("fault")
    try:
        return (
            catalog.find_fault(name, "http") if name else catalog.chosen_fault(caller.get().token)
        )
    except catalog.ChoiceError as error:
        raise Refusal(INVALID_REQUEST, str(error)) from None


async def _events(texts: AsyncIterator[str]) -> AsyncIterator[str]:
    try:
        async for text in texts:
            yield f"event: message\ndata: {text}\n\n"
    except Death:
        # Only this response ends. The process is the site's.
        yield 'event: message\ndata: {"jsonrpc":"2.0","result":{"cont'


async def _response(fault: Fault, texts: AsyncIterator[str]) -> Response | None:
    if fault.name in ("dies", "floods"):
        return StreamingResponse(_events(texts), media_type="text/event-stream")
    kind = "text/html" if fault.name == "wrong-content-type" else "application/json"
    body = "".join([text async for text in texts])
    return Response(body, media_type=kind) if body else None


@asynccontextmanager
async def over_http(server: ExampleServer, spoil: Spoil) -> AsyncIterator[ASGIApp]:
    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        fault = _chosen(scope)
        if fault is None or scope["method"] != "POST":
            return await sound(scope, receive, send)
        body = await read_body(receive)
        request = messages.read(body)
        if request.get("method") != fault.method or "id" not in request:
            return await sound(scope, replay(body, receive), send)

        events: list[Message] = []

        async def hold(event: Message) -> None:
            events.append(event)

        await sound(scope, replay(body, receive), hold)
        good = json.loads(events[-1]["body"]) if events[0]["status"] == 200 else {}
        if "result" not in good:
            for event in events:
                await send(event)
        elif response := await _response(fault, spoil(fault.name, request, good)):
            await response(scope, receive, send)
        else:
            await receive()  # Nothing to send, so wait for the client to give up.
        return None

    async with streamable_http(server, "modern") as sound:
        yield app
