import gzip

import pytest

from sandbox.host import limits
from sandbox.host.host import RawRequest, Refused, Request
from sandbox.host.mistakes import MISTAKES
from sandbox.host.servers import HttpServer, typed
from sandbox.wire import codec
from tests.sandbox.host.support import call, error, http, sent, text_of

pytestmark = pytest.mark.anyio

SECRET = "s3cret-0123456789"
LIST = Request("fake", "tools/list")


async def test_the_trace_holds_exactly_what_crossed_the_wire(host, fake):
    answer = b'{"id": 1, "id": 1,\n "result": {"x": 1.50, "y": "\xff"}}'
    fake.respond = lambda request: http(200, answer, Set_Cookie="a=b")
    raw = RawRequest(
        b'{"a": 1, "a": 2 \xff', (("x-One", "1"), ("X-ONE", "2"), ("Empty", "")), "PUT"
    )
    for _ in range(2):
        outcome = await host.send_raw("fake", raw)
    received = fake.received[-1]
    assert (received.method, received.body) == ("PUT", raw.body)
    assert received.headers == list(outcome.request.http.headers)
    assert [name for name, _ in received.headers] == [
        "Host",
        "x-One",
        "X-ONE",
        "Empty",
        "Content-Length",
    ]
    assert outcome.response.raw == answer
    assert RawRequest.of(outcome.request) == raw
    assert len(fake.writers) == 1


async def test_events_are_recorded_byte_for_byte_even_when_compressed(host, fake):
    data = '{"id":1,"result":{"tools":[],"text":"crème\u0085\u2028'.encode() + b'\xff"}}'
    body = gzip.compress(b": comment\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: " + data + b"\r\n\r\n")
    fake.respond = lambda request: http(200, body, "text/event-stream", Content_Encoding="gzip")
    outcome = await host.request(LIST)
    assert (outcome.response.raw, len(host.trace)) == (data, 2)


async def test_a_draft_works_as_it_is_and_needs_no_consent(host, make, transport):
    host.add(make("demo", transport))
    draft = host.draft(call("demo", "ping"))
    assert (len(host.trace), b"\n" in draft.body) == (0, transport == "http")
    assert text_of(await host.send_raw("demo", draft)) == "pong"
    assert (sent(host), host.user.asked) == (["tools/call"], [])


async def test_a_hand_sent_list_counts_and_its_id_is_not_reused(host, make):
    host.add(make("demo"))
    draft = host.draft(Request("demo", "tools/list"))
    await host.send_raw(
        "demo", RawRequest(draft.body.replace(b'"id": 1', b'"id": 2'), draft.headers)
    )
    assert "ping" in host.knowledge["demo"].tools
    assert (await host.request(call("demo", "ping"))).request.id == 3


CODES = {
    "no-meta": -32602,
    "wrong-name": -32020,
    "no-method-header": -32020,
    "unknown-version": -32022,
    "null-id": -32600,
    "batch": -32600,
    "not-json": -32700,
}


@pytest.mark.parametrize(
    ("key", "over"),
    [
        (k, t)
        for k in MISTAKES
        for t in ("http", "stdio")
        if t == "http" or not MISTAKES[k].needs_http
    ],
)
async def test_each_mistake_is_turned_down(host, make, key, over):
    host.add(make("demo", over))
    outcome = await host.send_raw("demo", MISTAKES[key].apply(host.draft(call("demo", "ping"))))
    if key == "wrong-accept":
        assert outcome.response.http.status == 406
    else:
        assert outcome.error["code"] == CODES[key]


@pytest.mark.parametrize(
    "raw",
    [
        *(
            RawRequest(b"{}", (header,))
            for header in [
                ("Host", "other.invalid"),
                ("X-Forwarded-Host", "other.invalid"),
                ("X_Forwarded_For", "192.0.2.1"),
                ("X-Original-URL", "/admin/"),
                ("Content-Length", "0"),
                ("Transfer-Encoding", "chunked"),
                ("Upgrade", "websocket"),
                ("A", "b\r\n\r\nGET /admin/ HTTP/1.1"),
                ("A", "b\n"),
                ("A b", "c"),
                ("", "c"),
                ("Mcp-Name", "café"),
                ("A", "b" * limits.HEADER_BYTES),
            ]
        ),
        RawRequest(b"", (), "GET /admin/"),
        RawRequest(b"", (), "TRACE"),
        RawRequest(b"", (), "CONNECT"),
        RawRequest(bytes(limits.MESSAGE_BYTES + 1)),
    ],
)
async def test_what_could_go_astray_is_refused_unsent(host, fake, raw):
    with pytest.raises(Refused):
        await host.send_raw("fake", raw)
    assert (fake.received, len(host.trace)) == ([], 0)


async def test_an_operators_secrets_are_sent_but_never_readable(host, fake):
    headers = (("Authorization", f"Bearer {SECRET}"), ("X-Api-Key", "hunter2"))
    host.add(HttpServer("fake", f"{fake.url}?key=0pen-sesame", headers))
    fake.respond = lambda r: error(r, 400, -32602, message=f"{r.headers} {r.target}")
    draft = host.draft(LIST)
    outcome = await host.send_raw("fake", draft)
    await host.send_raw("fake", RawRequest.of(outcome.request))
    assert all(set(headers) <= set(request.headers) for request in fake.received)
    assert fake.received[0].target == "/mcp?key=0pen-sesame"
    readable = repr(
        [draft, *host.trace, *map(codec.encode, host.trace), host.clients["fake"].server.name]
    )
    assert not any(secret in readable for secret in (SECRET, "hunter2", "0pen-sesame"))


async def test_the_owners_token_is_added_unless_they_set_their_own(host, fake):
    host.add(typed("fake", fake.url, SECRET))
    draft = host.draft(LIST)
    assert SECRET not in repr(draft)
    added = await host.send_raw("fake", draft)
    own = await host.send_raw("fake", draft.with_header("authorization", "Bearer mine"))
    assert added.request.http.get("Authorization") == f"Bearer {SECRET}"
    assert own.request.http.get("Authorization") == "Bearer mine"
