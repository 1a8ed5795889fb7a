"""Drives our host through a client scenario of the official conformance suite.

The suite runs `python -m tests.conformance_client URL`. Whatever the scenario, this does what a
user could do in the panel: list what the server offers, then use all of it.
"""

import asyncio
import json
import os
import sys

import httpx

from sandbox.host.host import CAPABILITIES, Host, Request
from sandbox.host.oauth.guide import Choice, Identity
from sandbox.host.servers import typed
from sandbox.host.user import Unattended
from sandbox.wire.trace import Trace

SERVER = "suite"
CONTEXT = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
#: The suite expects this client id. Nothing fetches either address.
IDENTITY = Identity(
    "http://127.0.0.1/{issuer_hash}/callback", "https://conformance-test.local/client-metadata.json"
)
SAMPLES = {"string": "text", "integer": 2, "number": 3, "boolean": True}


def sample(schema):
    """A value for each required property of an object's schema."""
    properties = schema.get("properties", {})
    return {
        name: SAMPLES.get(properties.get(name, {}).get("type"), {})
        for name in schema.get("required", [])
    }


class Obliging(Unattended):
    async def answer(self, ask):
        if ask.method != "elicitation/create":
            return await super().answer(ask)
        return {"action": "accept", "content": sample(ask.params.get("requestedSchema", {}))}


class Owner:
    """Takes each step that the panel would offer, and opens the sign-in page as a browser would."""

    async def choose(self, progress):
        if progress.stage == "register" and "client_id" in CONTEXT:
            credentials = {key: CONTEXT.get(key, "") for key in ("client_id", "client_secret")}
            return Choice(registration="preregistered", **credentials)
        if progress.stage == "consent":
            async with httpx.AsyncClient(trust_env=False) as browser:
                return Choice(callback=(await browser.get(progress.url)).headers["location"])
        return Choice(go=progress.stage != "refused")


def tool_calls(tools):
    if "toolCalls" in CONTEXT:
        return CONTEXT["toolCalls"]
    if os.environ.get("MCP_CONFORMANCE_SCENARIO") == "json-schema-2020-12-preservation":
        focal, echo = tools.values()
        return [{"name": echo["name"], "arguments": {"schema": focal["inputSchema"]}}]
    return [
        {"name": name, "arguments": sample(tool["inputSchema"])} for name, tool in tools.items()
    ]


async def exercise(host):
    async def send(method, params):
        outcome = await host.request(Request(SERVER, method, params))
        if outcome.result is None:
            print(method, outcome.error or outcome.failure, file=sys.stderr)
        return outcome

    answered = await send("server/discover", {})
    for method in ("tools/list", "resources/list", "prompts/list"):
        await send(method, {})
    known = host.knowledge[SERVER]
    # Together, so that the suite can see that one call's state does not leak into another.
    await asyncio.gather(*(send("tools/call", call) for call in tool_calls(known.tools)))
    for uri in known.resources:
        await send("resources/read", {"uri": uri})
    for name in known.prompts:
        await send("prompts/get", {"name": name})
    return answered.response is not None


async def main(url):
    host = Host(Trace(), Obliging())
    host.capabilities = set(CAPABILITIES)
    host.authoriser.guide, host.authoriser.identity = Owner(), IDENTITY
    host.add(typed(SERVER, url))
    try:
        return 0 if await exercise(host) else 1
    finally:
        await host.aclose()


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[-1])))
