"""How a learner's quiz history is merged on signing in, and named in an export."""

from learners.belongings import Kind, describe, fold
from lessons.exam.models import Exam
from lessons.models import Attempt, Progress
from lessons.review.models import Review


def _furthest(one: Progress, other: Progress) -> None:
    fold(
        one,
        other,
        round=max(one.round, other.round),
        learned=min(filter(None, (one.learned, other.learned)), default=None),
        touched=max(one.touched, other.touched),
    )


_SAME_ANSWER = ("lesson_id", "question_id", "round", "version", "chosen")

describe(Progress, Kind("lesson begun", "lessons begun", _furthest))
describe(Attempt, Kind("quiz answer", "quiz answers", same=_SAME_ANSWER))
describe(Review, Kind("review answer", "review answers"))
describe(Exam, Kind("practice exam", "practice exams"))
