import asyncio

import pytest

from sandbox.host import limits
from sandbox.host.host import Request
from tests.sandbox.host.support import call, error, events, http, python, result, sent, text_of

pytestmark = pytest.mark.anyio

HANDSHAKE = ["initialize", "notifications/initialized"]


@pytest.mark.parametrize(
    ("name", "over", "era", "opening"),
    [
        ("demo", "http", "modern", []),
        ("demo", "stdio", "modern", ["server/discover"]),
        ("legacy", "http", "legacy", ["tools/call", *HANDSHAKE, "GET"]),
        ("legacy", "stdio", "legacy", ["server/discover", *HANDSHAKE]),
        ("legacy-sse", "http", "sse", ["tools/call", "initialize", "GET", *HANDSHAKE]),
    ],
)
async def test_the_era_is_found_once(host, make, name, over, era, opening):
    client = host.add(make(name, over))
    for _ in range(2):
        assert text_of(await host.request(call(name, "greet", name="Ada"))) == "Hello, Ada!"
    assert (client.detected, sent(host)) == (era, [*opening, "tools/call", "tools/call"])
    assert events(host, "failure") == []


@pytest.mark.parametrize("name", ["legacy", "legacy-sse"])
async def test_requests_made_together_share_one_handshake(host, make, name):
    host.add(make(name))
    outcomes = await asyncio.gather(*(host.request(call(name, "greet", name=n)) for n in "abc"))
    assert list(map(text_of, outcomes)) == ["Hello, a!", "Hello, b!", "Hello, c!"]
    assert sent(host).count("notifications/initialized") == 1


async def test_an_era_is_remembered_by_endpoint_not_by_origin(host, make):
    host.add(make("legacy"))
    await host.request(Request("legacy", "tools/list"))
    await host.remove("legacy")
    assert sent(host)[-1] == "DELETE"
    assert host.add(make("legacy")).detected == "legacy"
    assert host.add(make("demo")).detected is None


async def test_a_remembered_era_that_fails_is_found_again(host, make):
    server = make("flights")
    host.eras[server.url] = "legacy"
    client = host.add(server)
    assert (await host.request(Request("flights", "tools/list"))).result["tools"]
    assert client.detected == "modern"


@pytest.mark.parametrize(
    ("status", "code"), [(400, -32020), (400, -32021), (400, -32022), (400, -32602), (404, -32601)]
)
async def test_a_modern_error_never_downgrades(host, fake, status, code):
    fake.respond = lambda request: error(request, status, code, data={"supported": ["2025-11-25"]})
    assert (await host.request(Request("fake", "tools/list"))).error["code"] == code
    assert (sent(host), host.clients["fake"].detected) == (["tools/list"], "modern")


async def test_one_odd_answer_does_not_downgrade_a_modern_server(host, fake):
    fake.respond = lambda r: http(400) if r.json["method"] == "prompts/list" else result(r)
    await host.request(Request("fake", "server/discover"))
    assert "HTTP 400" in (await host.request(Request("fake", "prompts/list"))).failure
    assert "initialize" not in sent(host)


@pytest.mark.parametrize(
    ("name", "era"), [("legacy", "modern"), ("flights", "legacy"), ("flights", "sse")]
)
async def test_a_forced_era_is_seen_to_fail(host, make, name, era):
    host.add(make(name), era)
    outcome = await host.request(Request(name, "tools/list"))
    assert outcome.error or outcome.failure
    assert len(sent(host)) == 1


async def test_a_forgotten_session_is_replaced(host, make):
    client = host.add(make("legacy"))
    await host.request(Request("legacy", "tools/list"))
    client.session.id = "0" * 32
    assert (await host.request(Request("legacy", "tools/list"))).result["tools"]
    assert sent(host).count("initialize") == 2


async def test_switching_a_capability_takes_a_new_handshake(host, make, transport):
    host.add(make("legacy", transport), "legacy")
    await host.request(Request("legacy", "tools/list"))
    host.capabilities.add("roots")
    await host.request(Request("legacy", "tools/list"))
    greetings = [
        m.params["capabilities"] for m in host.trace.messages() if m.method == "initialize"
    ]
    assert ["roots" in each for each in greetings] == [False, True]


SILENT_UNTIL_GREETED = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    answers = {"initialize": {"protocolVersion": "2025-03-26"}, "tools/list": {"tools": []}}
    if message["method"] in answers:
        result = answers[message["method"]]
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}))
"""


async def test_silence_after_the_probe_means_legacy(host, monkeypatch):
    monkeypatch.setattr(limits, "PROBE_SECONDS", 0.1)
    host.add(python(SILENT_UNTIL_GREETED))
    assert (await host.request(Request("fake", "tools/list"))).result == {"tools": []}
    assert sent(host) == ["server/discover", *HANDSHAKE, "tools/list"]


async def test_an_endpoint_on_another_origin_is_not_used(host, fake):
    elsewhere = fake.url.replace("127.0.0.1", "localhost")
    event = f"event: endpoint\ndata: {elsewhere}\n\n".encode()
    fake.respond = lambda r: (
        http(200, event, "text/event-stream") if r.method == "GET" else http(405)
    )
    assert "another origin" in (await host.request(Request("fake", "tools/list"))).failure
    assert fake.received[-1].method == "GET"
