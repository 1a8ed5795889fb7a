"""What the host relies on in httpx, httpcore, httpx-sse and uvicorn, on real sockets."""

import asyncio
import socket
import zlib
from contextlib import asynccontextmanager

import pytest
import uvicorn

from sandbox.host import connections, limits
from sandbox.host.host import Host, Request
from sandbox.host.servers import bundled, typed
from sandbox.wire.trace import Trace
from tests.sandbox.host.support import Person, http, result, until_method

pytestmark = pytest.mark.anyio

LIST = Request("fake", "tools/list")
ANSWER = b'{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}'
OK = b"HTTP/1.1 200 OK\r\n"
OPEN_STREAM = OK + b"Content-Type: text/event-stream\r\n\r\n"


@asynccontextmanager
async def hanging_up(host, last_words, scheme="http"):
    async def serve(reader, writer):
        await (reader.readuntil(b"}}}") if scheme == "http" else reader.read(65536))
        writer.write(last_words)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        host.add(typed("fake", f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}/"))
        yield


@pytest.mark.parametrize(
    ("last_words", "words"),
    [
        (b"", "may have crashed"),
        (OK + b"Content-Length: 9\r\n\r\n{", "may have crashed"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n9\r\n{", "may have crashed"),
        (OK + b"Content-Length: many\r\n\r\n", "bad Content-Length"),
        (OK + b"Transfer-Encoding: gzip\r\n\r\n", "Only Transfer-Encoding: chunked"),
        (b"SSL is required\r\n\r\n", "not HTTP"),
    ],
)
async def test_a_server_that_died_is_told_from_one_that_broke_http(host, last_words, words):
    async with hanging_up(host, last_words):
        assert words in (await host.request(LIST)).failure


@pytest.mark.parametrize("last_words", [b"", http(400)], ids=["silent", "plain http"])
async def test_a_failed_handshake_is_not_taken_for_a_closed_port(host, last_words):
    async with hanging_up(host, last_words, "https"):
        assert "No secure connection" in (await host.request(LIST)).failure


async def test_unreadable_certificates_are_named_at_once(host, fake, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    monkeypatch.setattr(limits, "ANSWER_SECONDS", 5)
    connections._ssl_context.cache_clear()
    assert "SSL_CERT_FILE" in (await host.request(LIST)).failure


@pytest.mark.parametrize(
    "body",
    [
        b"\xef\xbb\xbfdata: %s\n\n",
        b"data: %s\r\r",
        b": ping\r\n\r\nid: 1\r\ndata:\r\n\r\nretry: 5\r\ndata:%s\r\n\r\n",
    ],
    ids=["byte-order mark", "carriage returns", "comment and priming event"],
)
async def test_every_spelling_of_an_event_is_read(host, fake, body):
    fake.respond = lambda request: http(200, body % ANSWER, "text/event-stream")
    assert (await host.request(LIST)).response.raw == ANSWER
    assert len(host.trace) == 2


async def test_a_deflated_body_is_inflated_once(host, fake):
    fake.respond = lambda request: http(200, zlib.compress(ANSWER), Content_Encoding="deflate")
    assert (await host.request(LIST)).response.raw == ANSWER


async def test_a_header_keeps_its_bytes_and_a_cookie_is_not_sent_back(host, fake):
    fake.respond = lambda request: result(request, {"Set-Cookie": "a=é"}, tools=[])
    await host.request(LIST)
    head = (await host.request(LIST)).response.http
    assert dict(head.headers)["Set-Cookie"].encode("latin-1") == "a=é".encode()
    assert "cookie" not in repr(fake.received).lower()


async def test_a_proxy_in_the_environment_is_not_used(host, fake, monkeypatch):
    fake.respond = lambda request: result(request, tools=[])
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert (await host.request(LIST)).result


async def test_a_connection_is_reused_unless_the_server_has_closed_it(host, fake):
    fake.respond = lambda request: result(request, tools=[])
    await host.request(LIST)
    await host.request(LIST)
    [first] = fake.writers
    first.close()
    await first.wait_closed()
    assert (await host.request(LIST)).result
    assert len(fake.writers) == 2


async def test_an_idle_connection_is_closed_before_uvicorn_would(host, fake, monkeypatch):
    assert uvicorn.Config(None, log_config=None).timeout_keep_alive > limits.KEEP_ALIVE_SECONDS
    monkeypatch.setattr(limits, "KEEP_ALIVE_SECONDS", 0.01)
    await host.request(LIST)
    await asyncio.wait_for(fake.writers[0].wait_closed(), 3)


async def test_cancelling_closes_only_its_own_stream(host, fake):
    fake.respond = lambda request: OPEN_STREAM + b'data: {"method":"n%d"}\n\n' % request.json["id"]
    listens = []
    for number in range(1, 13):  # More than a pool of httpcore's holds by default.
        listens.append(asyncio.create_task(host.request(Request("fake", "subscriptions/listen"))))
        await until_method(host, f"n{number}")
    listens[0].cancel()
    await asyncio.wait_for(fake.writers[0].wait_closed(), 3)
    assert not any(writer.is_closing() for writer in fake.writers[1:])


@pytest.mark.parametrize(("ours", "opened"), [(True, 1), (False, 2)])
async def test_hosts_share_connections_only_to_bundled_servers(host, fake, ours, opened):
    other = Host(Trace(), Person())
    for each, user in [(host, "alice"), (other, "bob")]:
        origin = fake.url.removesuffix("/mcp")
        each.add(
            bundled("demo", base_url=origin, user=user) if ours else typed("demo", fake.url, user)
        )
        await each.request(Request("demo", "server/discover"))
    await other.aclose()
    tokens = [dict(each.headers)["Authorization"] for each in fake.received]
    assert (tokens, len(fake.writers)) == (["Bearer alice", "Bearer bob"], opened)
