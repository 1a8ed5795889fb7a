"""Who is blamed, by which revision, and what is let be because the log can't show it."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from sandbox.wire import schemas
from sandbox.wire.lint import RULES, Linter, allowance, examples, lint
from sandbox.wire.lint.memory import MAX_REMEMBERED
from sandbox.wire.lint.samples.kit import (
    FRESH,
    OMIT,
    TEXT,
    answer,
    call,
    client,
    discovery,
    error,
    event,
    handshake,
    listing,
    notice,
    old_request,
    old_result,
    on_stream,
    post,
    reply,
    request,
    result,
    sent,
    server,
    subscription,
    taking,
    tool,
    trace_of,
)
from sandbox.wire.protocol import CAPABILITIES_KEY
from sandbox.wire.trace import Event, HttpHead, Trace


def blame(*script):
    return [(finding.party, finding.rule.id) for finding in lint(trace_of(list(script)))]


def sentence(*script):
    [finding] = lint(trace_of(list(script)))
    return finding.message


PROBE = request("server/discover", "probe")
OLD_LIST = [old_request("tools/list"), old_result(tools=[tool()])]
WRONG_NAME = post(call(), {"Mcp-Name": "stir"})
ASKED = {"resultType": "input_required"}

INNOCENT = {
    "a probe refused on stdio": [PROBE, error(-32601, "probe"), *handshake(), *OLD_LIST],
    "a probe refused with a retired code": [PROBE, error(-32002, "probe"), *handshake()],
    "a probe that gets no answer": [PROBE, *handshake(), *OLD_LIST],
    "a log message before the handshake": [
        PROBE,
        notice("notifications/message", level="info", data="up"),
    ],
    "a probe refused over HTTP": [post(PROBE), reply(error(-32000, None), 400)],
    "a probe refused with status 200": [post(PROBE), reply(error(-32601, "probe"))],
    "a first call refused by an older server": [
        post(call()),
        reply(error(-32600, "server-error"), 400),
    ],
    "a framework's error page": [
        post(call()),
        reply(server({"error": "invalid_token"}), 401, {"WWW-Authenticate": "Bearer"}),
    ],
    "a gateway's error page": [post(call()), reply(server(b"<h1>Bad gateway</h1>"), 502)],
    "a batch in 2025-03-26": [
        *handshake("2025-03-26"),
        client([old_request("ping", 1).json, old_request("ping", 2).json]),
        server([old_result(1).json, old_result(2).json]),
    ],
    "an older server's request": [
        *handshake(roots={}),
        sent(old_request("roots/list", 0)),
        sent(old_result(0, roots=[])),
    ],
    "an older missing resource": [
        *handshake(),
        old_request("resources/read", uri="a:b"),
        error(-32002),
    ],
    "an older task": [
        *handshake(),
        old_request("tools/call", name="a", task={}),
        old_result(task={}),
    ],
    "a lone result": [answer(9)],
    "a lone older result": [old_result(content=[TEXT])],
    "a lone error": [error(-32002)],
    "a lone change": [notice("notifications/tools/list_changed")],
    "an answer to a request from before the log": [call(7), answer(6), answer(7)],
    "progress from before the log": [
        call(7),
        notice("notifications/progress", progressToken=6, progress=1),
    ],
    "a retry whose first round is not in the log": [call(requestState="s")],
    "a cursor from before the log": listing(tool(), cursor="p7"),
    "a page fetched twice": [
        *listing(nextCursor="a"),
        *listing(id=2, cursor="a", nextCursor="b"),
        *listing(id=3, cursor="b"),
        *listing(id=4, cursor="a", nextCursor="b"),
    ],
    "an id used again after its answer": [call(), answer(), call(), answer()],
    "a cancellation that crosses the answer": [
        call(),
        answer(),
        sent(notice("notifications/cancelled", requestId=1)),
    ],
    "parallel rounds": [
        call(1),
        call(2),
        result(1, **ASKED, requestState="a"),
        result(2, **ASKED, requestState="b"),
        call(3, requestState="a"),
        call(4, requestState="b"),
    ],
    "a round that the user abandons": [call(), result(**ASKED, requestState="a"), call(2)],
    "a failed tool without structured output": [
        *listing(tool(outputSchema=taking())),
        call(2),
        answer(2, isError=True),
    ],
    "null as structured output": [
        *listing(tool(outputSchema={"type": "null"})),
        call(2),
        answer(2, structuredContent=None),
    ],
    "a tool that is on a later page": [
        *listing(tool(), nextCursor="a"),
        call(2, "stir"),
        answer(2, isError=True),
    ],
    "a tool that has changed since it was listed": [
        *subscription(toolsListChanged=True),
        *listing(tool(outputSchema=taking()), id=2),
        on_stream("notifications/tools/list_changed"),
        call(3),
        answer(3),
    ],
    "a tool as it was listed for another user": [
        post(request("tools/list"), {"Authorization": "Bearer alice"}),
        reply(listing(tool(outputSchema=taking()))[1]),
        post(call(2), {"Authorization": "Bearer bob"}),
        reply(answer(2)),
    ],
    "capabilities as they were declared to another user": [
        post(discovery()[0], {"Authorization": "Bearer alice"}),
        reply(discovery()[1]),
        post(call(), {"Authorization": "Bearer bob"}),
        reply(answer()),
    ],
    "a tool of another server behind the same address": [
        post(request("tools/list")),
        reply(listing(tool(outputSchema=taking()))[1]),
        replace(post(call(2)), http=replace(post(call(2)).http, url="http://h/mcp?server=b")),
        reply(answer(2)),
    ],
    "ids that start again with a restarted server": [
        *(*discovery(), *subscription(toolsListChanged=True)),
        *(*discovery(), *subscription(toolsListChanged=True)),
    ],
    "a price in cents": [
        *listing(tool(inputSchema=taking(price={"multipleOf": 0.01}))),
        call(2, arguments={"price": 19.99}),
    ],
    "a pattern as JavaScript reads it": [
        *listing(tool(inputSchema=taking(jar={"pattern": r"^\W$"}))),
        call(2, arguments={"jar": "é"}),
    ],
    "trace context in lists": [call(meta={"baggage": "a=b, c=d;p", "tracestate": "a=1,,b@c=2"})],
    "a whole number written with a point": listing(tool(), ttlMs=1000.0),
    "a body that the capture dropped": [post(call()), replace(reply(answer()), raw=b"")],
    "headers that the capture dropped": [replace(post(call()), http=HttpHead(method="POST"))],
    "a cursor from a page that the capture dropped": [
        post(request("tools/list")),
        reply(listing(nextCursor="a")[1]),
        post(request("tools/list", 2, cursor="a")),
        replace(reply(answer()), raw=b""),
        post(request("tools/list", 3, cursor="b")),
    ],
    "an answer to a request that the capture dropped": [
        *(post(request("tools/list")), reply(listing()[1])),
        *(replace(post(call()), raw=b""), reply(answer())),
    ],
    "a name in Base64": [post(call(name="crème"))],
    "an event that only primes the stream": [post(call()), event(server(b"")), event(answer())],
    "authorization traffic": [replace(post(client(b"grant_type=x")), protocol="oauth")],
}


@pytest.mark.parametrize("name", INNOCENT)
def test_nobody_is_blamed_for(name):
    assert blame(*INNOCENT[name]) == []


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_no_tail_of_a_valid_log_breaks_a_must(rule):
    entries = examples(rule)[1].entries
    whole = lint(Trace(entries))
    for start in range(1, len(entries)):
        assert [
            f for f in lint(Trace(entries[start:])) if f.level == "must" and f not in whole
        ] == []


def test_a_proper_refusal_leaves_the_blame_with_the_client():
    assert blame(WRONG_NAME, reply(error(-32020), 400)) == [("client", "name-header")]


@pytest.mark.parametrize(
    ("response", "rule"),
    [
        (reply(answer()), "bad-request-served"),
        (reply(error(-32602), 400), "wrong-refusal"),
        (reply(error(-32020), 200), "error-status"),
    ],
)
def test_a_server_that_does_not_refuse_properly_is_blamed_too(response, rule):
    assert blame(WRONG_NAME, response) == [("client", "name-header"), ("server", rule)]


def test_a_bare_request_to_a_modern_server_lacks_meta():
    assert blame(*discovery(), old_request("tools/list"), error(-32602)) == [
        ("client", "missing-meta")
    ]


def test_members_of_a_legal_batch_are_judged():
    batch = client([old_request("tools/call").json])
    assert blame(*handshake("2025-03-26"), batch) == [("client", "params-shape")]
    assert blame(*handshake("2025-06-18"), batch) == [("client", "batch")]


def test_a_lone_result_is_judged_by_what_it_seems_to_answer():
    page = result(tools=[tool(name="weigh jar")], **FRESH)
    assert blame(page) == [("server", "tool-name")]


def test_an_error_in_answer_to_a_notification_is_the_servers_fault():
    script = [call(), answer(), sent(notice("notifications/mine")), error(-32601, None)]
    assert blame(*script) == [("server", "response-id")]


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        ([call(), error(-32603, None)], "response-id"),
        ([post(call()), reply(error(1001, OMIT))], "response-id"),
        ([call(meta={"baggage": "just words"})], "trace-context"),
        ([call(meta={"tracestate": "Vendor"})], "trace-context"),
        (
            [call(can={"roots": {}}), error(-32021, data={"requiredCapabilities": {"roots": {}}})],
            "error-data",
        ),
    ],
)
def test_a_less_obvious_fault_of_a_known_kind_is_found(script, rule):
    assert [found for _, found in blame(*script)] == [rule]


def test_slow_schemas_are_run_only_until_the_allowance_is_spent(monkeypatch):
    runs = []
    monkeypatch.setattr(schemas, "violations", lambda *pair: runs.append(pair) or [])
    monkeypatch.setattr(allowance, "time", SimpleNamespace(thread_time=lambda: len(runs) / 4))
    findings = lint(trace_of([*listing(tool()), *map(call, range(2, 12))]))
    assert len(runs) == 5
    assert [(each.level, each.party, each.message) for each in findings] == 5 * [
        (
            "advice",
            "server",
            "The check of the arguments against the tool's `inputSchema` was abandoned, because "
            "earlier checks used up the time allowed for schemas.",
        )
    ]


def test_servers_are_remembered_apart():
    assert blame(call(), replace(call(), server="other")) == []


def test_an_id_is_free_once_the_host_gives_up():
    trace = Trace()
    first = trace.add(call())
    trace.add(Event(kind="failure", text="Timed out.", server=first.server, exchange=first.seq))
    trace.add(call())
    assert lint(trace) == []


def test_a_request_that_was_forgotten_is_not_held_against_its_answer():
    linter = Linter()
    for number in range(1, MAX_REMEMBERED + 5):
        assert linter.feed(call(number)) == []
    assert linter.feed(answer(1)) == []


@pytest.mark.parametrize(
    ("ids", "unused"), [((1, 2, 3), 4), (("a", "b", 3), 4), ((1, 2, 3), "never")]
)
def test_cancelling_a_request_that_was_answered_and_forgotten_is_no_fault(ids, unused):
    script = [*discovery(tools={}), *(each for id in ids for each in (call(id), answer(id)))]
    script += [sent(notice("notifications/cancelled", requestId=id)) for id in (ids[1], unused)]
    linter, trace = Linter(max_answered=1), trace_of(script)
    found = [(each.seq, each.rule.id) for entry in trace for each in linter.feed(entry)]
    assert found == [(len(trace), "stray-cancellation")]


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"isError": "true"}, '`result.isError` is "true", but must be true or false.'),
        ({"content": OMIT}, "`result.content` is missing."),
        ({"content": ["hi"]}, '`result.content[0]` is "hi", but must be an object.'),
        ({"content": [{"text": "hi"}]}, "`result.content[0].type` is missing."),
        ({"content": [TEXT | {"text": 5}]}, "`result.content[0].text` is 5, but must be a string."),
        ({"content": [{"type": "image", "data": ""}]}, "`result.content[0].mimeType` is missing."),
        (
            {"content": [{"type": "json"}]},
            '`result.content[0].type` is "json", but must be "text" or "image" or "audio" or '
            '"resource_link" or "resource".',
        ),
        (
            {"content": [TEXT | {"annotations": None}]},
            "`result.content[0].annotations` is null; a member with no value must be left out.",
        ),
    ],
)
def test_a_wrong_shape_is_one_plain_sentence(members, expected):
    assert sentence(call(), answer(**members)) == expected


def test_python_spellings_do_not_pass_for_the_protocols():
    definition = {"name": "weigh", "input_schema": {"type": "object"}}
    assert sentence(*listing(definition)) == "`result.tools[0].inputSchema` is missing."


def test_capabilities_of_the_wrong_type_are_named():
    assert "must be an object" in sentence(call(meta={CAPABILITIES_KEY: []}))


def test_many_instances_of_a_fault_are_one_finding():
    text = sentence(*listing(*(tool(name=f"tool {number}") for number in range(50))))
    assert text.count("contains") == 3
    assert text.endswith("There are more like these.")


def test_an_answer_of_no_clear_kind_is_taken_for_an_elicitation_s():
    retry = request("tools/call", name="t", inputResponses={"who": {"content": {"name": "Ana"}}})
    messages = [finding.message for finding in lint(trace_of([retry]))]
    assert "`params.inputResponses.who.action` is missing." in messages
