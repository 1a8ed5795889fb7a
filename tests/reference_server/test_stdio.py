import json
import os
import signal
import socket
import subprocess
import sys

import anyio
import httpx
import pytest
from django.core.management import CommandError, call_command

from reference_server.kit.bodies import MAX_BYTES
from tests.reference_server.wire import INITIALIZE, TASKS, child, closes, request, text

pytestmark = pytest.mark.anyio

BOTH = {"elicitation": {"form": {}, "url": {}}}


async def test_mistakes_are_answered_and_do_not_choose_the_era():
    async with child("demo", WIRELAB_USER="bob.secret") as server:
        for line, code in [(b"{oops", -32700), (b"[]", -32600), (b"x" * (MAX_BYTES + 9), -32600)]:
            reply = await server.ask(line)
            assert (reply["error"]["code"], "id" in reply) == (code, False)
        bare = await server.ask({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
        assert "_meta" in bare["error"]["message"]
        await server.write(b"\r")
        reply = await server.ask(request("tools/call", name="whoami"))
        assert reply["result"]["structuredContent"]["user"] == "bob"

        slow = {"name": "count_slowly", "arguments": {"to": 100, "delay_ms": 100}}
        call = request("tools/call", meta={"progressToken": 1}, **slow)
        assert (await server.ask(call))["method"] == "notifications/progress"
        cancel = {"method": "notifications/cancelled", "params": {"requestId": call["id"]}}
        await server.write({"jsonrpc": "2.0", **cancel})
        while "cancelled" not in str(reply):
            assert reply.get("id") != call["id"]
            reply = await server.ask(request("resources/read", uri="status://app"))

        await server.process.stdin.aclose()
        assert await server.process.wait() == 0
        log = b"".join([chunk async for chunk in server.process.stderr])
        assert b"serving bob on stdio" in log
        assert b"secret" not in log
        assert b"Traceback" not in log


async def test_a_modern_only_server_refuses_the_handshake_and_leaves_its_work_at_the_end():
    async with child("flights") as server:
        assert (await server.ask(INITIALIZE))["error"]["data"]["supported"] == ["2026-07-28"]
        watch = {"name": "watch_fare", "arguments": {"flight_id": "WL101", "seconds": 120}}
        task = await server.ask(request("tools/call", can=TASKS, **watch))
        assert task["result"]["resultType"] == "task"
        await server.process.stdin.aclose()
        assert await server.process.wait() == 0


async def test_a_subscription_ends_with_its_result_when_the_input_does():
    async with child("calendar") as server:
        await server.ask(listen := request("subscriptions/listen", notifications={}))
        await server.process.stdin.aclose()
        assert closes(json.loads(await server.line()), listen["id"])


async def test_the_payment_page_says_where_it_opens_and_pays_there():
    async with child("flights", WIRELAB_USER="alice") as server:

        async def call(name, arguments, **more):
            message = request("tools/call", can=BOTH, name=name, arguments=arguments, **more)
            return (await server.ask(message))["result"]

        held = (await call("hold_flight", {"flight_id": "WL101"}))["structuredContent"]
        seat = {"reservation_id": held["reservation_id"]}
        state = (await call("book_flight", seat))["requestState"]
        answers = {"passenger": {"action": "accept", "content": {"name": "Alice"}}}
        await call("book_flight", seat, requestState=state, inputResponses=answers)
        asked = (await call("pay_booking", seat))["inputRequests"]["payment"]["params"]
        assert "switch to HTTP, then hold and book" in asked["message"]
        async with httpx.AsyncClient(trust_env=False) as browser:
            await browser.post(asked["url"], data={"user": "alice"})
        assert (await call("pay_booking", seat))["structuredContent"]["status"] == "paid"


def test_refserver_answers_a_piped_request_and_prints_nothing_else(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "wirelab", "refserver", "--stdio"],
        input=json.dumps(request("tools/call", name="ping")).encode(),
        capture_output=True,
        env=os.environ | {"WIRELAB_DATA_DIR": str(tmp_path)},
        check=True,
    )
    assert text(json.loads(done.stdout)["result"]) == "pong"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dmeo", "--stdio"], "choose from demo, calendar"),
        (["dmeo", "--port", "0"], "choose from demo, calendar"),
        (["legacy-sse", "--stdio"], "only over HTTP"),
        (["--port", "70000"], "is not a port"),
    ],
)
def test_refserver_explains_a_bad_choice(arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("refserver", *arguments)


def test_refserver_explains_a_busy_port():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(CommandError, match="in use"),
    ):
        call_command("refserver", "--port", str(taken.getsockname()[1]))


def test_the_catalog_loads_without_the_sdk_and_a_server_without_threads():
    script = """
import sys, threading, importlib
from reference_server import catalog
assert "mcp" not in sys.modules
for row in catalog.BUNDLED.values():
    assert importlib.import_module(row.module).__file__ == str(row.source)
import logging, reference_server.stdio, reference_server.kit.server as kit
assert threading.active_count() == 1 and not logging.root.handlers
assert kit._codec.cache_info().currsize == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send a child Ctrl+C alone.")
async def test_ctrl_c_stops_it_quietly():
    async with child("demo") as server:
        await server.ask(request("tools/list"))
        server.process.send_signal(signal.SIGINT)
        with anyio.fail_after(5):
            assert await server.process.wait() == -signal.SIGINT
