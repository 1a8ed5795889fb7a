"""A sound server whose answers are spoilt on their way out, one fault at a time.

Choose the fault with `?fault=NAME` over HTTP, or WIRELAB_FAULT over stdio. With none, it behaves.
"""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from typing import Any

import anyio.lowlevel
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from starlette.types import ASGIApp

from reference_server.kit import sabotage
from reference_server.kit.messages import Json, dumps
from reference_server.kit.server import READ_ONLY, ExampleServer
from reference_server.servers import demo

FLOOD = 20_000
CURSOR = "cGFnZToy"


async def take_back(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """Accept the spoilt cursor and name that two faults give out, so that each is only one."""
    params = dict(ctx.params or {})
    if params.get("cursor") == CURSOR:
        del params["cursor"]
    if params.get("name") == "get weather":
        params["name"] = "get_weather"
    return await call_next(replace(ctx, params=params))


server = ExampleServer(
    "broken",
    title="Broken",
    instructions="Something may be wrong with this server. List its tools, then call one.",
    cache_hints=dict.fromkeys(("server/discover", "tools/list"), sabotage.NEVER_CACHE),
    middleware=[take_back],
)
server.add_tool(demo.get_weather, title="Get the weather", annotations=READ_ONLY)


async def spoil(fault: str, request: Json, response: Json) -> AsyncIterator[str]:
    """What to send in place of a good response: one line, or one SSE event, at a time."""
    result = response["result"]
    match fault:
        case "banner-on-stdout":
            yield "Weather server 1.0 is ready!"
        case "content-length-framing":
            yield f"Content-Length: {len(dumps(response).encode())}\r\n\r"
        case "no-result-type":
            del result["resultType"]
        case "no-cache-hints":
            del result["ttlMs"], result["cacheScope"]
        case "dangling-ref":
            result["tools"][0]["inputSchema"]["properties"]["location"] = {"$ref": "#/$defs/Place"}
        case "properties-as-array":
            result["tools"][0]["inputSchema"]["properties"] = [{"name": "location"}]
        case "space-in-tool-name":
            result["tools"][0]["name"] = "get weather"
        case "endless-cursor":
            result["nextCursor"] = CURSOR
            if "cursor" in request["params"]:
                result["tools"] = []
        case "output-schema-unmet" if "structuredContent" in result:
            result["structuredContent"]["temperature_c"] = "warm"
            result["content"][0]["text"] = dumps(result["structuredContent"])
        case "content-as-string":
            result["content"] = result["content"][0]["text"]
        case "retyped-id":
            sent = request["id"]
            number = int(sent) if str(sent).isdecimal() and len(str(sent)) < 20 else 0
            response["id"] = number if isinstance(sent, str) else str(sent)
        case "duplicate-key":
            first = dumps(not result["isError"])
            yield dumps(response).replace('"result":{', f'"result":{{"isError":{first},', 1)
            return
        case "undeclared-elicitation" if "inputResponses" not in request["params"]:
            schema = {"type": "object", "properties": {"celsius": {"type": "boolean"}}}
            params: Json = {"mode": "form", "message": "Use Celsius?", "requestedSchema": schema}
            asks = {"units": {"method": "elicitation/create", "params": params}}
            response["result"] = {"resultType": "input_required", "inputRequests": asks}
            response["result"]["_meta"] = result["_meta"]
        case "retired-error-code":
            del response["result"]
            response["error"] = {"code": -32002, "message": "Weather station not found"}
        case "hangs":
            return
        case "dies":
            raise sabotage.Death
        case "floods":
            token = request["params"]["_meta"].get("progressToken", "flood")
            for step in range(1, FLOOD + 1):
                params = {"progressToken": token, "progress": step}
                yield dumps(
                    {"jsonrpc": "2.0", "method": "notifications/progress", "params": params}
                )
                await anyio.lowlevel.checkpoint()
        case "nonsense":
            yield repr(response)
            return
    yield dumps(response)


def http_app() -> AbstractAsyncContextManager[ASGIApp]:
    return sabotage.over_http(server, spoil)


def stdio_tamper() -> sabotage.Tamper | None:
    return sabotage.over_stdio(spoil)
