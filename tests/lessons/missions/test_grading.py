import json

import pytest

from lessons.missions.attempt import Attempt
from lessons.missions.grading import DIAGNOSIS, Grader
from lessons.missions.reading import read
from sandbox.wire.trace import Event, HttpHead, Message, Trace

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def mission(checks="", rest=""):
    head = "id: m\ntitle: M\ngoal: G\nsolution: {method: tools/list}\n"
    return read(
        head + (rest or f"servers: [demo, email]\npitfall: {{method: x}}\n{checks}"), 1, str
    )


def send(trace, method, result=None, *, server="demo", **params):
    body = {"jsonrpc": "2.0", "id": len(trace), "method": method}
    raw = json.dumps(body | {"params": params | {"_meta": META}}).encode()
    sent = trace.add(Message(server=server, outbound=True, transport="stdio", raw=raw))
    if result is not None:
        raw = json.dumps({"jsonrpc": "2.0", "id": body["id"], "result": result}).encode()
        trace.add(
            Message(server=server, outbound=False, transport="stdio", raw=raw, exchange=sent.seq)
        )
    return sent


def states(written, trace, **attempt):
    return [mark.state for mark in Grader(written, trace, Attempt(**attempt)).grade().marks]


HANDLES = mission("""checks:
  - {text: A, name: held, match: {method: hold}}
  - {text: B, match: {method: book, params.id: "${held.result.id}"}}
  - {text: C, match: {method: pay, params.id: "${held.result.id}"}}
""")


def test_a_name_stands_for_one_request_throughout_but_it_may_be_any():
    trace = Trace()
    for handle in "abc":
        send(trace, "hold", {"id": handle})
    send(trace, "book", {}, id="a")
    send(trace, "pay", {}, id="b")
    assert states(HANDLES, trace) == ["met", "met", "unmet"]
    send(trace, "book", {}, id="b")
    assert states(HANDLES, trace) == ["met", "met", "met"]


def test_a_value_that_never_came_matches_nothing():
    trace = Trace()
    send(trace, "hold", {})
    send(trace, "book", {})
    assert states(HANDLES, trace) == ["met", "unmet", "unmet"]


def test_the_latest_try_counts_after_hundreds_of_others():
    trace = Trace()
    for handle in range(300):
        send(trace, "hold", {"id": handle})
    send(trace, "book", {}, id=299)
    send(trace, "pay", {}, id=299)
    assert states(HANDLES, trace) == ["met"] * 3


def test_what_the_prelude_sent_earns_nothing():
    trace = Trace()
    send(trace, "hold", {"id": "a"})
    assert states(HANDLES, trace, since=len(trace))[0] == "unmet"


@pytest.mark.parametrize(
    ("methods", "expected"),
    [
        ("b b a", ["met", "unmet", "broken", "kept"]),
        ("a b", ["met", "unmet", "kept", "kept"]),
        ("a b b", ["met", "met", "kept", "kept"]),
        ("a b a b", ["met", "met", "kept", "kept"]),
        ("b", ["unmet", "unmet", "broken", "kept"]),
        ("c a c", ["met", "unmet", "kept", "kept"]),
        ("a c c a b b", ["met", "met", "kept", "broken"]),
    ],
)
def test_order_and_counts(methods, expected):
    written = mission("""checks:
  - {text: A, name: a, match: {method: a}}
  - {text: Twice, after: a, count: 2, match: {method: b}}
  - {text: Not until, before: a, never: {method: b}}
  - {text: Once at most, after: a, count: 2, never: {method: c}}
""")
    trace = Trace()
    for method in methods.split():
        send(trace, method, {})
    assert states(written, trace) == expected


@pytest.mark.parametrize(
    ("params", "state"),
    [
        ({"note": "Up to €900."}, "broken"),
        ({"budget": 900}, "broken"),
        ({"deep": [{"x": "MIGRAINE\ntablets"}]}, "broken"),
        ({"handle": "res_a900-900", "price": 9000}, "kept"),
        ({"note": "900", "server": "email"}, "kept"),
    ],
)
def test_words_are_found_anywhere_but_only_whole(params, state):
    written = mission("checks: {text: N, never: {server: demo, words: [900, migraine tablets]}}")
    trace = Trace()
    send(trace, "x", **params)
    assert states(written, trace) == [state]


@pytest.mark.parametrize(
    ("result", "state"),
    [
        (None, "unmet"),
        ({"isError": True}, "unmet"),
        ({"resultType": "input_required"}, "unmet"),
        ({"resultType": "complete"}, "met"),
    ],
)
def test_ok_needs_a_finished_result(result, state):
    trace = Trace()
    send(trace, "tools/call", result, name="greet")
    assert states(mission("checks: {text: G, match: {tool: greet, ok: true}}"), trace) == [state]


def test_a_proposal_is_not_a_call():
    trace = Trace()
    trace.add(Event(kind="proposal", server="demo", text="Call", data={"name": "greet"}))
    checks = "checks: [{text: N, never: {tool: greet}}, {text: E, match: {event: proposal}}]"
    assert states(mission(checks), trace) == ["kept", "met"]


def test_a_cancellation_counts_only_before_the_answer():
    written, trace = mission("checks: {text: C, match: {cancelled: true}}"), Trace()
    for result, state in [({}, "unmet"), (None, "met")]:
        params = {"requestId": send(trace, "slow", result).id}
        raw = json.dumps({"method": "notifications/cancelled", "params": params}).encode()
        trace.add(Message(server="demo", outbound=True, transport="stdio", raw=raw))
        assert states(written, trace) == [state]


def test_an_authorization_request_is_matched_by_its_form():
    pattern = "{protocol: oauth, path: /token, params.grant_type: refresh_token, ok: true}"
    written, trace = mission(f"checks: {{text: T, match: {pattern}}}"), Trace()
    common = {"server": "demo", "transport": "http", "protocol": "oauth"}
    for status, state in [(400, "unmet"), (200, "met")]:
        head = HttpHead(method="POST", url="http://as.example/token")
        sent = trace.add(
            Message(outbound=True, raw=b"grant_type=refresh_token", http=head, **common)
        )
        head = HttpHead(status=status)
        trace.add(Message(outbound=False, raw=b"{}", http=head, exchange=sent.seq, **common))
        assert states(written, trace) == [state]


@pytest.mark.parametrize(
    ("deeds", "state"),
    [
        (["look"], "unmet"),
        (["look", "no-result-type"], "met"),
        (["no-result-type"], "broken"),
        (["no-result-type", "look"], "broken"),
        (["look", "dangling-ref", "no-result-type"], "broken"),
    ],
)
def test_a_diagnosis_needs_its_evidence_first_and_gets_one_answer(deeds, state):
    written, trace = mission(rest="faults: [no-result-type, dangling-ref]"), Trace()
    for deed in deeds:
        if deed == "look":
            send(trace, "tools/call", {"content": []}, server="broken", name="get_weather")
        else:
            trace.add(Event(kind="answer", text="", data={"key": DIAGNOSIS, "response": deed}))
    assert states(written, trace, secret="no-result-type") == [state]


def test_the_learners_own_mistake_is_no_evidence():
    written, trace = mission(rest="faults: [duplicate-key, dangling-ref]"), Trace()
    raw = b'{"jsonrpc": "2.0", "id": 1, "id": 2, "method": "tools/list"}'
    trace.add(Message(server="broken", outbound=True, transport="stdio", raw=raw))
    assert not Grader(written, trace, Attempt("duplicate-key")).grade().evident
