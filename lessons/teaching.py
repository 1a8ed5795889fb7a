"""Where a question's subject is taught.

A quiz question has its own lesson. An exam question gets the section whose words best match
its own, in the lesson that it names or, failing that, in those that share a competency with it.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from lessons.course.model import Course, Lesson, Question
from lessons.quiz.lookup import Key, key_of, lesson_of
from lessons.search.query import fold, stems
from lessons.search.sections import markup, sections

_RANKED = "SELECT rowid FROM sections WHERE sections MATCH ? ORDER BY bm25(sections, 2, 1)"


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


@lru_cache(maxsize=1)
def _exam_places(course: Course) -> Mapping[Key, Place]:
    places: list[Place] = []
    found = {}
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE sections USING fts5(heading, text, tokenize='ascii')")
        for lesson in course.lessons:
            for section in sections(*markup(lesson)):
                places.append(Place(lesson, section.anchor, section.heading))
                texts = [" ".join(stems(fold(text))) for text in (section.heading, section.text)]
                index.execute("INSERT INTO sections VALUES (?, ?)", texts)
        for question in course.exam_questions:
            wanted = " OR ".join(f'"{word}"' for word in sorted(_words(question))) or '""'
            ranked = [places[row - 1] for (row,) in index.execute(_RANKED, [wanted])]
            if lessons := _candidates(course, question):
                within = (place for place in ranked if place.lesson in lessons)
                found[key_of(question)] = next(within, Place(lessons[0]))
    return found


def place_of(course: Course, question: Question) -> Place | None:
    lesson = lesson_of(course, question)
    return Place(lesson) if lesson else _exam_places(course).get(key_of(question))
