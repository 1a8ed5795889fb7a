import re
from importlib.resources import files
from xml.etree import ElementTree

import pytest

from sandbox.wire.diagram import TraceDrawing, describe, parse_mermaid, to_mermaid, trace_svg
from sandbox.wire.diagram.story import MAX_SERVERS, PATIENCE
from sandbox.wire.trace import HttpHead, Message, Trace
from tests.sandbox.wire.diagram.traces import Recording, travel, weather


def rows(trace, people=True):
    drawing = TraceDrawing(people=people)
    return [drawing.add(entry) for entry in trace]


def nodes(row, style):
    root = ElementTree.fromstring(row.svg)
    return [node for node in root.iter() if style in node.get("class", "").split()]


def label(row):
    return " ".join("".join(nodes(row, "code")[0].itertext()).split())


def counts(trace, style):
    return [len(nodes(row, style)) for row in rows(trace)]


def test_a_tool_call_is_told_in_sentences():
    assert [row.description for row in rows(weather())] == [
        "Host to demo: tools/list (id 1).",
        "demo to Host: result · 5 tools (id 1, 200, 12 ms).",
        "User says: What is the weather in Lisbon?",
        "Model proposes: Call get_weather.",
        "User decides: Allowed once.",
        "Host to demo: tools/call get_weather (id 6).",
        "demo to Host: progress 2/5 (SSE).",
        "demo to Host: result (id 6, SSE, 24 ms).",
        "Host tells the model: Lisbon: 21 °C and sunny.",
        "Host to demo: tools/call nope (id 10).",
        "demo to Host, failed: error -32602 (Invalid params, 400, 12 ms).",
    ]


def test_only_responses_say_result_or_error():
    for entry, row in zip(travel(), rows(travel()), strict=True):
        assert bool(re.search("result|error", row.svg)) == (entry.kind in ("result", "error"))


def test_each_kind_of_entry_has_its_own_line():
    for entry, row in zip(weather(), rows(weather()), strict=True):
        [arrow] = ElementTree.fromstring(row.svg).findall(".//*[@data-arrow]")
        assert (arrow.get("data-arrow"), arrow.get("data-seq")) == (entry.kind, str(entry.seq))
        dashed = dict.fromkeys(["result", "error", "notification"], "shaft dashed")
        expected = {"request": "shaft", **dashed}.get(entry.kind, "shaft dotted")
        assert arrow.find("line").get("class") == expected


@pytest.mark.parametrize(
    ("body", "status", "expected", "failed"),
    [
        ({"result": {"prompts": [{}]}}, 200, "result · 1 prompt", False),
        ({"result": {"resultType": "input_required"}}, 200, "result · input_required", False),
        ({"result": {"taskId": "a", "status": "working"}}, 200, "result · working", False),
        ({"result": {"isError": True}}, 200, "result · isError", True),
        ({"error": {"code": -32020}}, 400, "error -32020", True),
        ({"error": "invalid_token"}, 401, "error · 401 Unauthorized", True),
        (b"", 202, "202 Accepted", False),
        (b"Moved", 307, "307 Temporary Redirect", False),
        (b"<h1>Oops</h1>", 502, "error · 502 Bad Gateway", True),
        (b"{", 200, "unreadable · not JSON", True),
        (b"{}", 200, "unreadable · not JSON-RPC", True),
        (b"[1, 2]", 200, "batch of 2", False),
        ({"method": "a\u202e\x00<b>"}, 200, "a\\u202e\\x00<b>", False),
    ],
)
def test_a_response_is_labelled_and_a_failure_is_crossed(body, status, expected, failed):
    trace = Recording()
    trace.message(body, http=HttpHead(status=status))
    [row] = rows(trace, people=False)
    assert (label(row), row.failed, bool(nodes(row, "cross"))) == (expected, failed, failed)


def test_authorization_is_plain_http_without_its_query():
    trace = Recording()
    head = HttpHead(method="GET", url="http://127.0.0.1/authorize?code=secret")
    trace.message(b"", outbound=True, http=head, protocol="oauth", server="auth")
    trace.message(b"{}", http=HttpHead(status=200), protocol="oauth", server="auth", exchange=1)
    trace.event("note", "Signed in.")
    assert [label(row) for row in rows(trace)[:2]] == ["GET /authorize", "200 OK"]
    assert counts(trace, "busy") == [1, 1, 0]


def test_a_bar_lasts_from_a_request_to_whatever_ends_it():
    assert counts(travel(), "busy")[11:] == [1, 1, 2, 2, 1, 2, 2, 1, 2, 2, 1, 0, 1, 1]


