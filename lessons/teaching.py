"""Where a question's subject is taught.

A quiz question has its own lesson. An exam question has only competencies, each taught in several
lessons, so it gets the section whose words best match its own.
"""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from lessons.course.model import Course, Lesson, Question
from lessons.quiz.lookup import Key, key_of, lesson_of
from lessons.search.query import fold, stems
from lessons.search.sections import markup, sections

#: How much more a match counts in a lesson that shares a competency with the question.
SHARED_COMPETENCY = 1.25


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


@lru_cache(maxsize=1)
def _exam_places(course: Course) -> Mapping[Key, Place]:
    places: list[Place] = []
    found = {}
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE sections USING fts5(heading, text, tokenize='ascii')")
        for lesson in course.lessons:
            for section in sections(*markup(lesson)):
                texts = (f"{lesson.title} {section.heading}", section.text)
                places.append(Place(lesson, section.anchor, section.heading))
                index.execute(
                    "INSERT INTO sections VALUES (?, ?)",
                    [" ".join(stems(fold(text))) for text in texts],
                )
        for question in course.exam_questions:
            wanted = " OR ".join(f'"{word}"' for word in sorted(_words(question))) or '""'
            matches = index.execute(
                "SELECT rowid, -bm25(sections, 3, 1) FROM sections WHERE sections MATCH ?", [wanted]
            )
            scores = {places[row - 1]: score for row, score in matches}
            # Where no word matches, a lesson on the competency is still somewhere to go.
            own = [
                each for each in course.lessons if {*each.competencies} & {*question.competencies}
            ]
            scores = dict.fromkeys(map(Place, own), 0) | scores
            weighed = {
                place: score * (SHARED_COMPETENCY if place.lesson in own else 1)
                for place, score in scores.items()
            }
            if weighed:
                found[key_of(question)] = max(weighed, key=weighed.__getitem__)
    return found


def place_of(course: Course, question: Question) -> Place | None:
    lesson = lesson_of(course, question)
    return Place(lesson) if lesson else _exam_places(course).get(key_of(question))
