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


def rules(data):
    return [finding.rule.id for finding in lint(read_log(data))]


@pytest.mark.parametrize(
    "data",
    [
        LINES.rstrip(),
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
        (b"12:00 sent " + call().raw, "Line 1 has text before"),
        (call().raw[:-1], "Line 1 can't be read as JSON"),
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
