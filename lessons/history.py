"""Every question that a learner has met, in quizzes, reviews and finished exams."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.utils import timezone

from learners.identity import Visitor
from lessons.course.model import Course, Question
from lessons.exam.models import Exam, Item, under_way
from lessons.models import Attempt
from lessons.quiz.lookup import Key, key_of, question_at
from lessons.review.models import Review


@dataclass(frozen=True)
class Answer:
    at: datetime
    correct: bool
    source: Literal["quiz", "review", "exam"]
    #: Left unanswered in an exam.
    blank: bool = False


@dataclass(frozen=True)
class Met:
    question: Question
    #: Oldest first.
    answers: Sequence[Answer]

    @property
    def key(self) -> Key:
        return key_of(self.question)

    @property
    def last(self) -> Answer:
        return self.answers[-1]


def _answers(visitor: Visitor) -> Iterator[tuple[Key, Answer]]:
    named = ("lesson_id", "question_id", "correct")
    tried = set()
    attempts = Attempt.objects.filter(learner_id=visitor.id).order_by("at", "id")
    for lesson, id, correct, at, round in attempts.values_list(*named, "at", "round"):
        # A second try comes straight after an explanation, with one option fewer.
        if (lesson, id, round) not in tried:
            tried.add((lesson, id, round))
            yield (lesson, id), Answer(at, correct, "quiz")
    reviews = Review.objects.filter(learner_id=visitor.id)
    for lesson, id, correct, at in reviews.values_list(*named, "at"):
        yield (lesson, id), Answer(at, correct, "review")
    graded = Item.objects.filter(exam__learner_id=visitor.id, correct__isnull=False)
    for lesson, id, correct, at, chosen in graded.values_list(*named, "exam__finished", "chosen"):
        yield (lesson, id), Answer(at, correct, "exam", blank=not chosen)


@dataclass(frozen=True)
class History:
    now: datetime
    #: Only questions that are still in the course.
    met: Sequence[Met]
    #: Latest first.
    exams: Sequence[Exam]
    #: The questions of an exam that is under way.
    withheld: Collection[Key]

    @classmethod
    def of(cls, visitor: Visitor, course: Course) -> "History":
        exams = Exam.objects.of(visitor, course)
        answers: dict[Key, list[Answer]] = {}
        for key, answer in sorted(_answers(visitor), key=lambda pair: pair[1].at):
            answers.setdefault(key, []).append(answer)
        met = [
            Met(found, own) for key, own in answers.items() if (found := question_at(course, key))
        ]
        return cls(timezone.now(), met, exams, under_way(visitor))

    @property
    def running(self) -> Exam | None:
        return next((exam for exam in self.exams if not exam.finished), None)

    @property
    def finished(self) -> list[Exam]:
        return [exam for exam in self.exams if exam.finished]
