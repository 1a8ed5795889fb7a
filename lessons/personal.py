"""How a learner's quiz history is merged on signing in, and named in an export."""

from datetime import datetime

from learners.belongings import Kind, describe, fold
from lessons.course import library
from lessons.exam.models import Exam
from lessons.models import Attempt, Progress
from lessons.review.models import Review


def _learned_together(one: Progress, other: Progress, round: int) -> datetime | None:
    """When the quiz was completed, if each browser answered a part of it."""
    lesson = next((each for each in library.current().lessons if each.id == one.lesson_id), None)
    right = Attempt.objects.filter(
        learner_id__in=(one.learner_id, other.learner_id),
        lesson_id=one.lesson_id,
        round=round,
        correct=True,
    )
    solved = dict(right.order_by("-at").values_list("question_id", "at"))
    asked = [question.id for question in lesson.questions] if lesson else []
    return max(solved[id] for id in asked) if asked and solved.keys() >= set(asked) else None


def _furthest(one: Progress, other: Progress) -> None:
    round = max(one.round, other.round)
    learned = min(filter(None, (one.learned, other.learned)), default=None)
    fold(
        one,
        other,
        round=round,
        learned=learned or _learned_together(one, other, round),
        touched=max(one.touched, other.touched),
    )


_SAME_ANSWER = ("lesson_id", "question_id", "round", "version", "chosen")

describe(Progress, Kind("lesson begun", "lessons begun", _furthest))
describe(Attempt, Kind("quiz answer", "quiz answers", same=_SAME_ANSWER))
describe(Review, Kind("review answer", "review answers"))
describe(Exam, Kind("practice exam", "practice exams"))
