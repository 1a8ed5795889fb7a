import json

import pytest

from sandbox.wire.lint import lint
from sandbox.wire.lint.samples.kit import (
    answer,
    call,
    handshake,
    notice,
    old_request,
    old_result,
    sent,
)
from sandbox.wire.logs import MAX_BYTES, MAX_MESSAGES, UnreadableLog, parse_log, read_log

EXCHANGE = [call(), answer(content="410 g")]
LINES = b"\n".join(message.raw for message in EXCHANGE) + b"\n"


def indented(message):
    return json.dumps(message.json, indent=2).encode()


def marked(request, response, end=b"\n"):
    return request + EXCHANGE[0].raw + end + response + EXCHANGE[1].raw + end


def rules(data):
    return [finding.rule.id for finding in lint(read_log(data))]


@pytest.mark.parametrize(
    "data",
    [
        LINES.rstrip(),
        marked(b"--> ", b"<-- "),
        marked(b"> ", b""),
        marked(b"host says ", b""),
        marked(b"", b"2026-07-28T10:00:01Z "),
        marked(b"", b"[server] "),
        marked(b"", b"\xef\xbb\xbf"),
        marked(b"\xef\xbb\xbf", b"\xef\xbb\xbf", b""),
        marked(b"[10:00:00] ", b"[10:00:01] "),
        marked(b"Request:\n", b"Response:\n"),
        marked(b"", b"", b",\n"),
        marked(b"```json\n", b"```json\n", b"\n```\n"),
        b"10:00:00 [pantry] [info] Server started\n"
        + marked(
            b"10:00:01 [pantry] [info] Message from client: ",
            b"10:00:02 [pantry] [info] Message from server: ",
            b" { metadata: undefined }\n",
        ),
        b"// Exported today\n# by Ada\n" + LINES,
        b"```json\n" + LINES + b"```\n",
        b"\xef\xbb\xbf" + LINES,
        LINES.replace(b"\n", b"\r\n"),
        LINES.replace(b"\n", b"\r"),
        b"\n \n" + LINES.replace(b"\n", b"  \n\n\t\n"),
        b"\n".join(map(indented, EXCHANGE)),
        b"\n".join(map(indented, EXCHANGE)).replace(b"\n", b"\r\n"),
        json.dumps([message.json for message in EXCHANGE], indent=2).encode(),
    ],
)
def test_a_log_saved_another_way_gives_the_same_findings(data):
    assert lint(read_log(data)) == lint(read_log(LINES)) != []


@pytest.mark.parametrize(
    ("data", "rule"),
    [
        (b"> pantry@1.0 start\n" + call().raw, "stdout-noise"),
        (b"--> " + call().raw + b"\n<-- Ready\n", "stdout-noise"),
        (call().raw + b"\n--> " + call().raw + b"\n", "not-json"),
        (b"%s\n%s\n[debug] %s\n" % (call().raw, call(2).raw, call().raw), "not-json"),
        (b"%s\n[debug] %s\n%s\n" % (call().raw, answer().raw, answer().raw), "not-json"),
        (call().raw + b"\nWorking..." + answer().raw + b"\n", "not-json"),
        (call().raw + b"\n" + answer().raw[:-9] + b"\n", "not-json"),
    ],
)
def test_what_a_server_printed_is_not_taken_for_the_logs_own_text(data, rule):
    assert rules(data) == [rule]


@pytest.mark.parametrize("other", [marked(b"10:00 a ", b"10:01 b "), b"\xef\xbb\xbf" + LINES])
def test_logs_of_different_forms_can_be_joined(other):
    assert rules(LINES + other) == rules(other + LINES) == ["result-shape"] * 2


def test_a_byte_order_mark_within_a_string_stays():
    message = call(arguments={"a": "\ufeffx"})
    assert read_log(message.raw)[1].raw == message.raw


