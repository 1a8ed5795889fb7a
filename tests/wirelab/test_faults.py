"""What can go wrong for the usual site: each ends, says why, and leaves others served.

test_cluster.py restarts Redis, PostgreSQL and the reference service.
"""

import itertools
import json
import signal
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.browser.conftest import browser, new_page  # noqa: F401
from tests.browser.panel import Panel
from tests.lessons.missions import stored
from tests.lessons.samples import sample_course
from tests.sandbox.wire.test_schemas import BAIT, FORKS, SLOW
from tests.site import Site
from tests.wirelab.visiting import Visitor, http, is_served

MEGABYTE = 1024 * 1024
DEEP = "[" * 200_000 + "]" * 200_000
SCHEMAS = {
    "pattern": {"properties": {"a": {"type": "string", "pattern": SLOW}}},
    "refs": {"$defs": FORKS | {"d50": False}, "properties": {"a": {"$ref": "#/$defs/d0"}}},
}


class Awkward(BaseHTTPRequestHandler):
    """An MCP server whose tools' schemas take for ever, and two of whose lists never end."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        note = {"jsonrpc": "2.0", "method": "notifications/message", "params": {"data": "more"}}
        endless = {
            "prompts/list": f"data: {json.dumps(note)}\n\n".encode(),
            "resources/list": b"x" * 65536,
        }.get(request["method"])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if endless else "application/json")
        self.end_headers()
        with suppress(OSError):
            while endless:
                self.wfile.write(endless)
            self.wfile.write(self.answer(request).encode())

    def answer(self, request):
        schemas = {name: {"type": "object", **schema} for name, schema in SCHEMAS.items()}
        tools = [{"name": n, "inputSchema": s, "outputSchema": s} for n, s in schemas.items()]
        result = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"} | {
            "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
            "tools/list": {"tools": tools},
            "tools/call": {"content": [], "structuredContent": {"a": BAIT}},
            "resources/templates/list": {"resourceTemplates": "DEEP"},
        }[request["method"]]
        reply = {"jsonrpc": "2.0", "id": request["id"], "result": result}
        return json.dumps(reply).replace('"DEEP"', DEEP)

    def log_message(self, *details):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with ThreadingHTTPServer(("127.0.0.1", 0), Awkward) as awkward:
        threading.Thread(target=awkward.serve_forever, daemon=True).start()
        listed = {"awkward": {"url": f"http://127.0.0.1:{awkward.server_port}/mcp"}}
        (folder / "all.json").write_text(json.dumps({"mcpServers": listed}))
        env = {"WIRELAB_SHARED_SERVERS": str(folder / "all.json")}
        with Site(folder / "data", "--course", sample_course(folder), env=env) as running:
            assert is_served(running)
            yield running
        awkward.shutdown()


def database(site):
    return closing(sqlite3.connect(site.data_dir / "wirelab.sqlite3", isolation_level=None))


@contextmanager
def growing_under(megabytes, site):
    process = psutil.Process(site.process.pid)
    before = process.memory_info().rss
    yield
    assert process.memory_info().rss - before < megabytes * MEGABYTE


def test_killed_amid_quiz_writes_it_keeps_every_acknowledged_answer_and_no_half_of_one(site):
    acknowledged = []

    def keep_answering():
        with suppress(httpx.TransportError):
            while True:
                learner = Visitor(site)
                assert learner.answer().status_code == 303
                acknowledged.append(learner)

    with ThreadPoolExecutor() as crowd:
        busy = [crowd.submit(keep_answering) for _ in range(6)]
        try:
            stored.eventually(lambda: len(acknowledged) >= 20)
        finally:
            site.stop(signal.SIGKILL)
    site.start()
    assert not any(each.exception() for each in busy)
    assert all(learner.has_answered for learner in acknowledged)
    with database(site) as rows:
        assert rows.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        begun, answered = (
            set(rows.execute(f"SELECT learner_id FROM lessons_{table}"))
            for table in ("progress", "attempt")
        )
    assert begun == answered


def test_an_answer_waits_for_a_brief_lock(site):
    learner = Visitor(site)
    with ThreadPoolExecutor() as tab, database(site) as other:
        other.execute("BEGIN IMMEDIATE")
        answering = tab.submit(learner.answer)
        assert is_served(site)
        assert not answering.done()
        other.execute("ROLLBACK")
        assert answering.result().status_code == 303
    assert learner.has_answered


def test_a_long_lock_gets_a_sentence_and_loses_no_trace(site):
    learner, tinkerer = Visitor(site), Visitor(site)
    with ThreadPoolExecutor() as tabs, database(site) as other, tinkerer.sandbox():
        other.execute("BEGIN IMMEDIATE")
        tries = [tabs.submit(learner.answer, htmx=htmx) for htmx in (True, False)]
        assert "get_weather" in tinkerer.list_tools()
        assert is_served(site)
        assert not any(each.done() for each in tries)
        for refused in (each.result() for each in tries):
            assert (refused.status_code, "that was not done" in refused.text) == (503, True)
    assert not learner.has_answered
    assert learner.answer().status_code == 303
    assert stored.eventually(lambda: stored.traces(site, tinkerer.cookie))


def test_nothing_piles_up_for_a_browser_that_stops_reading(site):
    learner, narrow = Visitor(site), socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", site.port))
    address = f"ws://127.0.0.1:{site.port}/sandbox/socket/{learner.key}"
    options = {"compression": None, "max_queue": 1, "max_size": None, "close_timeout": 0}
    with (
        learner.sandbox(),
        connect(address, sock=narrow, additional_headers=learner.headers, **options) as stalled,
    ):
        learner.list_tools()
        stalled.send('{"do": "hello"}')
        with growing_under(30, site):
            # Each asks for the inspector of a long response: over 60 MB, were they all queued.
            for seq in itertools.islice(itertools.cycle("12"), 2500):
                stalled.send(json.dumps({"do": "inspect", "seq": seq}))
            stalled.send(json.dumps({"do": "send", "server": "demo", "method": "prompts/list"}))
            learner.hear("summarize")
        assert is_served(site)
        assert any("summarize" in message for message in stalled)  # It catches up.


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("prompts/list", "500 messages"),
        ("resources/list", "4 MB"),
        ("resources/templates/list", "nested"),
    ],
)
def test_a_servers_endless_or_deep_answer_is_cut_short(site, method, words):
    learner = Visitor(site)
    with learner.sandbox(server="awkward"), growing_under(100, site):
        shown = learner.ask({"do": "send", "server": "awkward", "method": method}, "outcome-head")
        assert words in shown.partition("outcome-head")[2]
        assert is_served(site)


@pytest.mark.parametrize("tool", SCHEMAS)
def test_a_schema_that_takes_for_ever_is_given_up_and_the_call_can_go_ahead(site, tool):
    learner = Visitor(site)
    with learner.sandbox(server="awkward"), growing_under(100, site):
        learner.list_tools("awkward")
        call = {"do": "send", "server": "awkward", "method": "tools/call", "name": tool}
        call["f/a"] = BAIT if tool == "pattern" else "1"
        assert "The check was abandoned" in learner.ask(call, until="Go ahead anyway")
        assert "structuredContent" in learner.allow(call | {"force": "1"}, until="outcome-head")
        assert is_served(site)


@pytest.mark.parametrize("path", ["/sandbox/lint/", "/lessons/fruit/quiz/", "/nowhere"])
@pytest.mark.parametrize(
    "framing",
    [
        b"Content-Length: 9000000000\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\nffffffff\r\n",
    ],
    ids=["declared", "chunked"],
)
def test_a_huge_body_is_refused_before_it_has_all_come(site, path, framing):
    with socket.create_connection(("127.0.0.1", site.port), timeout=20) as client:
        client.sendall(f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n".encode() + framing)
        if b"chunked" in framing:
            client.sendall(bytes(13 * MEGABYTE))
        with client.makefile("rb") as reply:
            assert b" 413 " in reply.readline()
            assert any(b"over 12 MB" in line for line in reply)
    assert is_served(site)


def test_a_deeply_nested_body_gets_a_sentence_wherever_it_is_sent(site):
    learner = Visitor(site)
    for given in ({"text": DEEP}, {"files": {"file": ("log.json", DEEP)}}):
        page = learner.post("/sandbox/lint/", **given)
        assert (page.status_code, 'class="notice danger"' in page.text) == (400, True)
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    assert "error" in http.post(f"{site.url}/mcp", content=DEEP, headers=headers).json()
    with learner.sandbox():
        learner.socket.send(DEEP)
        learner.hear("reload the page")
        learner.ask({"do": "send_raw", "server": "demo", "body": DEEP}, until="outcome-head")
    assert is_served(site)


def test_a_huge_message_closes_only_its_socket(site):
    learner = Visitor(site)
    with learner.sandbox(), growing_under(50, site), pytest.raises(ConnectionClosed):
        learner.ask({"do": "send_raw", "body": "x" * 100 * MEGABYTE}, until="never")
    with learner.sandbox():
        assert "get_weather" in learner.list_tools()


def test_the_page_says_that_a_message_is_too_large_and_keeps_its_socket(site, new_page):  # noqa: F811
    page = new_page()
    panel = Panel(page, site, "server=demo&body=%7B%7D")
    page.locator("#raw-body").evaluate("box => { box.hidden = true; box.value = 'é'.repeat(22e5) }")
    panel.press("Send")
    expect(page.locator("#trouble")).to_contain_text("larger than the 4 MB")
    panel.press("List tools")
    expect(panel.requests).to_have_count(1)
