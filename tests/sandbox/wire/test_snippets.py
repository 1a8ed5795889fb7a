import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sandbox.wire.snippets import as_curl, as_python
from sandbox.wire.trace import HttpHead, Message

HEADERS = (
    ("Authorization", "Bearer it's-$HOME"),
    ("Mcp-Name", 'crème "x"\t`id`'),
    ("X-Empty", ""),
    ("X-Twice", "1"),
    ("X-Twice", "2"),
)
BODIES = [
    """{"a": "it's \\"$(id)\\" `id` !! 100% crème 世界"}""".encode(),
    b'{\n  "a": "\'\'\'"\n}\n\n',
    b"@/etc/hostname",
    b"-\r\n\t\x00\xff%s\\n'1",
    b"x" * 200_000,
    b"",
]


@pytest.fixture(scope="module")
def recorder():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = [(k, v.encode("latin-1").decode()) for k, v in self.headers.items()]
            server.received = (self.path, headers, body)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def run_curl(message):
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")
    subprocess.run(["sh"], input=as_curl(message).encode(), check=True, capture_output=True)


def run_python(message):
    exec(as_python(message), {})


@pytest.mark.parametrize("run", [run_curl, run_python])
@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
def test_a_snippet_sends_the_same_request(recorder, monkeypatch, run, body):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    path = "/mcp?a[0]=1&b=$x"
    url = f"http://127.0.0.1:{recorder.server_port}{path}"
    head = HttpHead((*HEADERS, ("Content-Length", "1"), ("@file", "x")), "POST", url)
    recorder.received = None
    run(Message(outbound=True, transport="http", raw=body, http=head))
    sent_path, headers, sent_body = recorder.received
    assert (sent_path, sent_body) == (path, body)
    assert (
        tuple(h for h in headers if h[0] not in ("Host", "User-Agent", "Content-Length")) == HEADERS
    )


def test_a_stdio_line_has_no_snippet():
    with pytest.raises(ValueError, match="Only an HTTP request"):
        as_curl(Message(outbound=True, transport="stdio", raw=b"{}"))
