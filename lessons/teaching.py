"""Where a question's subject is taught.

A quiz question has its own lesson. An exam question gets the section whose words best match
its own, in the lesson that it names or, failing that, in those that share a competency with it.
"""

import json
import sqlite3
import threading
import weakref
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from lessons.course.model import Course, Lesson, Question
from lessons.quiz.lookup import Key, key_of, lesson_of
from lessons.search.query import fold, stems
from lessons.search.sections import markup, sections

_TABLE = "CREATE VIRTUAL TABLE sections USING fts5(heading, text, tokenize='ascii')"
# Without the `+`, SQLite would run the search again for each of the rows.
_BEST = """SELECT rowid FROM sections
    WHERE sections MATCH ? AND +rowid IN (SELECT value FROM json_each(?))
    ORDER BY bm25(sections, 2, 1) LIMIT 1"""


@dataclass(frozen=True)
class Place:
    lesson: Lesson
    anchor: str = ""
    heading: str = ""

    @property
    def url(self) -> str:
        return self.lesson.url + (f"#{quote(self.anchor)}" if self.anchor else "")


def _words(question: Question) -> set[str]:
    """Wrong options are left out: they are often about something else."""
    right = (each.html + " " + each.explanation_html for each in question.options if each.correct)
    parts = (question.prompt_html, question.body_html, question.explanation_html, *right)
    text = " ".join(each.text for each in sections("", *(f"<p>{part}</p>" for part in parts)))
    return set(stems(fold(" ".join((text, *question.answers)))))


def _candidates(course: Course, question: Question) -> Sequence[Lesson]:
    if named := course.by_slug.get(question.taught_in):
        return [named]
    shared = set(question.competencies).intersection
    return [lesson for lesson in course.lessons if shared(lesson.competencies)] or course.lessons


class _Sections:
    """A course's, ranked for each exam question when it is first asked about."""

    def __init__(self, course: Course) -> None:
        self._course, self._lock = course, threading.Lock()
        self._found: dict[Key, Place] = {}
        self._places: list[Place] = []
        self._rows: dict[Lesson, list[int]] = defaultdict(list)
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._index.close)
        self._index.execute(_TABLE)
        for lesson in course.lessons:
            for section in sections(*markup(lesson)):
                self._places.append(Place(lesson, section.anchor, section.heading))
                self._rows[lesson].append(len(self._places))
                texts = [" ".join(stems(fold(text))) for text in (section.heading, section.text)]
                self._index.execute("INSERT INTO sections VALUES (?, ?)", texts)

    def place_of(self, question: Question) -> Place:
        with self._lock:
            if (key := key_of(question)) not in self._found:
                lessons = _candidates(self._course, question)
                rows = json.dumps([row for lesson in lessons for row in self._rows[lesson]])
                wanted = " OR ".join(f'"{word}"' for word in sorted(_words(question))) or '""'
                best = self._index.execute(_BEST, [wanted, rows]).fetchone()
                self._found[key] = self._places[best[0] - 1] if best else Place(lessons[0])
            return self._found[key]


indexed = lru_cache(maxsize=1)(_Sections)


def place_of(course: Course, question: Question) -> Place | None:
    if lesson := lesson_of(course, question):
        return Place(lesson)
    return indexed(course).place_of(question) if course.lessons else None
