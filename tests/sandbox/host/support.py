"""A user who does as a test says, and servers that say whatever a test wants."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from sandbox.host.host import Request
from sandbox.host.servers import StdioServer
from sandbox.host.user import Unattended
from sandbox.wire.lint import lint
from sandbox.wire.trace import Event


class Person(Unattended):
    def __init__(self):
        super().__init__()
        self.asked, self.questions, self.answers = [], [], []

    async def consent(self, ask):
        self.asked.append(ask)
        return self.decision

    async def answer(self, ask):
        self.questions.append(ask)
        return self.answers.pop(0) if self.answers else await super().answer(ask)


def call(server, name, /, **arguments):
    return Request(server, "tools/call", {"name": name, "arguments": arguments})


def text_of(outcome):
    assert outcome.result, outcome.failure or outcome.error
    return outcome.result["content"][0]["text"]


def sent(host):
    """What the host said: JSON-RPC methods, or the HTTP method where there is none."""
    outbound = [message for message in host.trace.messages() if message.outbound]
    return [each.method or (each.http.method if not each.raw else each.kind) for each in outbound]


def events(host, kind):
    return [entry for entry in host.trace if isinstance(entry, Event) and entry.kind == kind]


def own_faults(host):
    found = lint(host.trace)
    return [each.message for each in found if each.party == "client" and each.level == "must"]


async def until(host, wanted):
    """Wait for an entry for which `wanted` holds."""
    seen = asyncio.Event()
    host.trace.listeners.append(lambda entry: wanted(entry) and seen.set())
    if not any(map(wanted, host.trace)):
        await asyncio.wait_for(seen.wait(), 20)


async def until_method(host, method):
    await until(host, lambda entry: getattr(entry, "method", "") == method)


def python(source, **env):
    return StdioServer("fake", (sys.executable, "-S", "-u", "-c", source), tuple(env.items()))


@dataclass
class Received:
    method: str
    target: str
    headers: list
    body: bytes

    @property
    def json(self):
        return json.loads(self.body or "{}")


def http(status=200, body=b"", kind="application/json", **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    lines = [f"HTTP/1.1 {status} Status", f"Content-Type: {kind}", f"Content-Length: {len(body)}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode() + body


def result(request, _headers=None, **members):
    body = {"jsonrpc": "2.0", "id": request.json["id"], "result": members}
    return http(200, body, **_headers or {})


def error(request, status, code, **members):
    problem = {"code": code, "message": "No."} | members
    return http(status, {"jsonrpc": "2.0", "id": request.json.get("id"), "error": problem})


def stream(*messages):
    data = b"".join(b"data: " + json.dumps(each).encode() + b"\n\n" for each in messages)
    return http(200, data, "text/event-stream")


class Fake:
    """An HTTP server that sends the bytes that `respond` returns. For None, it stays silent."""

    def __init__(self):
        self.respond = result
        self.received = []
        self.writers = []
        self.url = ""

    async def serve(self, reader, writer):
        self.writers.append(writer)
        with suppress(asyncio.IncompleteReadError, OSError):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")[:-2]
                headers = [tuple(line.partition(": ")[::2]) for line in lines]
                body = await reader.readexactly(int(dict(headers).get("Content-Length", 0)))
                self.received.append(Received(*first.split()[:2], headers, body))
                writer.write(self.respond(self.received[-1]) or b"")
        writer.close()


@asynccontextmanager
async def fake_http():
    fake = Fake()
    async with await asyncio.start_server(fake.serve, "127.0.0.1", 0) as server:
        fake.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/mcp"
        yield fake
        for writer in fake.writers:
            writer.transport.abort()
