"""The official client's OAuth, against the official SDK's own routes, raises no alarm."""

import asyncio
import json
import socket

import httpx
import pytest
import uvicorn
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.mcpserver import MCPServer

from sandbox.wire import oauth
from sandbox.wire.lint import lint
from sandbox.wire.lint.rules import oauth_flow, oauth_metadata, tokens
from sandbox.wire.logs import read_log

pytestmark = pytest.mark.anyio


def captured(app, origin, entries):
    """Adds a HAR entry for each exchange, as a proxy would."""

    def pairs(headers):
        return [{"name": name.decode(), "value": value.decode()} for name, value in headers]

    async def capture(scope, receive, send):
        if scope["type"] != "http":
            return await app(scope, receive, send)
        url = f"{origin}{scope['path']}?{scope['query_string'].decode()}".rstrip("?")
        request = {"method": scope["method"], "url": url, "headers": pairs(scope["headers"])}
        request["postData"], response = {"text": ""}, {"content": {"text": ""}}
        entries.append({"request": request, "response": response})

        async def heard():
            event = await receive()
            request["postData"]["text"] += event.get("body", b"").decode()
            return event

        async def said(event):
            if "status" in event:
                response.update(status=event["status"], headers=pairs(event["headers"]))
            response["content"]["text"] += event.get("body", b"").decode()
            await send(event)

        return await app(scope, heard, said)

    return capture


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_only_the_missing_iss_is_remarked_on(mode):
    entries = []

    async def open_url(url):
        async with httpx.AsyncClient(trust_env=False, follow_redirects=True) as browser:
            await browser.get(url)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        settings = AuthSettings(
            issuer_url=origin,
            resource_server_url=f"{origin}/mcp",
            validate_token_resource=False,
            client_registration_options=ClientRegistrationOptions(enabled=True),
        )
        provider = InMemoryOAuthProvider(base_url=origin)
        mcp = MCPServer("official", auth_server_provider=provider, auth=settings, log_level=None)
        app = captured(mcp.streamable_http_app(), origin, entries)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        serving = asyncio.create_task(server.serve([listener]))
        try:
            auth = BrowserAuth("A test", open_url=open_url)
            async with Client(f"{origin}/mcp", auth=auth, mode=mode) as client:
                await client.list_tools()
                await auth.for_server(f"{origin}/mcp").refresh()
        finally:
            server.should_exit = True
            await serving

    trace = read_log(json.dumps({"log": {"entries": entries}}).encode())
    steps = {oauth.step_of(each) for each in trace.messages()}
    assert steps >= {oauth.REGISTRATION, oauth.AUTHORIZATION, oauth.TOKEN, oauth.REFRESH}
    rules = [rule for module in (tokens, oauth_metadata, oauth_flow) for rule in module.TOPIC.rules]
    found = [each for each in lint(trace) if each.rule in rules]
    assert [(each.rule.id, each.level) for each in found] == [("missing-iss", "should")]
