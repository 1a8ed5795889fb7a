"""What learners have done. Lessons and questions live in files, so rows name them by id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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


class ProgressQuerySet(models.QuerySet["Progress"]):
    def standing(self, visitor: Visitor) -> Standing:
        """One query, which every page makes. The ORM would take ten times as long to write it."""
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT owner, lesson_id, round, learned IS NOT NULL FROM learners_learner"
                " LEFT JOIN lessons_progress ON learner_id = learners_learner.id"
                " WHERE learners_learner.id = %s ORDER BY touched DESC",
                [visitor.id],
            )
            rows = cursor.fetchall()
        return Standing(
            visitor,
            owner=visitor.owns_site(any(owner for owner, *_ in rows)),
            learned=frozenset(lesson for _, lesson, _, learned in rows if learned),
            rounds={lesson: number for _, lesson, number, _ in rows if lesson},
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
    def in_round(self, visitor: Visitor, lesson_id: str, number: int) -> Sequence["Attempt"]:
        """Oldest first. In SQL for speed, like `standing`."""
        query = (
            "SELECT * FROM lessons_attempt"
            " WHERE learner_id = %s AND lesson_id = %s AND round = %s ORDER BY id"
        )
        return list(self.raw(query, [visitor.id, lesson_id, number]))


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
