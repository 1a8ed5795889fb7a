"""Reference pages, the glossary's links, and the bundled cheat sheet."""

import re

import mcp_types
import pytest
from mcp_types import methods as sdk

from lessons.course import glossary, library, spec
from lessons.course.loader import load
from sandbox.wire import headers, methods, protocol
from tests.lessons.check.checking import checkcourse
from tests.lessons.course.writing import course_of, lesson_of, write
from tests.lessons.samples import QUIZ

GLOSSARY = """\
---
reference: glossary
---

### Capability

What a side "supports" & <b>declares</b>.

### Handle

An identifier.

<!-- uses: a handle, capability handle -->

### MUST

Required.
"""


def linked(root, text):
    course = course_of(root, {"lesson.md": text, "words.md": GLOSSARY})
    parts = glossary.of(course).linked(course.lessons[0].parts)
    html = "".join(part if isinstance(part, str) else "LIVE" for part in parts)
    html = re.sub(
        r'<a class="term" href="/reference/words/#(\w+)"[^>]*>(.*?)</a>', r"[\2→\1]", html
    )
    return " ".join(re.sub("<[^>]*>", "", html).split())


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Capabilities, a capability", "[Capabilities→capability], a capability"),
        ("We handle a\nhandle", "We handle a [handle→handle]"),
        ("Copy A handles it", "Copy A handles it"),
        ("Two **handles**, a handle", "Two [handles→handle], a handle"),
        ("One capability handle", "One [capability handle→handle]"),
        ("You must, it MUST", "You must, it [MUST→must]"),
        ("Incapability, x/capability", "Incapability, x/capability"),
        ("## MUST\n\n`MUST` [*MUST*](/) MUST", "MUST MUST MUST [MUST→must]"),
        ("![a > MUST](x.svg)\n\n```\nMUST\n```\n\nMUST", "MUST [MUST→must]"),
        ("A\n\n```mcp\nmethod: tools/list\n```\n\nMUST", "A LIVE [MUST→must]"),
        ("<details>\n\nMUST MUST\n\n</details>\n\nMUST", "[MUST→must] MUST [MUST→must]"),
    ],
)
def test_only_a_terms_first_use_in_prose_is_linked(tmp_path, text, shown):
    assert linked(tmp_path, text).endswith(shown)


def test_a_definition_is_only_text(tmp_path):
    course = course_of(tmp_path, {"words.md": GLOSSARY})
    [html] = glossary.of(course).linked(["<p>capability</p>"])
    assert 'title="What a side &quot;supports&quot; &amp; declares."' in html


def test_a_reference_page_is_in_no_track(tmp_path):
    files = {"1-a.md": "[b](2-b.md#handle)", "2-b.md": GLOSSARY, "3-c.md": "C", "z/d.md": GLOSSARY}
    course = course_of(tmp_path, files)
    first, last = course.lessons
    assert (len(course.tracks), course.neighbours(first)) == (1, (None, last))
    assert [page.url for page in course.references] == ["/reference/b/", "/reference/d/"]
    assert 'href="/reference/b/#handle"' in first.parts[0]


@pytest.mark.parametrize(
    ("kind", "text", "problem"),
    [
        ("page", "[x](spec:server/tools#nowhere)", "has no heading `#nowhere`"),
        ("sheet", "[x](/reference/nowhere/)", "There is no lesson `nowhere`"),
        ("true", "[x](/lessons/r/)", "That page is at `/reference/r/`"),
        ("page", QUIZ, "has no quiz"),
        ("glossary", "### Lonely", "`Lonely` has no definition"),
        ("glosary", "", "Did you mean `glossary`?"),
        ("page", "```host\nA host\n  two words\n```", "r.md:6: Write a server as"),
    ],
)
def test_checkcourse_checks_reference_pages(tmp_path, kind, text, problem):
    write(tmp_path, {"r.md": f"---\nreference: {kind}\n---\n{text}\n"})
    status, printed = checkcourse(tmp_path, "--strict")
    assert (status, problem in printed) == (1, True), printed


def test_a_hosts_picture_shows_names_as_text(tmp_path):
    [html] = lesson_of(tmp_path, "```host\n<i>\nclient --> a: <i>\nb\n```").parts
    assert (html.count("&lt;i&gt;"), html.count("checkbox"), html.count(" checked")) == (2, 2, 1)


def test_a_sections_first_page_is_named_for_the_section():
    assert spec.link("server/index").title == "Server Features"
    assert "Overview" not in {spec.link(page).title for page in spec.pages()}


@pytest.fixture(scope="module")
def sheet():
    """Under each heading, the names that start the rows, and their next cells."""
    text = load(library.BUNDLED / "reference").pages["cheat-sheet"].path.read_text("utf-8")
    return {
        section.partition("\n")[0]: dict(re.findall(r"(?m)^\| `([^`]+)`.*?\|(.*?)\|", section))
        for section in text.split("\n## ")
    }


def current(*tables):
    return {method for table in tables for method, version in table if version == protocol.REVISION}


def test_the_cheat_sheet_has_exactly_this_revisions_methods(sheet):
    assert set(sheet["Requests"]) == current(sdk.CLIENT_REQUESTS) | set(methods.TASK_METHODS)
    notifications = current(sdk.CLIENT_NOTIFICATIONS, sdk.SERVER_NOTIFICATIONS)
    assert set(sheet["Notifications"]) == notifications | set(methods.CHANGES)
    assert all(f"`{key}`" in sheet["Notifications"][name] for name, key in methods.CHANGES.items())
    assert set(sheet["Results"]) == {"resultType", *mcp_types.CORE_RESULT_TYPES, "task"}


def test_the_cheat_sheet_has_the_error_codes_keys_and_headers(sheet):
    errors = {int(code): name.strip() for code, name in sheet["Errors"].items()}
    assert errors == protocol.ERROR_NAMES
    assert set(errors) <= {value for value in vars(mcp_types).values() if isinstance(value, int)}
    names = vars(protocol) | vars(mcp_types)
    keys = {value for name, value in names.items() if name.endswith("_KEY")}
    assert {key for key in sheet["`_meta` keys"] if "/" in key} == keys
    mirrored = {headers.VERSION_HEADER, headers.METHOD_HEADER, headers.NAME_HEADER}
    listed = {name for name in sheet["HTTP headers"] if name.lower().startswith("mcp-")}
    assert listed == {*mirrored, headers.PARAM_PREFIX + "{Name}"}
