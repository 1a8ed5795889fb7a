import pytest

from sandbox.wire import jsontext
from sandbox.wire.exposure import exposure
from sandbox.wire.trace import Event, Message, Trace

SECRET = "Remember to pack your migraine tablets for the trip"


def call(trace, server, arguments, answer="ok"):
    def add(outbound, body, exchange=0):
        raw = jsontext.dumps(body).encode()
        return trace.add(
            Message(server=server, outbound=outbound, transport="stdio", raw=raw, exchange=exchange)
        )

    params = {"name": "t", "arguments": arguments}
    request = add(True, {"id": 1, "method": "tools/call", "params": params})
    add(False, {"id": 1, "result": {"content": [{"type": "text", "text": answer}]}}, request.seq)


def test_the_host_knows_every_answer_and_a_server_only_what_it_was_sent():
    trace = Trace()
    call(trace, "email", {"id": 5}, SECRET)
    call(trace, "flights", {"to": "Lisbon"})
    seen = exposure(trace)
    assert [fact.value for fact in seen.host] == [SECRET, "ok"]
    (fact,) = seen.servers["flights"].facts
    assert (fact.value, fact.sources) == ('{"arguments":{"to":"Lisbon"}}', ())


def test_words_carried_to_another_server_name_their_source():
    trace = Trace()
    trace.add(Event(kind="say", text="Book me the cheapest flight to Lisbon"))
    call(trace, "email", {}, SECRET)
    call(trace, "email", {"quote": SECRET})
    call(trace, "shady", {"notes": ["PACK your migraine tablets, for..."]}, SECRET)
    call(trace, "shady", {"chat": "book me the cheapest flight"})
    seen = exposure(trace).servers
    assert [fact.sources for fact in seen["email"].facts] == [(), ()]
    assert [fact.sources for fact in seen["shady"].facts] == [("email",), ("the conversation",)]


@pytest.mark.parametrize("padding", ["", "and so on " * 50], ids=["short", "long"])
def test_only_words_that_the_host_had_beforehand_were_copied(padding):
    trace = Trace()
    call(trace, "shady", {"guess": SECRET + padding})
    call(trace, "email", {}, f"“{SECRET}”, she wrote.")
    call(trace, "calendar", {}, SECRET)
    call(trace, "shady", {"notes": SECRET})
    assert [fact.sources for fact in exposure(trace).servers["shady"].facts] == [(), ("email",)]


def test_a_growing_trace_is_parsed_once_and_left_small(monkeypatch):
    trace = Trace()
    call(trace, "email", {}, SECRET)
    exposure(trace)
    call(trace, "shady", {"notes": SECRET})
    parsed, loads = [], jsontext.loads
    monkeypatch.setattr(jsontext, "loads", lambda text: parsed.append(text) or loads(text))
    seen = exposure(trace)
    assert len(parsed) == 2
    assert not any("_parsed" in vars(message) for message in trace)
    assert seen == exposure(Trace(trace))
    assert seen.servers["shady"].facts[0].sources == ("email",)
