"""Writes a first draft of a lesson."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from string import Template

from lessons.course import names
from lessons.course.folder import SUFFIXES
from lessons.course.loader import load
from lessons.course.model import Course

_DRAFT = Path(__file__).with_name("new-lesson.md")


def new_lesson(root: Path, title: str, track: str) -> Path:
    """Raises `ValueError` with a sentence to show, or `OSError`. Overwrites nothing."""
    name = names.slug(title)[:60].strip("-")
    if not name:
        raise ValueError("The title needs a letter or a digit in it.")
    if track and not names.slug(track):
        raise ValueError("The track's name needs a letter or a digit in it.")
    root.mkdir(parents=True, exist_ok=True)
    course = load(root)
    files = course.files
    folder = _existing_track(course, track) or (_new_track(root, track) if track else root)
    siblings = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES]
    if same := next((path for path in siblings if names.file_slug(path.stem) == name), None):
        raise ValueError(f"{same} is already there. Edit it, or choose another title.")
    id = names.unused(name, {lesson.id for lesson in files})
    path = folder / f"{_next_number(siblings):02}-{name}.md"
    with path.open("x", encoding="utf-8") as file:
        draft = Template(_DRAFT.read_text(encoding="utf-8"))
        file.write(draft.substitute(id=id, title=_quoted(title)))
    return path


def _existing_track(course: Course, wanted: str) -> Path | None:
    """The folder of the track with that name or title or, if none is named, of the last."""
    for track in reversed(course.tracks):
        if not wanted or names.file_slug(wanted) in (track.slug, names.slug(track.title)):
            return track.lessons[0].path.parent
    return None


def _new_track(root: Path, track: str) -> Path:
    folders = [path for path in root.iterdir() if path.is_dir()]
    name = names.file_slug(track)
    if empty := next((path for path in folders if names.file_slug(path.name) == name), None):
        return empty
    numbered = name != names.slug(track)
    folder = root / (names.slug(track) if numbered else f"{_next_number(folders):02}-{name}")
    folder.mkdir()
    if names.file_title(folder.name) != (title := names.file_title(track)):
        (folder / "index.md").write_text(f"---\ntitle: {_quoted(title)}\n---\n", encoding="utf-8")
    return folder


def _next_number(paths: Iterable[Path]) -> int:
    numbers = (re.match(r"[0-9]+", path.name) for path in paths)
    return max((int(number[0]) for number in numbers if number), default=0) + 1


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
