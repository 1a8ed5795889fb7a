"""The top of the home page for someone who has been here before."""

from typing import Any

from learners.models import Learner
from lessons.course.model import Course, Lesson
from lessons.history import History
from lessons.missions.models import Record
from lessons.models import Standing
from lessons.quiz.sitting import Sitting
from lessons.readiness import readiness
from lessons.review.schedule import Schedule


def _solved_so_far(standing: Standing, lesson: Lesson) -> int | None:
    """None if its quiz has not been begun."""
    sitting = Sitting.of(standing, lesson)
    return sum(map(sitting.solved, lesson.questions)) if sitting.attempts else None


def build(course: Course, standing: Standing, upcoming: Lesson | None) -> dict[str, Any] | None:
    """The context for `study/desk.html`. None for a newcomer."""
    visitor = standing.visitor
    if not (course.lessons and Learner.objects.filter(id=visitor.id).exists()):
        return None
    history = History.of(visitor, course)
    records = [
        record
        for record in Record.objects.of(visitor).order_by("-touched")
        if record.mission_id in course.missions
    ]
    begun = any(lesson.id in standing.rounds for lesson in course.lessons)
    if not (begun or history.exams or records):
        return None
    unsolved = (course.missions[each.mission_id][1] for each in records if not each.solved)
    return {
        "begun": begun,
        "answered": _solved_so_far(standing, upcoming) if upcoming else None,
        "mission": next(unsolved, None),
        "history": history,
        "schedule": Schedule.of(history),
        "readiness": readiness(course, history),
    }
