"""A course of missions: the manual's examples, and those that use the rest of the language."""

import shutil
from pathlib import Path

from lessons.course.markup.structure import scan

HERE = Path(__file__).parent


def examples():
    manual = (HERE.parents[2] / "docs/authoring.md").read_text(encoding="utf-8")
    fences = [node.text for node in scan(manual) if node.kind == "fence"]
    return [text for text in fences if text.startswith("```mission")]


def write_course(folder):
    shutil.copytree(HERE / "course", folder)
    text = "\n\nSome prose.\n\n".join(["# Four kinds", *examples()])
    (folder / "00-kinds.md").write_text(text, encoding="utf-8")
    return folder
