import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.wire import codec
from sandbox.wire.trace import Event, HttpHead, Message, Trace


def message(raw=b"{}", **rest):
    return Message(outbound=True, transport="http", raw=raw, **rest)


@pytest.mark.parametrize(
    ("raw", "kind"),
    [
        (b'{"method":"a","id":null}', "request"),
        (b'{"method":"a"}', "notification"),
        (b'{"result":{}}', "result"),
        (b'{"error":{}}', "error"),
        (b"[]", "other"),
        (b"\xff", "other"),
        (b"", "empty"),
    ],
)
def test_kind(raw, kind):
    assert message(raw, http=HttpHead()).kind == kind


def test_members_of_the_wrong_type_read_as_empty():
    odd = message(b'{"method":1,"params":[],"result":2,"error":"x"}')
    assert (odd.method, odd.params, odd.result, odd.error) == ("", {}, {}, {})


def test_headers_ignore_case_and_join_repeats():
    head = HttpHead((("A", "1"), ("a", "2"), ("Content-Type", "Application/JSON; charset=utf-8")))
    assert (head.get("a"), head.get("b"), head.media_type) == ("1, 2", None, "application/json")


def test_entries_are_numbered_placed_and_announced():
    trace, heard = Trace(), []
    trace.listeners.append(heard.append)
    proposal = trace.add(Event(kind="proposal", text="Weigh"))
    request = trace.add(message(flow=proposal.flow))
    response = trace.add(message(exchange=request.seq))
    assert (response.seq, response.exchange, response.flow) == (3, 2, 1)
    assert (trace.request_of(response), trace.request_of(request)) == (request, None)
    assert heard == list(trace)
    with pytest.raises(KeyError):
        trace[0]


@given(
    st.binary(),
    st.none()
    | st.builds(HttpHead, st.lists(st.tuples(st.text(), st.text()), max_size=2).map(tuple)),
)
def test_every_byte_survives_storage_on_one_line(raw, head):
    line = codec.encode(message(raw, http=head))
    assert line.splitlines() == [line]
    assert codec.decode(line) == message(raw, http=head)


def test_an_event_survives_storage():
    event = Event(kind="note", text="é", data={"raw": [1, None]}, seq=4)
    assert codec.decode(codec.encode(event)) == event


def test_old_entries_of_a_long_trace_read_as_they_did():
    trace = Trace()
    for number in range(50):
        trace.add(Event(kind="note", text="kept"))
        sent = trace.add(Message(outbound=True, transport="stdio", raw=b'{"id": %d}' % number))
        assert sent.id == number
    assert (trace[1].text, trace[2].text, trace[2].id) == ("kept", '{"id": 0}', 0)
