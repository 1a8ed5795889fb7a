import base64
import json

import pytest

from sandbox.wire.exports import to_har
from sandbox.wire.lint import lint
from sandbox.wire.lint.samples.kit import (
    SSE,
    answer,
    call,
    event,
    handshake,
    notice,
    old_request,
    old_result,
    post,
    reply,
    trace_of,
)
from sandbox.wire.logs import UnreadableLog, read_log
from sandbox.wire.logs.exported import ENTRIES_FIELD
from sandbox.wire.masking import masked_trace
from sandbox.wire.trace import Event

URL = "http://localhost:3000/mcp"
PROGRESS = notice("notifications/progress", progressToken=1, progress=1)


def entry(method, url, body="", status=200, content=None, kind="application/json", headers=()):
    return {
        "request": {
            "method": method,
            "url": url,
            "headers": [{"name": name, "value": value} for name, value in headers],
            "postData": {"text": body},
        },
        "response": {
            "status": status,
            "headers": [{"name": "content-type", "value": kind}],
            "content": content or {},
        },
    }


def calling(**response):
    headers = [(":authority", "x"), *((k.lower(), v) for k, v in post(call()).http.headers)]
    return entry("POST", URL, call().text, headers=headers, **response)


def read(*entries):
    return read_log(json.dumps({"log": {"entries": entries}}).encode())


def test_a_browsers_other_requests_are_left_out():
    trace = read(
        entry("GET", "http://localhost:3000/"),
        entry("OPTIONS", URL, headers=[("access-control-request-headers", "mcp-method")]),
        entry("POST", "http://localhost:8545/", '{"jsonrpc":"2.0","id":null,"method":"eth_call"}'),
        calling(content={"text": answer().text}),
        entry("GET", URL, status=405),
    )
    assert [message.raw for message in trace] == [call().raw, answer().raw]
    assert trace[1].http.get(":authority") is None
    assert lint(trace) == []


def test_a_base64_body_is_decoded():
    content = {"text": base64.b64encode(answer().raw).decode(), "encoding": "base64"}
    assert read(calling(content=content))[2].raw == answer().raw


@pytest.mark.parametrize(
    "response",
    [{}, {"status": 0}, {"content": {"text": answer().text[:20], "size": 5000}}],
    ids=["no body", "no reply", "truncated"],
)
def test_what_the_capture_lost_is_nobodys_fault_even_when_the_id_is_used_again(response):
    assert lint(read(calling(**response), calling(**response))) == []


def test_a_request_body_that_the_browser_shortened_is_nobodys_fault():
    shortened = calling(content={"text": answer().text})
    shortened["request"] |= {"bodySize": 5000, "postData": {"text": call().text[:40]}}
    assert lint(read(shortened)) == []


def test_a_stream_becomes_its_events_without_a_half_captured_one():
    body = f": hi\r\nid: 1\r\ndata:\r\n\r\ndata: {PROGRESS.text}\r\n\r\ndata: {answer().text[:9]}"
    trace = read(calling(kind=SSE, content={"text": body}))
    assert [(m.raw, m.sse_event) for m in trace.messages()][1:] == [(PROGRESS.raw, "message")]


def test_the_old_transports_events_follow_the_posts_that_caused_them():
    script = [*handshake("2024-11-05"), old_request("ping"), old_result()]
    body = "event: endpoint\ndata: /messages?s=1\n\n"
    body += "".join(f"data: {each.text}\n\n" for each in script if not each.outbound)
    trace = read(
        entry("GET", "http://h/sse", content={"text": body}, kind=SSE, headers=[("accept", SSE)]),
        *(
            entry(
                "POST", "http://h/messages?s=1", each.text, 202, {"text": "Accepted"}, "text/plain"
            )
            for each in script
            if each.outbound
        ),
    )
    assert [each.raw for each in trace if each.json] == [each.raw for each in script]
    assert {each.transport for each in trace} == {"http+sse"}
    assert lint(trace) == []


def test_a_file_with_no_mcp_in_it_says_so():
    with pytest.raises(UnreadableLog, match="no MCP request among its 1 entries"):
        read(entry("GET", "http://localhost/"))


@pytest.fixture
def trace():
    first = post(call(meta={"progressToken": 1}), {"Authorization": "Bearer sesame-123"})
    trace = trace_of([first, event(PROGRESS), event(answer()), post(call(2)), reply(answer(2))])
    trace.add(call(3, name="crème"))
    trace.add(Event(kind="consent", text="Allowed.", data={"decision": "once"}))
    return trace


def test_an_export_imports_to_the_same_trace_masked(trace):
    har = to_har(trace)
    assert "sesame" not in har
    assert read_log(har.encode()).entries == masked_trace(trace).entries


def test_an_export_is_whole_without_its_custom_field(trace):
    har = json.loads(to_har(trace))
    del har["log"][ENTRIES_FIELD]
    assert [each.raw for each in read_log(json.dumps(har).encode())] == [
        each.raw for each in trace.messages() if each.http
    ]
    for each in har["log"]["entries"]:
        common = {"httpVersion", "cookies", "headers", "headersSize", "bodySize"}
        assert each.keys() == {"startedDateTime", "time", "request", "response", "cache", "timings"}
        assert each["request"].keys() >= common | {"method", "url", "queryString"}
        assert each["response"].keys() == common | {
            "status",
            "statusText",
            "content",
            "redirectURL",
        }


def test_an_edit_to_an_exports_entries_is_not_ignored(trace):
    har = json.loads(to_har(trace))
    har["log"]["entries"][1]["response"]["status"] = 500
    assert [f.rule.id for f in lint(read_log(json.dumps(har).encode()))] == ["result-status"]


@pytest.mark.parametrize(
    "damage",
    [
        {"exchange": 9},
        {"seq": 2},
        {"transport": "<b>"},
        {"raw": 5},
        {"at": 1e99},
        {"extra": 1},
        {"http": 0},
    ],
)
def test_a_damaged_export_is_refused(trace, damage):
    har = json.loads(to_har(trace))
    har["log"][ENTRIES_FIELD][0] |= damage
    with pytest.raises(UnreadableLog, match=r"Entry 1 .* is damaged"):
        read_log(json.dumps(har).encode())


def test_a_last_event_needs_its_blank_line_unless_the_capture_is_short():
    def rules(**size):
        content = {"text": f"data: {answer().text}\n", **size}
        return {each.rule.id for each in lint(read(calling(kind=SSE, content=content)))}

    assert rules() - rules(size=10_000) == {"unterminated-event"}


@pytest.mark.parametrize("time", ["1969-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00"])
def test_a_capture_from_a_wrong_clock_can_be_exported_and_read_again(time):
    trace = read(calling(content={"text": answer().text}) | {"startedDateTime": time})
    assert read_log(to_har(trace).encode()).entries == trace.entries
