import pytest

from sandbox.wire.diagram import MermaidError, describe, is_sequence_diagram, mermaid, parse_mermaid


def parse(*lines):
    return parse_mermaid("\n".join(["sequenceDiagram", *lines]))


def told(*lines):
    return describe(parse(*lines))[1:]


@pytest.mark.parametrize(
    ("arrow", "dashed", "tip", "both_ways"),
    [
        ("->", False, "none", False),
        ("-->", True, "none", False),
        ("->>", False, "filled", False),
        ("-->>", True, "filled", False),
        ("<<->>", False, "filled", True),
        ("<<-->>", True, "filled", True),
        ("-x", False, "cross", False),
        ("--x", True, "cross", False),
        ("-)", False, "open", False),
        ("--)", True, "open", False),
    ],
)
@pytest.mark.parametrize("space", ["", " "])
def test_every_arrow_is_read(arrow, dashed, tip, both_ways, space):
    [step] = parse(f"My-host{space}{arrow}{space}The server{space}: a: b->>c").steps
    assert (step.dashed, step.tip, step.both_ways) == (dashed, tip, both_ways)
    assert (step.source.label, step.target.label) == ("My-host", "The server")
    assert step.label == "a: b->>c"


@pytest.mark.parametrize("name", ["api-x1", "Link", "Endpoint", "Note", "サーバー", "Loop"])
def test_a_name_is_not_taken_for_syntax(name):
    assert told(f"{name} ->> B: hi") == [f"{name} to B: hi."]


@pytest.mark.parametrize(
    ("source", "label"),
    [
        ("application/json; charset=utf-8", "application/json; charset=utf-8"),
        ("done;", "done"),
        ("a<br/>b<BR>c <br /> d", "a\nb\nc\nd"),
        ("#9829; #35;1 #quot;a#quot; &lt;b&gt;#59;", '♥ #1 "a" <b>;'),
        ("#60;br/#62;", "<br/>"),
        ("issue #12 is 100%% <signed JWT>", "issue #12 is 100%% <signed JWT>"),
        ("#nothing; here", "#nothing; here"),
        ("#notes; here", "#notes; here"),
        ("wrap: long", "long"),
        ("a\u202eb", "a\\u202eb"),
        ("", ""),
    ],
)
def test_labels_are_read_as_written(source, label):
    assert parse(f"A->>B: {source}").steps[0].label == label


def test_a_semicolon_before_another_statement_separates_them():
    diagram = parse_mermaid("sequenceDiagram; loop daily; A->>B: one; B-->>A: two; end")
    assert describe(diagram)[1:] == [
        "Repeatedly: daily.",
        "A to B: one.",
        "B to A: two.",
        "End of the loop.",
    ]


def test_the_description_tells_the_whole_diagram():
    diagram = parse(
        "title A call",
        "box Aqua The app",
        "actor U as User",
        "end",
        'participant S@{ "type": "database", "alias": "Store" }',
        "autonumber 10 5",
        "alt found",
        "U->>+S: get",
        "else",
        "rect rgb(0, 0, 0)",
        "S--x-U: lost",
        "end",
        "end",
        "autonumber off",
        "create participant W",
        "S->>W: start",
        "destroy W",
        "W->>W: Done?",
        "note over U,S: that is all",
    )
    assert describe(diagram) == [
        "A call.",
        "Participants: User (in The app), Store, W.",
        "One alternative: found.",
        "10. User to Store: get.",
        "Otherwise.",
        "15. Store to User, marked with a cross: lost.",
        "End of the alternatives.",
        "W is created.",
        "Store to W: start.",
        "W to itself: Done?",
        "W ends.",
        "Note on User and Store: that is all.",
    ]


PREAMBLE = '\ufeff---\r\ntitle: "Hi"\r\n---\r\n%%{init: {\r\n"a": 1}}%%\r\n%% why\r\n\r\n'


def test_a_file_as_saved_reads_like_a_clean_one():
    text = PREAMBLE + "sequenceDiagram\r\n\tA->>B:\xa0x \r\n"
    assert is_sequence_diagram(text)
    assert describe(parse_mermaid(text)) == describe(parse("title Hi", "A->>B: x"))


def test_lines_are_counted_through_the_preamble():
    with pytest.raises(MermaidError) as caught:
        parse_mermaid(PREAMBLE + "sequenceDiagram\r\nend")
    assert caught.value.line == 9


@pytest.mark.parametrize("text", ["", "graph TD\nsequenceDiagram", '{"a": "sequenceDiagram"}'])
def test_other_text_is_not_a_sequence_diagram(text):
    assert not is_sequence_diagram(text)
    with pytest.raises(MermaidError, match="Begin with"):
        parse_mermaid(text)


@pytest.mark.parametrize(
    ("lines", "line", "remedy"),
    [
        (["A->>B: x", "alt y", "A->>B: z"], 3, "Add “end”"),
        (["end"], 2, "nothing to close"),
        (["loop", "else"], 3, "inside “alt”"),
        (["A->>B"], 2, "no colon"),
        (["A=>B: x"], 2, "A->>B: text"),
        (["particpant A"], 2, "Did you mean “participant”"),
        (["participant"], 2, "participant Name"),
        (["Note A: x"], 2, "Note over A,B"),
        (["Note over A,: x"], 2, "name is missing"),
        (["A->>-B: x"], 2, "“A” is not active"),
        (["autonumber on"], 2, "autonumber off"),
        (["box", "A->>B: x"], 3, "only participants"),
        (["loop", "box"], 3, "cannot go inside"),
        (["create actor C", "A->>B: x"], 3, "must involve “C”"),
        ([], 1, "empty"),
        (["loop"] * 99, mermaid.MAX_DEPTH + 2, "nested"),
        ([f"actor A{n}" for n in range(99)], mermaid.MAX_PARTICIPANTS + 2, "participants"),
        (["A->>B: x"] * 9999, mermaid.MAX_STATEMENTS + 2, "Split"),
        (["A->>B: " + "x" * mermaid.MAX_LINE], 2, "Shorten"),
        (["x" * mermaid.MAX_CHARACTERS], 1, "Split"),
    ],
)
def test_a_mistake_is_reported_at_its_line_with_a_remedy(lines, line, remedy):
    with pytest.raises(MermaidError, match=remedy) as caught:
        parse(*lines)
    assert caught.value.line == line
