"""How a class did on each question at the first try."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Min
from django.utils.html import escape

from classroom.work import Syllabus
from lessons.course.model import Lesson, Question
from lessons.models import Attempt
from lessons.quiz.paper import Paper

#: Typed answers and orders are without number, so only the commonest wrong ones are listed.
MOST_WRONG = 5

Tally = Counter[tuple[str, ...]]


@dataclass(frozen=True)
class Choice:
    html: str
    correct: bool
    count: int
    percent: int


@dataclass(frozen=True)
class Result:
    lesson: Lesson
    question: Question
    answered: int
    right: int
    #: The right ones, then the wrong ones by their pull.
    choices: Sequence[Choice]
    #: Learners whose first try was at an earlier wording, and so is not counted.
    earlier: int

    @property
    def percent(self) -> int:
        return _percent(self.right, self.answered)


def _percent(part: int, whole: int) -> int:
    return round(100 * part / whole) if whole else 0


def _choices(question: Question, right: Tally, wrong: Tally) -> list[Choice]:
    words = {option.id: option.html for option in question.options}
    if question.kind in ("single", "multiple"):
        tries = (right + wrong).items()
        found = [
            (each.html, each.correct, sum(count for chosen, count in tries if each.id in chosen))
            for each in question.options
        ]
    else:

        def worded(chosen: Sequence[str]) -> str:
            return " → ".join(map(words.__getitem__, chosen)) if words else escape(chosen[0])

        found = [(worded(list(words) or question.answers), True, right.total())]
        found += [(worded(chosen), False, count) for chosen, count in wrong.most_common(MOST_WRONG)]
    found.sort(key=lambda choice: (not choice[1], -choice[2]))
    answered = right.total() + wrong.total()
    return [Choice(*choice, _percent(choice[2], answered)) for choice in found]


def results(syllabus: Syllabus) -> list[Result]:
    """For each question that anyone has answered, worst first."""
    attempts = Attempt.objects.filter(
        learner_id__in=syllabus.members.values("learner_id"),
        lesson_id__in=[lesson.id for lesson in syllabus.lessons],
    )
    firsts = attempts.values("learner_id", "lesson_id", "question_id").annotate(first=Min("id"))
    counted = (
        Attempt.objects.filter(id__in=firsts.values("first"))
        .values_list("lesson_id", "question_id", "version", "correct", "chosen")
        .annotate(count=Count("id"))
    )
    tallies: dict[tuple[str, str, str, bool], Tally] = defaultdict(Counter)
    totals: Counter[tuple[str, str]] = Counter()
    for lesson_id, question_id, version, correct, chosen, count in counted:
        tallies[lesson_id, question_id, version, correct][tuple(chosen)] += count
        totals[lesson_id, question_id] += count
    found = []
    for lesson in syllabus.lessons:
        for question in lesson.questions:
            if total := totals[lesson.id, question.id]:
                asked = lesson.id, question.id, Paper(question, "").version
                right, wrong = tallies[*asked, True], tallies[*asked, False]
                answered, choices = right.total() + wrong.total(), _choices(question, right, wrong)
                found.append(
                    Result(lesson, question, answered, right.total(), choices, total - answered)
                )
    return sorted(found, key=lambda each: (not each.answered, each.percent, -each.answered))
