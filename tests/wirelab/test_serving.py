"""Starting, refusing to start, and the guard in front of everything."""

import errno
import os
import signal
import socket
import stat
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.sandbox.panel.client import panel
from tests.site import ROOT, Site
from wirelab import server

CALL = {
    "headers": {
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": "tools/call",
        "Mcp-Name": "ping",
    },
    "json": {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {
            "name": "ping",
            "_meta": {
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
            },
        },
    },
}
SOCKET = "/sandbox/socket/0123456789abcdef"
COOKIE = {"Cookie": "wirelab_learner=" + "a" * 43}


def call(url, **headers):
    return httpx.post(url, headers=CALL["headers"] | headers, json=CALL["json"], timeout=30)


def refusal(*arguments, env=None):
    done = subprocess.run(
        [sys.executable, "manage.py", *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 1
    (sentence,) = done.stderr.splitlines()
    return sentence


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer alice"}])
def test_the_demo_server_answers_with_or_without_a_token(site, headers):
    assert call(f"{site.url}/mcp", **headers).json()["result"]["content"][0]["text"] == "pong"


@pytest.mark.parametrize("path", ["/", "/mcp", "/static/icon.svg", "/watch/x/mcp"])
def test_a_foreign_host_or_origin_is_refused_everywhere(site, path):
    assert call(site.url + path, Host="rebound.example").status_code == 400
    assert call(site.url + path, Origin="http://elsewhere.example").status_code == 403
    assert call(site.url + path, Origin="http://127.0.0.1:1").status_code == 403


def test_a_socket_needs_our_origin_and_a_learner(site):
    address = site.url.replace("http", "ws") + SOCKET
    with pytest.raises(InvalidStatus):
        connect(address, origin="http://elsewhere.example", additional_headers=COOKIE)
    with (
        connect(address, origin=site.url) as opened,
        pytest.raises(ConnectionClosed, match="cookie"),
    ):
        opened.recv(timeout=10)


def test_the_public_url_gives_the_host_the_origin_and_secure_cookies(tmp_path):
    with Site(tmp_path / "data", env={"WIRELAB_PUBLIC_URL": "https://lab.example/"}) as site:
        assert site.owner_link.startswith("https://lab.example/owner/")
        public = {"Host": "lab.example", "Origin": "https://lab.example"}
        assert call(f"{site.url}/mcp", **public).status_code == 200
        assert "Secure" in httpx.get(f"{site.url}/sandbox/", headers=public).headers["set-cookie"]


def test_a_static_file_is_the_same_however_and_however_often_it_is_asked_for(site):
    url, written = f"{site.url}/static/js/site.js", (ROOT / "static/js/site.js").read_bytes()
    assert httpx.head(url).content == b""
    assert httpx.get(url, headers={"Range": "bytes=0-4"}).content == written[:5]
    for encoding in ("gzip", "identity") * 2:
        got = httpx.get(url, headers={"Accept-Encoding": encoding})
        assert (got.content, got.headers.get("content-encoding", "identity")) == (written, encoding)
    assert httpx.get(url, headers={"If-None-Match": got.headers["etag"]}).status_code == 304
    assert httpx.get(f"{url}x").status_code == 404


def test_pages_forbid_inline_script(site):
    policy = httpx.get(f"{site.url}/sandbox/").headers["content-security-policy"]
    assert "script-src 'self'" in policy
    assert "unsafe" not in policy


def test_the_secret_key_is_made_once_and_kept_private(tmp_path):
    key = tmp_path / "data" / "secret-key"
    with Site(tmp_path / "data"):
        first = key.read_text()
    with Site(tmp_path / "data"):
        assert key.read_text() == first
    assert len(first) > 50
    assert stat.S_IMODE(key.stat().st_mode) == 0o600


def test_ctrl_c_stops_it_quietly_even_with_a_stream_open(tmp_path):
    site = Site(tmp_path / "data").start()
    listen = CALL["json"] | {"method": "subscriptions/listen"}
    listen["params"] = {"_meta": CALL["json"]["params"]["_meta"], "notifications": {}}
    headers = CALL["headers"] | {"Mcp-Method": "subscriptions/listen"}
    with httpx.stream(
        "POST", f"{site.url}/mcp", headers=headers, json=listen, timeout=30
    ) as stream:
        assert stream.status_code == 200
        site.stop(signal.SIGINT)
    assert site.process.returncode == 0
    assert "Traceback" not in site.log.read_text()


def test_a_busy_port_gets_one_sentence(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} is already in use" in refusal("serve", "--port", port)
        assert f"Port {port} is already in use" in refusal("runserver", port, "--noreload")


def test_what_cannot_be_used_gets_one_sentence(tmp_path):
    (tmp_path / "file").write_text("not a database, nor JSON, nor a folder")
    (tmp_path / "wirelab.sqlite3").write_text("x" * 200)
    serve = ("serve", "--port", 0)
    assert "can't write to its data folder" in refusal(*serve, "--data-dir", tmp_path / "file/data")
    assert "can't use its database" in refusal(*serve, "--data-dir", tmp_path)
    assert "is not JSON" in refusal(*serve, "--servers", tmp_path / "file")
    assert "is not a folder" in refusal(*serve, "--course", tmp_path / "none")
    assert "is not a port" in refusal("serve", "--port", 70000)
    assert "set DATABASE_URL and REDIS_URL" in refusal(*serve, "--workers", 2)
    assert "WIRELAB_PUBLIC_URL" in refusal(*serve, env={"WIRELAB_PUBLIC_URL": "lab.example"})
    assert "must be a number" in refusal(*serve, env={"WIRELAB_TRACES_GB": "20GB"})


def test_more_sandboxes_open_than_a_terminals_limit_on_files_would_allow(tmp_path):
    command = ["sh", "-c", 'ulimit -Sn 64 && exec "$@"', "sh", sys.executable, "-m", "wirelab"]
    with Site(tmp_path / "data", command=command) as site, ExitStack() as hall:
        *_, last = (hall.enter_context(panel(site)) for _ in range(80))
        assert "get_weather" in last({"do": "survey", "kind": "tools"}, "Pick one")


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="Only Linux has it.")
def test_a_client_that_reads_nothing_is_dropped(monkeypatch):
    monkeypatch.setattr(server, "UNREAD_SECONDS", 1)
    with (
        server.listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
    ):
        accepted, _ = listener.accept()
        with accepted, pytest.raises(OSError) as dropped:
            accepted.settimeout(30)
            while True:
                accepted.sendall(bytes(1 << 20))
    assert dropped.value.errno == errno.ETIMEDOUT


def test_runserver_serves_the_socket_too(tmp_path):
    command = [sys.executable, "manage.py", "runserver", "0"]
    env = os.environ | {"WIRELAB_DATA_DIR": str(tmp_path)}
    with subprocess.Popen(
        command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            url = process.stdout.readline().split()[4].rstrip("/")
            with connect(url.replace("http", "ws") + SOCKET, additional_headers=COOKIE) as opened:
                opened.send('{"do": "hello"}')
                assert any("You are the host" in message for message in opened)
        finally:
            os.killpg(process.pid, signal.SIGTERM)
