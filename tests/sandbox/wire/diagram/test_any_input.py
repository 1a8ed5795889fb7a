"""Whatever goes in, well-formed SVG comes out, and text stays text."""

from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from sandbox.wire.diagram import (
    MermaidError,
    TraceDrawing,
    is_sequence_diagram,
    mermaid_svg,
    parse_mermaid,
    to_mermaid,
    trace_svg,
)
from sandbox.wire.diagram.model import Arrow
from sandbox.wire.diagram.text import CODE, LABEL, one_line, reveal
from sandbox.wire.trace import EventKind, HttpHead, Transport
from tests.sandbox.wire.diagram.traces import Recording

TAGS = {"svg", "g", "title", "desc", "style", "rect", "line", "path", "circle", "text", "tspan"}
AWKWARD = [
    *['"><script>', "' onload='", "]]>", "&amp;", "#59;", "<br/>", "; A->>B: x", "\nend\n"],
    *["%%{init: {}}%%", "wrap:", "\u202e", "\ud800", "\uffff", "\x00", "\r", " ", "e\u0301"],
]
texts = st.lists(st.text(max_size=12) | st.sampled_from(AWKWARD), max_size=5).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)
KEYS = "name uri progress total code isError resultType taskId status tools nextCursor cursor"
members = values | st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=3)
bodies = st.binary(max_size=8) | st.dictionaries(
    st.sampled_from(["id", "method", "params", "result", "error"]),
    members | st.sampled_from(["notifications/progress", "notifications/cancelled"]),
    max_size=3,
)
heads = st.builds(HttpHead, method=texts, url=texts, status=st.integers(0, 999))


@st.composite
def traces(draw):
    trace = Recording()
    for _ in range(draw(st.integers(0, 6))):
        common = {"server": draw(texts), "exchange": draw(st.integers(0, len(trace)))}
        if draw(st.booleans()):
            trace.event(draw(st.from_type(EventKind)), draw(texts), **common)
            continue
        trace.message(
            draw(bodies),
            outbound=draw(st.booleans()),
            transport=draw(st.from_type(Transport)),
            http=draw(st.none() | heads),
            sse_event=draw(st.sampled_from([None, "message", "endpoint"])),
            protocol=draw(st.sampled_from(["mcp", "mcp", "oauth"])),
            **common,
        )
    return trace


names = st.sampled_from("ABC")
statements = st.one_of(
    st.builds("{}{}{}: {}".format, names, st.sampled_from(["->>", "--x+", "<<->>"]), names, texts),
    st.builds("Note {} {}: {}".format, st.sampled_from(["over", "left of"]), names, texts),
    st.builds("actor {} as {}".format, names, texts),
    st.builds("box {}\nactor {}\nend".format, texts, names),
    st.builds(
        "{0} {1}\n{1}->>{2}: x".format, st.sampled_from(["create actor", "destroy"]), names, names
    ),
    st.builds("title {}".format, texts),
    st.sampled_from(["autonumber", "activate A", "activate B\ndeactivate B", "deactivate A"]),
)
scripts = st.recursive(
    statements,
    lambda inner: st.one_of(
        st.lists(inner, max_size=4).map("\n".join),
        st.builds("alt {}\n{}\nelse\n{}\nend".format, texts, inner, inner),
        st.builds("rect red\n{}\nend".format, inner),
    ),
    max_leaves=8,
)


def assert_inert(markup):
    for node in ElementTree.fromstring(markup.encode()).iter():
        assert node.tag.rpartition("}")[2] in TAGS
        assert not [name for name in node.attrib if name.startswith(("on", "href", "style"))]
    assert "\u202e" not in markup


@given(scripts | texts)
def test_mermaid_text_is_drawn_or_refused_at_a_line(script):
    text = f"sequenceDiagram\n{script}"
    assert is_sequence_diagram(text)
    try:
        assert_inert(mermaid_svg(text))
    except MermaidError as error:
        assert 1 <= error.line <= len(text.splitlines())


@given(traces(), st.booleans())
def test_any_trace_is_drawn_and_exported(trace, people):
    drawing = TraceDrawing(people=people)
    rows = [row for entry in trace if (row := drawing.add(entry))]
    for markup in [drawing.head(), trace_svg(trace), *(row.svg for row in rows)]:
        assert_inert(markup)
    assert len(parse_mermaid(to_mermaid(trace)).steps) == len(rows)


@given(texts, texts)
def test_a_servers_text_survives_the_mermaid_export_as_text(server, words):
    trace = Recording()
    request = trace.send(f"x{words}x", server=f"x{server}x")
    [arrow] = parse_mermaid(to_mermaid(trace)).steps
    assert isinstance(arrow, Arrow)
    assert arrow.label == one_line(request.method, 80)
    assert arrow.target.label == one_line(request.server, 60)


@given(texts.map(reveal), st.integers(150, 300), st.sampled_from([LABEL, CODE]))
def test_wrapping_fits_and_loses_nothing(text, room, font):
    for lines in (font.wrap(text * 4, room), font.balance(text * 4, room)):
        assert font.widest(lines) <= room + 0.01
        assert "".join("".join(lines).split()) == "".join((text * 4).split())
