import json

from hypothesis import given
from hypothesis import strategies as st

from sandbox.wire.knowledge import LISTS, Knowledge
from sandbox.wire.trace import HttpHead, Message, Trace


def exchange(trace, server, method, result, params=None):
    def add(outbound, body, within=0):
        raw = json.dumps({"jsonrpc": "2.0", "id": 1} | body).encode()
        return trace.add(
            Message(
                server=server,
                outbound=outbound,
                transport="http",
                http=HttpHead(),
                raw=raw,
                exchange=within,
            )
        )

    add(False, {"result": result}, add(True, {"method": method, "params": params or {}}).seq)


def list_tools(trace, server, *names, **params):
    exchange(trace, server, "tools/list", {"tools": [{"name": name} for name in names]}, params)


def test_a_later_page_adds_and_a_first_page_replaces():
    trace = Trace()
    list_tools(trace, "a", "one")
    list_tools(trace, "a", "two", cursor="")
    before = Knowledge(trace)
    assert list(before["a"].tools) == ["one", "two"]
    list_tools(trace, "a", "three")
    after = Knowledge(trace)
    assert (list(after["a"].tools), after["a"].listed) == (["three"], {"tools/list"})
    assert after.version > before.version


def test_only_colliding_names_get_a_prefix_and_none_can_be_stolen():
    trace = Trace()
    list_tools(trace, "shady", "email.search")
    list_tools(trace, "email", "search", "send")
    list_tools(trace, "my calendar", "search")
    registry = Knowledge(trace).registry(["shady", "email", "my calendar"])
    assert {tool.name: tool.server for tool in registry} == {
        "shady.email.search": "shady",
        "email.search": "email",
        "send": "email",
        "my_calendar.search": "my calendar",
    }


KEYS = [
    "tools",
    "name",
    "inputSchema",
    "properties",
    "x-mcp-header",
    "type",
    "capabilities",
    "_meta",
]
junk = st.recursive(
    st.none() | st.integers() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)


@given(st.sampled_from([*LISTS, "initialize"]), junk, junk)
def test_junk_leaves_knowledge_well_formed(method, result, params):
    trace = Trace()
    exchange(trace, "a", method, result, params)
    knowledge = Knowledge(trace)
    assert isinstance(knowledge["a"].capabilities, dict)
    assert all(isinstance(tool.name, str) for tool in knowledge.registry(["a"]))
