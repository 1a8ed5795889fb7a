"""What `checkcourse` makes of missions."""

import re

import pytest

from lessons.missions import cases, checks, reading
from lessons.missions.moments import EVENT_FACTS, REQUEST_FACTS
from reference_server import catalog
from tests.lessons.check.checking import checkcourse
from tests.lessons.course.writing import course_of, lesson_of, page, write
from tests.lessons.missions.courses import HERE

SOUND = """# A lesson

```mission
id: greet
title: Greet
goal: Get a `greeting`.
checks:
  - text: Be greeted
    name: greeted
    match: {tool: greet, ok: true}
hints: [A secret hint]
solution: {method: tools/call, params: {name: greet, arguments: {name: Secret}}}
pitfall: {method: tools/list}
```
"""


def test_every_sort_of_mission_can_be_written_solved_and_failed():
    status, printed = checkcourse(HERE / "course", "--strict")
    assert status == 0, printed


def test_every_fault_is_among_them():
    written = (HERE / "course/01-curriculum.md").read_text(encoding="utf-8")
    assert [name for name in cases.FAULTS if name not in written] == []
    assert cases.FAULTS.keys() == catalog.FAULTS.keys()


def test_the_manual_names_every_key_and_fact():
    manual = (HERE.parents[2] / "docs/authoring.md").read_text(encoding="utf-8")
    names = [*reading.KEYS, *checks.KEYS, *REQUEST_FACTS, *EVENT_FACTS]
    assert [name for name in names if not re.search(rf"`{name}[`.]", manual)] == []


def test_the_page_gets_only_the_card(tmp_path):
    html = page(lesson_of(tmp_path, SOUND))
    assert "Get a <code>greeting</code>." in html
    assert not re.search("(?i)secret|greeted", html)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("hints:", "hint:", 11, "Did you mean `hints`?"),
        ("title: Greet\n", "", 3, "needs `title`"),
        ("id: greet", "id: Greet me", 4, "joined by hyphens"),
        ("title: Greet", "title: G\nkind: repare", 6, "Did you mean `repair`?"),
        ("title: Greet", "title: G\nkind: repair", 3, "needs `start`"),
        ("title: Greet", "title: G\nservers: [flihgts]", 6, "Did you mean `flights`?"),
        ("title: Greet", "title: G\nfaults: [dangling-ref]", 6, "two or more"),
        ("title: Greet", "title: G\nfaults: [dies, dangling-rf]", 6, "`dangling-ref`?"),
        ("title: Greet", "title: G\nfaults: [dies, banner-on-stdout]", 6, "only over stdio"),
        ("title: Greet", "title: G\nmodel: {method: x, if_denied: y}", 6, "no earlier call"),
        ("match:", "macth:", 10, "Did you mean `match`?"),
        ("{tool: greet,", "{tol: greet,", 10, "Did you mean `tool`?"),
        ("{tool: greet,", "{server: emial,", 10, "no `server` called `emial`"),
        ("{tool: greet,", "{tool: {contain: g},", 10, "Did you mean `contains`?"),
        ("{tool: greet,", "{decision: deny,", 10, "Add `event: consent`"),
        ("hints:", "  - {text: T, after: greted, match: {ok: true}}\nhints:", 11, "`greeted`?"),
        ("[A secret hint]", "[{a: b}]", 11, "`hints` must be text"),
        ("pitfall: {method:", "pitfall: {metod:", 13, "Did you mean `method`?"),
        ("pitfall: {", "pitfall: {server: email, ", 13, "no mission server `email`"),
        ("{method: tools/list}", "{model: {}}", 13, "no `model` to play"),
    ],
)
def test_a_mistake_is_reported_at_its_line(tmp_path, old, new, line, words):
    lesson = lesson_of(tmp_path, SOUND.replace(old, new))
    [problem] = lesson.problems
    assert (problem.line, words in problem.message) == (line, True), problem
    assert "Secret" not in page(lesson)


def test_an_unmet_check_names_the_value_that_differs(tmp_path):
    text = SOUND.replace("{tool: greet,", "{tool: greet, arguments.name: Ada,")
    assert '`arguments.name` is "Secret"' in checkcourse(write(tmp_path, {"a.md": text}))[1]


def test_a_misspelt_tool_in_a_never_is_warned_of(tmp_path):
    text = SOUND.replace("hints:", "  - {text: Once, count: 2, never: {tool: gret}}\nhints:")
    printed = checkcourse(write(tmp_path, {"a.md": text}))[1]
    assert "a.md:11: warning: No step calls `gret`" in printed
    assert "Did you mean `greet`?" in printed


def test_the_owner_is_told_of_the_ids_that_a_copied_lesson_repeats(tmp_path):
    text = f"---\nid: same\n---\n{SOUND}"
    course = course_of(tmp_path, {"a.md": text, "b.md": text})
    assert [problem.line for problem in course.by_slug["b"].problems] == [2]
    assert [(each.path.name, each.line) for each in course.problems] == [("b.md", 2), ("b.md", 7)]


def test_missions_that_prove_nothing_are_reported(tmp_path):
    changes = {
        "a": ("name: Secret", "nam: x"),
        "b": ("{tool: greet, ok: true}", "{ok: true}"),
        "c": ("name: greeted\n    match: {tool: greet, ok: true}", "never: {method: tools/list}"),
        "d": ("title: Greet", "title: G\nfaults: [no-cache-hints, no-result-type]"),
    }
    files = {
        f"{k}.md": SOUND.replace(*v).replace("id: greet", f"id: {k}") for k, v in changes.items()
    }
    files["d.md"] = re.sub(r"(?s)checks:.*", "solution: {method: tools/list}\n```\n", files["d.md"])
    status, printed = checkcourse(write(tmp_path, files | {"e.md": SOUND, "f.md": SOUND}))
    found = [
        line.rpartition(f"{tmp_path}/")[2] for line in printed.partition("\n\n")[0].split("\n")
    ]
    assert status == 1
    assert [line.partition(". ")[0] for line in found] == [
        "a.md:8: The solution does not meet “Be greeted”",
        "b.md:13: The pitfall solves the mission",
        "c.md:7: Doing nothing solves the mission",
        "c.md:12: The pitfall solves the mission",
        "d.md:8: The solution finds no evidence when `no-result-type` is drawn",
        "f.md:4: A mission in `e.md` has the id `greet`",
    ]
