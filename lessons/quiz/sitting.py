"""A learner's way through one lesson's quiz."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from django.db import transaction

from learners.identity import Visitor
from lessons.course.model import Lesson, Question
from lessons.models import Attempt, Progress, Standing, Try
from lessons.quiz.grading import is_right
from lessons.quiz.paper import Paper


@dataclass(frozen=True)
class Sitting:
    visitor: Visitor
    lesson: Lesson
    round: int
    #: Those of this round, oldest first.
    attempts: Sequence[Try]

    @classmethod
    def of(cls, standing: Standing, lesson: Lesson) -> "Sitting":
        if lesson.id not in standing.rounds:
            return cls(standing.visitor, lesson, 1, ())
        return cls._load(standing.visitor, lesson, standing.rounds[lesson.id])

    @classmethod
    def _load(cls, visitor: Visitor, lesson: Lesson, number: int) -> "Sitting":
        return cls(visitor, lesson, number, Attempt.objects.in_round(visitor, lesson.id, number))

    def question(self, question_id: str) -> Question | None:
        return next((found for found in self.lesson.questions if found.id == question_id), None)

    def paper(self, question: Question) -> Paper:
        return Paper(question, f"{self.visitor.id} {self.round}")

    @cached_property
    def _tries(self) -> dict[str, list[Try]]:
        found: dict[str, list[Try]] = {}
        for attempt in self.attempts:
            own = found.setdefault(attempt.question_id, [])
            if not (own and own[-1].correct):
                own.append(attempt)
        return found

    def tries(self, question: Question) -> list[Try]:
        """Up to the right one. Signing in may have brought later ones from another browser."""
        return self._tries.get(question.id, [])

    def solved(self, question: Question) -> bool:
        tries = self.tries(question)
        return bool(tries) and tries[-1].correct

    def next_question(self, after: Question | None = None) -> Question | None:
        """The next that is still to be solved, coming round to any that were skipped."""
        questions = self.lesson.questions
        start = questions.index(after) + 1 if after else 0
        in_turn = questions[start:] + questions[:start]
        return next((question for question in in_turn if not self.solved(question)), None)

    @property
    def right_first_time(self) -> int:
        tried = filter(None, map(self.tries, self.lesson.questions))
        return sum(tries[0].correct for tries in tried)

    def _locked(self) -> tuple[Progress, "Sitting"]:
        """Another tab may have moved on since this sitting was read."""
        progress = Progress.objects.begin(self.visitor, self.lesson.id)
        return progress, self._load(self.visitor, self.lesson, progress.round)

    @transaction.atomic
    def answer(self, question: Question, chosen: list[str]) -> bool:
        """Grade and store an answer. False if it was a repeat, or came too late to count."""
        progress, now = self._locked()
        version = self.paper(question).version
        repeat = any((old.version, old.chosen) == (version, chosen) for old in now.tries(question))
        if repeat or now.round != self.round or now.solved(question):
            return False
        attempt = Try(question.id, version, chosen, is_right(question, chosen))
        Attempt.objects.create(
            learner_id=self.visitor.id,
            lesson_id=self.lesson.id,
            round=self.round,
            **attempt._asdict(),
        )
        if not replace(now, attempts=[*now.attempts, attempt]).next_question():
            progress.mark_learned()
        return True

    @transaction.atomic
    def finish(self) -> None:
        """Mark the lesson as learned, unless a question is still to be solved."""
        if not self.next_question() and not self.lesson.body.placeholder:
            self._locked()[0].mark_learned()

    @transaction.atomic
    def start_again(self) -> None:
        if self.attempts:
            progress, _ = self._locked()
            progress.round = max(progress.round, self.round + 1)
            progress.save()