def test_the_old_transport_keeps_a_request_open_past_its_202():
    trace = Recording()
    old = {"transport": "http+sse", "http": HttpHead(status=202)}
    trace.message({"id": 1, "method": "ping"}, outbound=True, **old)
    trace.message(b"", exchange=1, **old)
    trace.message({"id": 1, "result": {}}, exchange=1, **old)
    trace.event("note", "Done.")
    assert counts(trace, "busy") == [1, 1, 1, 0]


def test_a_servers_request_is_solid_and_keeps_the_host_busy():
    trace = Recording()
    trace.message({"id": 1, "method": "roots/list"}, transport="stdio")
    trace.message({"id": 1, "result": {}}, outbound=True, transport="stdio", exchange=1)
    trace.event("note", "Done.")
    assert counts(trace, "dashed") == [0, 1, 0]
    assert counts(trace, "busy") == [1, 1, 0]


def test_a_rail_joins_the_rounds_of_a_flow_across_other_traffic():
    assert counts(travel(), "rail")[13:22] == [0, 1, 1, 1, 1, 1, 1, 1, 0]
    assert "round 2" in rows(travel())[19].description


def test_a_flow_that_is_never_resumed_gives_up_its_rail():
    trace = Recording()
    trace.answer(trace.send("tools/list"), result={"nextCursor": "2"})
    for _ in range(PATIENCE + 1):
        trace.event("note", "Something else.")
    assert counts(trace, "rail")[-2:] == [1, 0]


def test_a_new_server_gets_a_lane_and_moves_no_other():
    drawing, trace = TraceDrawing(["demo"]), Recording()
    before = drawing.add(trace.send("ping"))
    assert drawing.lanes == ("Host", "demo")
    after = drawing.add(trace.send("ping", server="Host"))
    assert drawing.lanes == ("Host", "demo", "Host")
    assert "lanes-2" in drawing.head()
    xs = [[line.get("x1") for line in nodes(row, "life")] for row in (before, after)]
    assert xs[1][:-1] == xs[0]


def test_a_row_stays_small_however_much_is_left_open():
    trace = Recording()
    for number in range(600):
        trace.send("tools/call", {"name": "x" * 5000}, server=f"s{number % 30}")
    drawn = rows(trace)
    assert len(drawn[-1].svg) < len(drawn[99].svg) + 100
    assert len(nodes(drawn[-1], "life")) == 3 + MAX_SERVERS
    assert label(drawn[-1]).endswith("…")


def test_the_stylesheet_is_small_and_makes_room_for_every_lane():
    css = (files("sandbox.wire.diagram") / "static" / "diagram.css").read_text()
    assert len(css) < 5000
    assert f".lanes-{MAX_SERVERS})" in css


def test_stderr_is_not_drawn():
    assert TraceDrawing().add(Recording().event("stderr", "starting")) is None


def test_a_file_shows_people_only_when_the_trace_has_them():
    quiet = Recording()
    quiet.send("ping")
    titles = [ElementTree.fromstring(trace_svg(t)).findtext("{*}title") for t in (quiet, weather())]
    assert titles == ["Sequence diagram: Host, demo", "Sequence diagram: User, Model, Host, demo"]


def test_the_mermaid_export_reads_back():
    assert describe(parse_mermaid(to_mermaid(weather())))[:4] == [
        "Participants: User, Model, Host, demo.",
        "Host to demo: tools/list.",
        "demo to Host: result · 5 tools.",
        "Note on User and Model: User says: What is the weather in Lisbon?",
    ]


@pytest.mark.parametrize(
    ("result", "params", "joined"),
    [
        ({"resultType": "input_required", "requestState": "a"}, {"requestState": "a"}, True),
        ({"resultType": "input_required", "inputRequests": {}}, {"inputResponses": {}}, True),
        ({"nextCursor": "2"}, {"cursor": "2"}, True),
        ({"resultType": "task", "taskId": "t"}, {"taskId": "t"}, True),
        ({"resultType": "input_required", "requestState": "a"}, {"requestState": "b"}, False),
        ({"nextCursor": "2"}, {}, False),
    ],
)
def test_rounds_recorded_as_separate_flows_share_a_rail(result, params, joined):
    trace = Recording()
    trace.answer(trace.send("ask"), result=result)
    trace.answer(trace.send("ask", params), result={})
    trace.event("note", "Done.")
    assert counts(trace, "rail") == [0, 1, 1, 1, 0 if joined else 1]


def test_the_old_transport_s_receipt_is_a_status_and_not_a_failure():
    trace = Trace()
    head = HttpHead(status=202)
    trace.add(Message(outbound=False, transport="http+sse", raw=b"Accepted", http=head))
    (row,) = rows(trace)
    assert (label(row), row.failed) == ("202 Accepted", False)
