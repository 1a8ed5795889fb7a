import pytest
import yaml

from sandbox.host.capabilities import DEFAULT_CAPABILITIES
from sandbox.host.script import Player, ScriptError, parse_steps, run
from tests.sandbox.host.support import events, sent

pytestmark = pytest.mark.anyio


@pytest.fixture
def connect(make):
    return lambda step: make(step.server, step.transport, step.fault, step.user)


@pytest.fixture
def play(host, connect):
    async def play(text):
        played = await run(parse_steps(yaml.safe_load(text)), host, connect)
        return [(unmet.path, unmet.sentence) for each in played for unmet in each.unmet]

    return play


SCRIPTS = {
    "handles and answers": """
        server: flights
        steps:
          - name: held
            method: tools/call
            params: {name: hold_flight, arguments: {flight_id: WL101}}
          - method: tools/call
            params:
              name: book_flight
              arguments: {reservation_id: "${held.result.structuredContent.reservation_id}"}
            answers: [{name: Ada}]
            expect: {result.structuredContent.passenger: Ada, result.isError: false}
    """,
    "mistakes": """
        method: tools/list
        steps:
          - {omit: _meta, expect: {error.code: -32602}}
          - {omit: [clientCapabilities], expect: {error.code: -32602}}
          - meta: {protocolVersion: 1999-01-01}
            expect: {error.code: -32022, error.data.requested: 1999-01-01}
          - {envelope: {id: null}, expect: {error.code: -32600}}
          - {raw: "{oops", expect: {error.code: -32700}}
    """,
    "cancelling": """
        method: tools/call
        params: {name: count_slowly, arguments: {to: 100, delay_ms: 30}}
        cancel_after: 2
        expect: {notifications.1.params.progress: 2, result: null}
    """,
    "listening": """
        server: calendar
        steps:
          - method: subscriptions/listen
            params: {notifications: {resourceSubscriptions: ["calendar://events"]}}
            background: true
            cancel_after: 2
            expect: {notifications.-1.method: {contains: updated}, notifications.length: 2}
          - method: tools/call
            params: {name: create_event, arguments: {title: Fly, start: 2027-05-11}}
    """,
    "denial": "{method: tools/call, params: {name: ping}, consent: deny, expect: {denied: true}}",
    "an older era": """
        server: email
        era: legacy
        capabilities: [roots]
        method: tools/call
        params: {name: list_export_folders}
        answers: [["file:///trips"]]
        expect: {result.content.0.text: {contains: trips}, era: legacy}
    """,
    "dotted keys": """
        method: server/discover
        expect: {result._meta.io.modelcontextprotocol/serverInfo.name: demo}
    """,
}


@pytest.mark.parametrize("name", SCRIPTS)
async def test_a_script_meets_its_expectations(host, connect, transport, name):
    steps = parse_steps(yaml.safe_load(SCRIPTS[name]) | {"transport": transport})
    played = await run(steps, host, connect)
    assert [each.unmet for each in played] == [[]] * len(steps)
    assert (host.user.asked, host.user.questions) == ([], [])
    assert host.capabilities == DEFAULT_CAPABILITIES


async def test_headers_and_the_http_method_can_be_changed(play):
    assert not await play("""
        - {method: tools/list, omit: Mcp-Method, expect: {status: 400, error.code: -32020}}
        - {method: tools/list, headers: {Mcp-Method: ping}, expect: {error.code: -32020}}
        - {http_method: GET, expect: {status: 405, headers.Allow: {contains: POST}}}
    """)


async def test_a_listen_stays_open_while_another_user_acts(host, play):
    assert not await play("""
        server: calendar
        steps:
          - method: subscriptions/listen
            params: {notifications: {resourceSubscriptions: ["calendar://events"]}}
            expect: {notifications.length: 1}
          - user: bob
            method: tools/call
            params: {name: create_event, arguments: {title: Fly, start: 2027-05-11}}
    """)
    assert events(host, "cancel") == [host.trace[len(host.trace)]]


async def test_what_is_unmet_is_blamed_on_its_key(play):
    unmet = await play("""
        steps:
          - {method: tools/list, expect: {error.code: -32602}}
          - {method: tools/list, params: {cursor: "${previous.result.nextCursor}"}}
          - {method: tools/list, omit: Mcp-Metod}
          - {method: tools/list, server: nope}
    """)
    assert [path for path, _ in unmet] == [
        ("steps", 0, "expect", "error.code"),
        ("steps", 1, "params"),
        ("steps", 2, "omit"),
        ("steps", 3),
    ]
    assert unmet[0][1] == "Expected `error.code` to be -32602, but found nothing."
    assert "Did you mean `Mcp-Method`?" in unmet[2][1]


async def test_ask_leaves_consent_to_the_hosts_user(host, play):
    host.user.decision = "deny"
    await play("{say: Ping it, method: tools/call, params: {name: ping}, consent: ask}")
    assert [entry.kind for entry in host.trace] == ["say", "proposal", "consent"]


async def test_a_step_can_be_drafted_without_sending(host, connect):
    [step] = parse_steps({"method": "tools/list", "headers": {"Mcp-Method": "wrong"}})
    assert ("Mcp-Method", "wrong") in Player(host, connect).draft(step).headers
    assert sent(host) == []


@pytest.mark.parametrize(
    ("text", "path", "words"),
    [
        ("metod: tools/list", ("metod",), "Did you mean `method`"),
        ("steps: [{method: a, era: modren}]", ("steps", 0, "era"), "Did you mean `modern`"),
        ("{method: a, expect: {eror.code: 1}}", ("expect", "eror.code"), "Did you mean `error`"),
        ("{method: a, params: [1]}", ("params",), "mapping"),
        ("{method: a, params: {a: '${x.result}'}}", ("params",), "No earlier step"),
        ("{raw: {a: 1}}", ("raw",), "quotes"),
        ("{method: a, params: {n: .nan}}", ("params", "n"), "no such value"),
        ("server: demo", (), "needs a `method`"),
        ("tools/list", (), "mapping"),
        ("steps: []", (), "no steps"),
        ("&a {params: *a}", ("params",), "refers to itself"),
    ],
)
def test_a_mistake_in_a_script_is_located(text, path, words):
    with pytest.raises(ScriptError, match=words) as raised:
        parse_steps(yaml.safe_load(text))
    assert raised.value.path == path
