"""What learners have done. Lessons and questions live in files, so rows name them by id."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import connection, models, transaction
from django.utils import timezone

from learners.identity import Visitor
from learners.models import Learner


@dataclass(frozen=True)
class Standing:
    """All that a page needs to know about its reader."""

    visitor: Visitor
    owner: bool
    #: The ids of the lessons that they have learned.
    learned: frozenset[str]
    #: For each lesson that they have begun, latest first: which time through its quiz this is.
    rounds: Mapping[str, int]


class Try(NamedTuple):
    """As much of an `Attempt` as a quiz needs."""

    question_id: str
    version: str
    chosen: list[str]
    correct: bool


_AS_JSON = {
    "sqlite": "json_group_array(json_array({}))",
    "postgresql": "coalesce(json_agg(json_build_array({})), '[]')::text",
}


def _rows(columns: str, source: str, *values: str | int) -> list[list[Any]]:
    """For the two queries of a lesson's page, which through the ORM cost more than all the rest.

    The rows come as one value, because a thread gives up the interpreter for each that it fetches.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {_AS_JSON[connection.vendor].format(columns)} FROM {source}", values
        )
        return list(json.loads(cursor.fetchone()[0]))


class ProgressQuerySet(models.QuerySet["Progress"]):
    def standing(self, visitor: Visitor) -> Standing:
        rows = _rows(
            "touched, owner, lesson_id, round, learned IS NOT NULL",
            "learners_learner LEFT JOIN lessons_progress ON learner_id = learners_learner.id"
            " WHERE learners_learner.id = %s",
            visitor.id,
        )
        rows.sort(reverse=True)
        return Standing(
            visitor,
            owner=visitor.owns_site(bool(rows and rows[0][1])),
            learned=frozenset(lesson for _, _, lesson, _, learned in rows if learned),
            rounds={lesson: number for _, _, lesson, number, _ in rows if lesson},
        )

    @transaction.atomic(savepoint=False)
    def begin(self, visitor: Visitor, lesson_id: str) -> "Progress":
        """The row, locked until the caller's transaction ends, so that two tabs take turns."""
        mine = self.select_for_update().filter(learner_id=visitor.id, lesson_id=lesson_id)
        for progress in mine:
            progress.save(update_fields=["touched"])
            return progress
        return self.update_or_create(learner=Learner.objects.enrol(visitor), lesson_id=lesson_id)[0]


class Progress(models.Model):
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="progress")
    lesson_id = models.TextField()
    #: Which time through the quiz this is.
    round = models.PositiveIntegerField(default=1)
    #: When it was first learned. Going through the quiz again leaves this alone.
    learned = models.DateTimeField(null=True)
    touched = models.DateTimeField(auto_now=True)

    objects = ProgressQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["learner", "lesson_id"], name="one_progress_a_lesson")
        ]

    def __str__(self) -> str:
        return self.lesson_id

    def mark_learned(self) -> None:
        self.learned = self.learned or timezone.now()
        self.save()


class AttemptQuerySet(models.QuerySet["Attempt"]):
    def in_round(self, visitor: Visitor, lesson_id: str, number: int) -> list[Try]:
        """Oldest first."""
        rows = _rows(
            "id, question_id, version, CAST(chosen AS text), correct",
            "lessons_attempt WHERE learner_id = %s AND lesson_id = %s AND round = %s",
            *(visitor.id, lesson_id, number),
        )
        return [
            Try(question, version, json.loads(chosen), bool(correct))
            for _, question, version, chosen, correct in sorted(rows)
        ]


class Attempt(models.Model):
    """One answer to one question. The earliest for a learner and a question is the first try."""

    learner = models.ForeignKey(Learner, models.CASCADE, related_name="attempts")
    lesson_id = models.TextField()
    question_id = models.TextField()
    round = models.PositiveIntegerField()
    #: Which wording and key of the question was answered.
    version = models.CharField(max_length=16)
    #: `Option.id`s, in the learner's order if order matters; or the one text that they typed.
    chosen = models.JSONField()
    correct = models.BooleanField()
    at = models.DateTimeField(auto_now_add=True)

    objects = AttemptQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["learner", "lesson_id", "round"])]

    def __str__(self) -> str:
        return f"{self.lesson_id}: {self.question_id}"
