import pytest

from sandbox.wire.lint import lint
from sandbox.wire.lint.samples.kit import JSON, SSE, answer, call, error, post
from sandbox.wire.logs import UnreadableLog, parse_log, read_log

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
        f"data: {WRONG}\r\r",
        f"data: {answer(7).text}\n\n\ufeffdata: {WRONG}\n\n",
        response(answer(7).text) + "\ufeff" + response(WRONG),
        response(WRONG),
        response(WRONG, start="HTTP/2 200 "),
        response(WRONG).replace("\r\n", "\n") + "\n",
        response(EVENTS, SSE),
        response(EVENTS, SSE).replace("\n", ""),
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


@pytest.mark.parametrize("end", ["", "\n", "\r\n", "\nid: 4\n"])
def test_a_last_event_with_no_blank_line_is_pointed_out_and_still_judged(end):
    body = f"data: {WRONG}{end}"
    assert rules(body) == rules(response(body, SSE)) == ["result-shape", "unterminated-event"]


def test_a_stream_that_stops_within_a_message_is_refused():
    with pytest.raises(UnreadableLog, match=r"cut off .* line 6"):
        rules(f"{EVENTS}data: {WRONG[:20]}")


def test_a_byte_order_mark_in_a_body_is_the_servers():
    assert rules(response("\ufeff" + WRONG)) == ["not-json"]
