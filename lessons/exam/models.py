"""Sittings of the exam. The clock is a stored deadline, so it needs no process to keep it."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from learners.identity import Visitor
from learners.models import Learner
from lessons.course.model import Course, Question
from lessons.exam.draw import Form, domain_of
from lessons.quiz.grading import is_right
from lessons.quiz.lookup import Key, question_at
from lessons.quiz.paper import Paper


class ExamQuerySet(models.QuerySet["Exam"]):
    def of(self, visitor: Visitor, course: Course) -> list["Exam"]:
        """Latest first, with their scores. Any whose time has run out is ended on the way."""
        own = self.filter(learner_id=visitor.id).order_by("-started")
        for exam in own.filter(finished=None, deadline__lte=timezone.now()):
            exam.finish(course)
        right = models.Count("items", filter=models.Q(items__correct=True))
        return list(own.annotate(right=right, counted=models.Count("items__correct")))

    @transaction.atomic
    def start(self, visitor: Visitor, form: Form, drawn: Sequence[Question], sat: int) -> None:
        """Begin the sitting that follows `sat` others, unless a second click or tab has done so."""
        learner = Learner.objects.select_for_update().get(id=Learner.objects.enrol(visitor).id)
        own = self.filter(learner=learner)
        if own.count() != sat or own.filter(finished=None).exists():
            return
        now = timezone.now()
        exam = self.create(
            learner=learner,
            key=secrets.token_hex(8),
            form=form.name,
            started=now,
            deadline=now + timedelta(minutes=form.minutes),
        )
        Item.objects.bulk_create(
            Item(
                exam=exam,
                number=number,
                lesson_id=question.lesson_id,
                question_id=question.id,
                domain=domain_of(question),
            )
            for number, question in enumerate(drawn, 1)
        )


class Exam(models.Model):
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="exams")
    #: Its address, and the seed of its papers, so that both outlast signing in.
    key = models.CharField(max_length=16, unique=True)
    form = models.CharField(max_length=8)
    started = models.DateTimeField()
    deadline = models.DateTimeField()
    finished = models.DateTimeField(null=True)

    objects = ExamQuerySet.as_manager()

    #: Set by `ExamQuerySet.of`.
    right: int
    counted: int

    def __str__(self) -> str:
        return self.key

    @property
    def url(self) -> str:
        return reverse("exam:sitting", args=[self.key])

    @property
    def title(self) -> str:
        return "Short exam" if self.form == "short" else "Full exam"

    @property
    def seconds_left(self) -> float:
        return max(0, (self.deadline - timezone.now()).total_seconds())

    @property
    def minutes_left(self) -> int:
        return int(self.seconds_left // 60)

    @property
    def minutes_taken(self) -> int:
        taken = (self.finished or timezone.now()) - self.started
        return max(1, round(taken / timedelta(minutes=1)))

    def lock(self) -> None:
        """Until the caller's transaction ends, so that an answer and the ending take turns."""
        self.refresh_from_db(fields=["finished"], from_queryset=Exam.objects.select_for_update())

    @transaction.atomic
    def finish(self, course: Course) -> None:
        self.lock()
        if self.finished:
            return
        items = list(self.items.all())
        for item in items:
            item.grade(course)
        Item.objects.bulk_update(items, ["version", "correct"])
        self.finished = min(timezone.now(), self.deadline)
        self.save(update_fields=["finished"])


class Item(models.Model):
    """One question of a sitting, and the answer as it stands."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="items")
    number = models.PositiveIntegerField()
    lesson_id = models.TextField()
    question_id = models.TextField()
    domain = models.TextField(blank=True)
    #: As in `Attempt`, but empty while there is no answer.
    version = models.CharField(max_length=16, blank=True)
    chosen = models.JSONField(default=list)
    flagged = models.BooleanField(default=False)
    #: Rises with each change. A form from before the latest change cannot undo it.
    revision = models.PositiveIntegerField(default=0)
    #: Unset until the sitting ends, and afterwards too if the question is left out of the score.
    correct = models.BooleanField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["exam", "number"], name="one_item_a_place")]

    def __str__(self) -> str:
        return f"{self.number}. {self.question_id}"

    @property
    def key(self) -> Key:
        return self.lesson_id, self.question_id

    def paper(self, course: Course) -> Paper | None:
        question = question_at(course, self.key)
        return Paper(question, self.exam.key) if question else None

    def answer_to(self, paper: Paper) -> list[str]:
        """Nothing, if the question has been edited since it was answered."""
        return list(self.chosen) if self.chosen and self.version == paper.version else []

    def grade(self, course: Course) -> None:
        """An author's edit costs the learner nothing: it takes the question out of the score."""
        paper = self.paper(course)
        if paper and self.chosen == self.answer_to(paper):
            self.version = paper.version
            self.correct = bool(self.chosen) and is_right(paper.question, self.chosen)

    @transaction.atomic
    def keep(self, paper: Paper, chosen: list[str], flagged: bool, revision: int) -> bool:
        """False if it came too late: after the end, or after a newer answer that differs."""
        self.exam.lock()
        now = Item.objects.get(id=self.id)
        same = (now.answer_to(paper), now.flagged) == (chosen, flagged)
        if self.exam.finished or not self.exam.seconds_left or revision < now.revision:
            return same
        if not same or revision > now.revision:
            now.version, now.chosen, now.flagged = paper.version, chosen, flagged
            now.revision = revision + 1
            now.save()
        return True


def under_way(visitor: Visitor) -> set[Key]:
    """The questions that other pages must keep quiet about."""
    items = Item.objects.filter(exam__learner_id=visitor.id, exam__finished=None)
    return set(items.values_list("lesson_id", "question_id"))
