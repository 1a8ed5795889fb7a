import gzip
import socket

import pytest

from sandbox.host import limits
from sandbox.host.host import Request
from sandbox.host.servers import StdioServer, typed
from tests.sandbox.host.support import (
    call,
    events,
    http,
    own_faults,
    python,
    result,
    sent,
    stream,
    text_of,
)

pytestmark = pytest.mark.anyio

WEATHER = call("broken", "get_weather", location="Lisbon")
LIST = Request("fake", "tools/list")


@pytest.mark.parametrize(
    ("fault", "causes"),
    [
        ("hangs", ["timeout"]),
        ("dies", ["died", "nonsense"]),
        ("floods", ["limit"]),
        ("nonsense", ["nonsense"]),
        ("retyped-id", ["nonsense"]),
        ("endless-cursor", ["limit"]),
    ],
)
async def test_a_fault_ends_in_one_failure_and_a_usable_host(
    host, make, transport, fault, causes, monkeypatch
):
    host.add(make("broken", transport, fault))
    discover = Request("broken", "server/discover")
    await host.request(discover)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "ANSWER_SECONDS", 0.2 if fault == "hangs" else 20)
        patch.setattr(limits, "MALFORMED_SECONDS", 0.1)
        patch.setattr(limits, "PAGES", 5)
        request = Request("broken", "tools/list") if fault == "endless-cursor" else WEATHER
        outcome = await host.request(request)
    [failure] = events(host, "failure")
    assert (failure.text, failure.exchange) == (outcome.failure, outcome.request.seq)
    assert failure.data["cause"] in causes
    assert (await host.request(discover)).result


@pytest.mark.parametrize("fault", ["banner-on-stdout", "content-length-framing"])
async def test_stray_lines_are_recorded_and_passed_over(host, make, fault):
    host.add(make("broken", "stdio", fault))
    assert (await host.request(Request("broken", "tools/list"))).result["tools"]
    assert any(message.kind == "other" for message in host.trace.messages())


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (http(307, Location="/mcp/"), "redirect to /mcp/"),
        (http(401), "access token"),
        (http(404, b"Not Found", "text/plain"), "no MCP endpoint at this path"),
        (http(502, b"Bad Gateway", "text/plain"), "HTTP 502"),
        (http(200, b"<html>", "text/html"), "web page"),
        (http(202), "no answer"),
        (http(200, b"\xff\xfe"), "not JSON"),
        (http(200, b"[" * 5000), "not JSON"),
        (http(200, []), "not a JSON-RPC response"),
        (http(200, {"id": 1, "result": 7}), "not an object"),
        (http(200, {"id": True, "result": {}}), "id was 1"),
        (http(200, {"id": 1, "result": {"resultType": ["odd"]}}), "result's type"),
        (http(200, {"id": 1, "result": {"tools": 7}}), "no `tools` array"),
        (stream({"method": "notifications/message"}), "without answering"),
        (http(200, b" " * 20_000), "more than"),
        (http(200, b"data: " + b"x" * 20_000, "text/event-stream"), "more than"),
        (http(200, gzip.compress(bytes(10**6)), Content_Encoding="gzip"), "more than"),
        (http(200, b"plain", Content_Encoding="gzip"), "claims to be gzip"),
        (b"SSH-2.0-OpenSSH\r\n\r\n", "not HTTP"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_an_unusable_response_is_explained(host, fake, response, words, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 10_000)
    fake.respond = lambda request: response
    assert words in (await host.request(LIST)).failure
    assert {request.target for request in fake.received} == {"/mcp"}
    fake.respond = lambda request: result(request, tools=[])
    assert (await host.request(LIST)).result == {"tools": []}


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({}, "neither"),
        ({"requestState": "again"}, "rounds"),
        ({"inputRequests": []}, "not an object"),
        ({"inputRequests": {"q": {"method": []}}}, "well-formed"),
        ({"inputRequests": {str(n): {} for n in range(99)}}, "99 questions"),
        ({"resultType": "task"}, "no `taskId`"),
        ({"resultType": "task", "taskId": "t", "status": {}}, "not a status"),
    ],
)
async def test_rounds_and_tasks_that_go_nowhere_are_stopped(host, fake, members, words):
    fake.respond = lambda request: result(request, **{"resultType": "input_required"} | members)
    assert words in (await host.request(call("fake", "tool"))).failure


async def test_a_modern_servers_own_request_gets_no_response(host, fake):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    fake.respond = lambda request: stream(
        ping, {"jsonrpc": "2.0", "id": 1, "result": {"tools": []}}
    )
    assert (await host.request(LIST)).result == {"tools": []}
    assert (sent(host), own_faults(host)) == (["tools/list"], [])


async def test_a_refused_connection_is_explained(host):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host.add(typed("fake", f"http://127.0.0.1:{unused.getsockname()[1]}/mcp"))
        assert "Check that the server is running" in (await host.request(LIST)).failure


ENDLESS_PINGS = """
import json, sys
request = json.loads(input())
result = {"protocolVersion": "2025-11-25"}
print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}))
for line in sys.stdin:
    print('{"jsonrpc": "2.0", "id": "p", "method": "ping"}')
"""


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("raise SystemExit('No API key.')", "code 1. Its last line on stderr was: No API key."),
        ("import os; os.kill(os.getpid(), 9)", "signal 9"),
        ("while True: print('noise')", "flooded"),
        ("import sys\nwhile True: print('noise' * 999, file=sys.stderr)", "flooded"),
        ("print('x' * 5_000_000); input(); input()", "more than 4 MB"),
        (ENDLESS_PINGS, "flooded"),
    ],
    ids=["exits", "killed", "stdout", "stderr", "long line", "pings"],
)
async def test_a_child_that_misbehaves_is_explained(host, source, words, monkeypatch):
    monkeypatch.setattr(limits, "GRACE_SECONDS", 0.1 if "flooded" in words or "MB" in words else 5)
    host.add(python(source), "legacy")
    assert words in (await host.request(LIST)).failure
    assert len(host.trace) < 3 * limits.FLOOD_MESSAGES


async def test_a_missing_program_is_named(host):
    host.add(StdioServer("fake", ("no-such-program-anywhere",)))
    assert "no-such-program-anywhere" in (await host.request(LIST)).failure


async def test_stderr_is_kept_apart_from_messages(host, make):
    host.add(make("demo", "stdio"))
    assert text_of(await host.request(call("demo", "ping"))) == "pong"
    await host.remove("demo")
    assert "serving alice" in events(host, "stderr")[0].text
    assert all(message.kind != "other" for message in host.trace.messages())
