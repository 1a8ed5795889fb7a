import pytest

from sandbox.wire.lint import lint
from sandbox.wire.lint.samples.kit import JSON, SSE, answer, call, error, post
from sandbox.wire.logs import parse_log, read_log

WRONG = answer(content="410 g").text
EVENTS = f": hello\r\n\r\nevent: message\r\ndata: {WRONG}\r\n\r\n"


def response(body, kind=JSON, start="HTTP/1.1 200 OK"):
    return f"{start}\r\ncontent-length: {len(body)}\r\ncontent-type: {kind}\r\n\r\n{body}"


def rules(text):
    return [finding.rule.id for finding in lint(read_log(text.encode()))]


@pytest.mark.parametrize(
    "text",
    [
        EVENTS,
        f"data: {WRONG}",
        response(WRONG),
        response(WRONG, start="HTTP/2 200 "),
        response(WRONG).replace("\r\n", "\n") + "\n",
        response(EVENTS, SSE),
        "HTTP/1.1 100 Continue\r\n\r\n" + response(WRONG),
        response(answer(7).text) + response(WRONG),
    ],
)
def test_a_response_as_curl_prints_it_gives_the_findings_of_its_message(text):
    assert rules(text) == rules(WRONG) == ["result-shape"]


def test_a_request_written_out_is_judged_with_its_headers_and_its_response():
    headers = "".join(f"{name}: {value}\n" for name, value in post(call()).http.headers)
    text = f"POST /mcp HTTP/1.1\n{headers}\n{call().text}\n\n{response(error(-32601).text)}"
    assert rules(text) == ["error-status"]
    assert parse_log(text.encode()).lines == {1: 1, 2: 10}
