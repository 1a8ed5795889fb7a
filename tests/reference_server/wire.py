"""A bare client for these tests: it sends what it is told to and hides nothing."""

import json
import os
import secrets
import sys
from contextlib import asynccontextmanager
from itertools import count

import anyio
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.shared.inbound import encode_header_value

from reference_server import catalog

VERSION = "2026-07-28"
FORM = {"elicitation": {"form": {}}}
URL = {"elicitation": {"url": {}}}
TASKS = {"extensions": {"io.modelcontextprotocol/tasks": {}}}
ACCEPT = {"Accept": "application/json, text/event-stream"}
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 0,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "old", "version": "1"},
    },
}
ids = count(1)


def request(method, *, can=None, meta=None, **params):
    params["_meta"] = {
        "io.modelcontextprotocol/protocolVersion": VERSION,
        "io.modelcontextprotocol/clientCapabilities": can or {},
        **(meta or {}),
    }
    return {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}


def text(result):
    return result["content"][0]["text"]


def closes(reply, subscription):
    """Whether this is the result that ends a subscription gracefully."""
    named = reply["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"]
    return (reply["id"], named, reply["result"]["resultType"]) == (
        subscription,
        subscription,
        "complete",
    )


class Caller:
    """One user of one server over HTTP."""

    def __init__(self, http, server, token=None):
        self.http, self.server = http, server
        self.path = catalog.BUNDLED[server].path
        self.token = f"alice.{secrets.token_hex(8)}" if token is None else token

    def as_user(self, name):
        return Caller(self.http, self.server, f"{name}.{self.token.partition('.')[2]}")

    def headers(self, message):
        params = message["params"]
        headers = {**ACCEPT, "MCP-Protocol-Version": VERSION, "Mcp-Method": message["method"]}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        if name := params.get("name") or params.get("uri") or params.get("taskId"):
            headers["Mcp-Name"] = encode_header_value(name)
        if params.get("name") == "search_flights":
            headers["Mcp-Param-Destination"] = encode_header_value(
                params["arguments"]["destination"]
            )
        return headers

    async def post(self, message, headers=None):
        merged = {**self.headers(message), **(headers or {})}
        sent = {name: value for name, value in merged.items() if value is not None}
        return await self.http.post(self.path, json=message, headers=sent)

    async def send(self, method, **params):
        return (await self.post(request(method, **params))).json()

    async def result(self, method, **params):
        reply = await self.send(method, **params)
        assert "result" in reply, reply
        return reply["result"]

    async def call(self, name, arguments=None, **params):
        return await self.result("tools/call", name=name, arguments=arguments or {}, **params)

    async def read(self, uri):
        return (await self.result("resources/read", uri=uri))["contents"][0]

    @asynccontextmanager
    async def stream(self, method, **params):
        message = request(method, **params)
        headers = self.headers(message)
        async with self.http.stream("POST", self.path, json=message, headers=headers) as response:
            lines = response.aiter_lines()
            yield (json.loads(line[5:]) async for line in lines if line.startswith("data:"))


class Child:
    """A server in a child process."""

    def __init__(self, process):
        self.process = process
        self.stdout = BufferedByteReceiveStream(process.stdout)

    async def write(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        await self.process.stdin.send(line + b"\n")

    async def line(self):
        return await self.stdout.receive_until(b"\n", 2**21)

    async def ask(self, message):
        await self.write(message)
        return json.loads(await self.line())


@asynccontextmanager
async def child(name, **environment):
    command = [sys.executable, "-m", "reference_server", name]
    async with await anyio.open_process(command, env={**os.environ, **environment}) as process:
        yield Child(process)
