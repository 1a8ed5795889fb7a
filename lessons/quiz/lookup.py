"""From a stored answer back to its question, which may have been removed since."""

from collections.abc import Mapping
from functools import lru_cache

from lessons.course.model import Course, Lesson, Question

#: The id of a lesson or an exam bank, and that of a question in it.
Key = tuple[str, str]


def key_of(question: Question) -> Key:
    return question.lesson_id, question.id


@lru_cache(maxsize=2)
def _files(course: Course) -> Mapping[str, Lesson]:
    return {file.id: file for file in course.lessons + course.banks}


def question_at(course: Course, key: Key) -> Question | None:
    """Renders only the file that holds it."""
    file = _files(course).get(key[0])
    return next((each for each in file.questions if each.id == key[1]), None) if file else None


def lesson_of(course: Course, question: Question) -> Lesson | None:
    """None for an exam question."""
    file = _files(course)[question.lesson_id]
    return None if file in course.banks else file
