"""No input makes the linter, the importers or the exporters raise."""

import contextlib
import json
import random
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from sandbox.wire import jsontext
from sandbox.wire.exports import to_har
from sandbox.wire.fields import explain_field
from sandbox.wire.lint import RULES, examples, lint
from sandbox.wire.lint.samples.kit import trace_of
from sandbox.wire.logs import UnreadableLog, read_log
from sandbox.wire.logs.exported import ENTRIES_FIELD
from sandbox.wire.snippets import as_curl, as_python

TRACES = [trace for rule in RULES for trace in examples(rule)]
ODDITIES = [
    None,
    True,
    0,
    -1,
    1.5,
    10**400,
    "",
    "é\n\x1b",
    "\ud800",
    "http://[",
    [],
    [[]],
    [{}],
    {},
    {"": {}},
]

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["jsonrpc", "id", "method", "params", "result", "error", "log", "entries"]
            ),
            inner,
        )
    ),
    max_leaves=10,
)


def slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def mutated(text, chance):
    """The JSON with one member removed, or replaced by an oddity or by another member."""
    holder = [json.loads(text)]
    places = list(slots(holder))
    (container, key), (source, other) = chance.choice(places), chance.choice(places)
    if container is not holder and chance.random() < 0.15:
        del container[key]
    else:
        container[key] = json.loads(json.dumps(chance.choice([*ODDITIES, source[other]])))
    return json.dumps(holder[0]).encode()


def exercise(trace):
    for finding in lint(trace):
        assert finding.message.encode()
    assert len(read_log(to_har(trace).encode())) == len(trace)
    for message in trace.messages():
        if message.outbound and message.http:
            assert as_curl(message).encode()
            assert as_python(message).encode()
        for token in () if message.json_error else jsontext.tokens(message.text):
            assert explain_field(token.path, message, message.method) != ""


def exercise_log(data):
    trace = None
    with contextlib.suppress(UnreadableLog):
        trace = read_log(data)
    if trace is not None:
        exercise(trace)


@given(st.binary() | st.text('{}[]",:\n\r 1jsonrpc').map(str.encode))
def test_junk(data):
    exercise_log(data)


@given(st.lists(json_values, max_size=4), st.sampled_from([None, 1]))
def test_json_of_any_shape(values, indent):
    exercise_log("\n".join(json.dumps(value, indent=indent) for value in values).encode())


def mutate_traffic(chance):
    entries = [*chance.choice(TRACES).messages()]
    index = chance.randrange(len(entries))
    if not entries[index].json_error:
        entries[index] = replace(entries[index], raw=mutated(entries[index].text, chance))
    exercise(trace_of(entries))
    lines = [entry.raw for entry in (*entries, *chance.choice(TRACES).messages())]
    chance.shuffle(lines)
    with contextlib.suppress(UnreadableLog):
        lint(read_log(b"\n".join(lines)))


def mutate_har(chance):
    har = json.loads(to_har(chance.choice([t for t in TRACES if t[1].http])))
    if chance.random() < 0.6:
        del har["log"][ENTRIES_FIELD]
    exercise_log(mutated(json.dumps(har), chance))


def test_mutated_traffic():
    for seed in range(400):
        mutate_traffic(random.Random(seed))


def test_mutated_har_files():
    for seed in range(200):
        mutate_har(random.Random(seed))