def test_an_older_server_may_send_its_own_requests_and_cancel_them_late():
    script = [
        *handshake(),
        old_request("tools/call", 1, name="a"),
        sent(old_request("acme/confirm", 1)),
        sent(old_result(1)),
        sent(old_request("roots/list", 7)),
        sent(old_result(7, roots=[])),
        notice("notifications/cancelled", requestId=7),
    ]
    trace = read_log(b"\n".join(message.raw for message in script))
    assert [entry.outbound for entry in trace] == [message.outbound for message in script]


def test_each_message_knows_its_line():
    log = parse_log(b"\n" + indented(call()) + b"\n\n" + indented(answer()))
    assert log.lines == {1: 2, 2: indented(call()).count(b"\n") + 4}


def test_direction_and_exchange_are_inferred_even_when_both_sides_use_an_id():
    script = [
        *handshake(roots={}),
        old_request("tools/call", 1, name="a", _meta={"progressToken": "p"}),
        sent(old_request("roots/list", 1)),
        notice("notifications/progress", progressToken="p", progress=1),
        sent(old_result(1, roots=[])),
        old_result(1, content=[]),
    ]
    trace = read_log(b"\n".join(message.raw for message in script))
    assert [entry.outbound for entry in trace] == [message.outbound for message in script]
    assert [entry.exchange for entry in trace] == [1, 1, 3, 4, 5, 4, 5, 4]


def test_one_side_indenting_its_messages_is_a_fault_on_the_wire():
    assert rules(call().raw + b"\n" + indented(answer())) == ["embedded-newline"]


def test_a_line_separator_inside_a_string_does_not_end_the_line():
    assert rules(call(arguments={"a": "x\u2028y\x85z"}).raw) == []


def test_a_line_cut_short_is_one_finding_and_the_rest_is_read():
    assert rules(b'{"jsonrpc":"2.0","id":1,\n' + call(2).raw) == ["not-json"]


def test_indenting_hides_no_duplicate_key():
    assert rules(indented(call()).replace(b'"id": 1', b'"id": 1, "id": 1')) == ["duplicate-key"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "empty"),
        (b"hello", "no JSON-RPC message"),
        (b'{"name": "weigh"}', "no whole JSON-RPC message"),
        (LINES.decode().encode("utf-16"), "UTF-16"),
        (b"Ready." + answer().raw, "Line 1 has text before"),
        (b"--> " + indented(call()), "Line 1 has text before"),
        (call().raw[:-1], "Line 1 can't be read as JSON"),
        (call().raw + b"}", "Line 1 can't be read as JSON"),
        (LINES[:-9], "cut off in the middle of a message, on line 2"),
        (LINES[9:], "cut off in the middle of a message, on line 1"),
        (b"[\n" + LINES.replace(b"\n", b",\n")[:-9], "cut off .* line 3"),
        (b"> " + call().raw + b"\n< " + answer().raw[:-9] + b"\n", "line 2 is shortened"),
        (b"> " + call(arguments={"a": "x[512 chars truncated]"}).raw, "line 1 is shortened"),
        (b'{"method":"POST","body":' + call().raw + b"}", 'inside "body"'),
        (b"* Connected\n< HTTP/1.1 200 OK\n<\n" + answer().raw, "curl -v"),
        (b"$ curl -i localhost\nHTTP/1.1 200 OK\n\n" + answer().raw, "Start at the line"),
        (b'{\n "jsonrpc": "2.0"\n "id": 1\n}', "line 3, column 2"),
        (b'{"log": {"entries": [', "cut short"),
        (b'{"jsonrpc":' + b"[" * 100_000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(UnreadableLog, match=cause):
        read_log(data)


def test_logs_past_the_limits_are_refused():
    with pytest.raises(UnreadableLog, match="50 MB"):
        read_log(b" " * (MAX_BYTES + 1))
    with pytest.raises(UnreadableLog, match="100,000 messages"):
        read_log(b"1\n" * (MAX_MESSAGES + 1))
