import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.course.loader import Loader
from lessons.search import index as index_module
from lessons.search.index import MAX_HITS_A_PAGE, Index
from lessons.search.query import Query
from tests.lessons.course.writing import course_of, write
from tests.lessons.samples import QUIZ

WIRE = """\
# On the wire

An MCP name is meta, and input is required. The tool calls cost 32020 in all.

## Headers

A wrong `Mcp-Name` on `tools/call` gets `-32020`.

## Rounds

An `input_required` result has `params._meta`, like one capability of the cache.

## Pudding

Crème brûlée, with `<script>` & gateways. It has headers too.
"""

MISSION = """\
# Missions

```mission
id: greet
title: Say hello
goal: Greet somebody.
checks: [{text: Get it, match: {ok: true}, why: secretwhy}]
hints: [secrethint]
debrief: secretdebrief
solution: {method: tools/call, params: {name: greet, arguments: {name: secretsolution}}}
pitfall: {method: no/such}
```

<!-- secretcomment -->
"""


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    files = {
        "1-wire.md": WIRE,
        "2-fruit.md": QUIZ,
        "3-missions.md": MISSION,
        "4-long.md": "".join(f"## Part {n}\n\n{'Filler. ' * 90}A needle.\n\n" for n in range(9)),
        "5-broken.md": "# Broken\n\n## Quiz\n\n### Why?\n\n- [x] secretkey\n",
        "bank.md": "---\nexam: true\n---\nsecretintro\n\n### secretexam?\n\n- [x] A\n- [ ] B\n",
        "terms.md": "---\nreference: glossary\n---\n### Quince\n\nA hard fruit.\n",
    }
    course, index = course_of(tmp_path_factory.mktemp("course"), files), Index()
    return lambda typed: index.search(course, Query.of(typed))


def marks(hit):
    return [text for text, marked in hit.heading + hit.excerpt if marked]


@pytest.mark.parametrize(
    ("typed", "anchor"),
    [
        ("-32020", "headers"),
        ("Mcp-Name", "headers"),
        ("tools/call", "headers"),
        ("_meta", "rounds"),
        ("input_required", "rounds"),
        ("Crème", "pudding"),
    ],
)
def test_a_name_is_found_as_typed_and_not_as_its_words(search, typed, anchor):
    [hit] = search(typed)
    assert (hit.url, marks(hit)) == (f"/lessons/wire/#{anchor}", [typed])


@pytest.mark.parametrize(
    ("typed", "marked"),
    [
        ("CREME", ["Crème"]),
        ("cre\u0300me bru", ["Crème", "brûlée"]),
        ("capabilities", ["capability"]),
        ("caches", ["cache"]),
        ("gateway", ["gateways"]),
        ("capabi", ["capability"]),
        ("`mcp-name`:", ["Mcp-Name"]),
        ("crème-brûlée", ["Crème brûlée"]),
        ("quinces", ["Quince"]),
        ("somebody", ["somebody"]),
    ],
)
def test_case_accents_plurals_and_unfinished_words_are_tolerated(search, typed, marked):
    assert [marks(hit) for hit in search(typed)] == [marked]


def test_a_heading_outranks_a_mention(search):
    assert [hit.url[14:] for hit in search("header")] == ["#headers", "#pudding"]


def test_an_excerpt_shows_the_match_and_a_page_takes_few_places(search):
    hits = search("needle")
    assert [marks(hit) for hit in hits] == [["needle"]] * MAX_HITS_A_PAGE
    assert len("".join(text for text, _ in hits[0].excerpt)) < 200


@pytest.mark.parametrize("typed", ["secret", "banana", "why-cherry", "-32601", "yellow"])
def test_keys_explanations_banks_hints_and_solutions_are_not_indexed(search, typed):
    assert search(typed) == []


@pytest.mark.parametrize("typed", ["needle OR quince", "NOT needle", "text:needle", '"', "*", "_"])
def test_operators_are_only_text(search, typed):
    assert search(typed) == []


@given(st.text() | st.text("ab\"'*^:()-_/$ İß\0\u0301"))
def test_any_query_is_answered(search, typed):
    assert all(hit.url.startswith("/") for hit in search(typed))


def test_only_edited_pages_are_indexed_again(tmp_path, monkeypatch):
    loader, index = Loader([write(tmp_path, {"a.md": "Apple", "b.md": "Bean"})]), Index()

    def found(typed):
        return [hit.url for hit in index.search(loader.load(), Query.of(typed))]

    assert found("apple") == ["/lessons/a/"]
    cut, sections = [], index_module.sections
    monkeypatch.setattr(index_module, "sections", lambda *m: cut.append(m[0]) or sections(*m))
    write(tmp_path, {"a.md": "Apricots"})
    assert (found("apple"), found("apricot"), cut) == ([], ["/lessons/a/"], ["A"])
    (tmp_path / "b.md").unlink()
    assert found("bean") == []
