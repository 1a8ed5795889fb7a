"""What a new instructor does: `newlesson`, and the examples in the manual."""

import re
from dataclasses import fields
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from lessons.course.competencies import COMPETENCIES
from lessons.course.loader import load
from lessons.course.markup.structure import scan
from sandbox.host.steps import Step
from tests.lessons.check.checking import checkcourse
from tests.lessons.course.writing import write

MANUAL = (Path(__file__).parents[3] / "docs/authoring.md").read_text(encoding="utf-8")


def newlesson(root, *arguments):
    call_command("newlesson", *arguments, "--course", str(root), stdout=StringIO())


def test_the_manuals_examples_pass(tmp_path):
    fences = [node for node in scan(MANUAL) if node.kind == "fence"]
    files = {f"line{node.line}.md": node.text for node in fences if node.info == "markdown"}
    files["server.py"] = next(node.text for node in fences if node.info == "python")
    files["links.md"] = " ".join(re.findall(r"\[[\w ]+\]\(spec:[^)]*\)", MANUAL))
    status, printed = checkcourse(write(tmp_path, files), "--strict")
    assert status == 0, printed
    assert "14 lessons, 1 reference page, 7 questions and 4 exchanges, and 5 missions" in printed


def test_the_manual_names_every_competency_and_step_key():
    names = [*COMPETENCIES, *(field.name for field in fields(Step) if field.name != "path")]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_new_lessons_are_numbered_into_tracks_and_pass(tmp_path):
    root = tmp_path / "new"
    newlesson(root, 'Errors: "two" kinds, $5 #1', "--track", "MCP basics")
    newlesson(root, "Crème", "brûlée")
    newlesson(root, "Crème brûlée", "--track", "../More")
    newlesson(root, "Third", "--track", "mcp-basics")
    course = load(root)
    assert [lesson.path.relative_to(root).as_posix() for lesson in course.lessons] == [
        "01-mcp-basics/01-errors-two-kinds-5-1.md",
        "01-mcp-basics/02-creme-brulee.md",
        "01-mcp-basics/03-third.md",
        "02-more/01-creme-brulee.md",
    ]
    assert course.tracks[0].title == "MCP basics"
    assert course.lessons[0].title == 'Errors: "two" kinds, $5 #1'
    status, printed = checkcourse(root, "--strict")
    assert status == 0, printed


@pytest.mark.parametrize(("title", "words"), [("one", "already there"), ("?!", "needs a letter")])
def test_a_new_lesson_overwrites_nothing(tmp_path, title, words):
    write(tmp_path, {"01-one.md": "Mine."})
    with pytest.raises(CommandError, match=words):
        newlesson(tmp_path, title)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine."]
