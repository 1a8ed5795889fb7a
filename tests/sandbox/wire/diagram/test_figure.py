from xml.etree import ElementTree

import pytest

from sandbox.wire.diagram import inline_svg, mermaid_svg, parse_mermaid
from sandbox.wire.diagram.figure import COLUMN, PHONE
from tests.sandbox.wire.diagram.samples import EVERYTHING, WORDY


def drawn(text):
    return ElementTree.fromstring(inline_svg(parse_mermaid(text)))


def test_a_page_gets_no_styles_or_ids():
    for node in drawn(EVERYTHING).iter():
        assert node.tag != "style"
        assert not {"style", "id"} & set(node.attrib)


def test_each_arrow_is_marked():
    arrows = drawn("sequenceDiagram\nA->>B: ask\nB-->>A: tell").findall(".//*[@data-arrow]")
    assert [(a.get("data-seq"), a.get("data-arrow"), "".join(a.itertext())) for a in arrows] == [
        ("1", "solid", "ask"),
        ("2", "dashed", "tell"),
    ]


def test_a_wordy_diagram_is_wrapped_to_the_column_and_loses_no_word():
    picture = drawn(WORDY)
    assert int(picture.get("width")) <= COLUMN
    words = " ".join("".join(node.itertext()) for node in picture.iter("text")).split()
    assert "An MCP request that carries no token at all" in " ".join(words)
    assert "WWW-Authenticate" in words


@pytest.mark.parametrize(("parties", "shrinks"), [(4, True), (20, False)])
def test_a_diagram_shrinks_only_while_it_stays_readable(parties, shrinks):
    text = "sequenceDiagram\n" + "".join(f"actor A{n}\n" for n in range(parties))
    assert ("fit" in drawn(text).get("class").split()) == shrinks


def test_an_activation_runs_from_its_request_to_its_response():
    picture = drawn("sequenceDiagram\nA->>+B: ask\nB-->>-A: tell\nA->>B: more")
    bar = picture.find(".//rect[@class='bar']")
    top, height = float(bar.get("y")), float(bar.get("height"))
    ys = [float(g[0].get("d").split()[1].split("H")[0]) for g in picture.findall(".//*[@data-seq]")]
    assert [top < y < top + height for y in ys] == [True, True, False]


def test_a_file_stands_alone():
    root = ElementTree.fromstring(mermaid_svg(EVERYTHING))
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert root.findtext("{*}title") == "Everything at once"
    assert "3. Host to Weather server (remote): tools/call." in root.findtext("{*}desc")
    style = root.findtext("{*}style")
    assert "var(" not in style
    assert "#4f3fd1" in style.partition("prefers-color-scheme: dark")[0]
    assert "#a99fff" in style.partition("prefers-color-scheme: dark")[2]


def test_a_little_more_wrapping_is_spent_to_fit_a_phone():
    arrows = "A->>B: request (id: 2, original params + inputResponses)\n" + "B-->>A: result\n" * 3
    assert int(drawn(f"sequenceDiagram\n{arrows}").get("width")) <= PHONE
