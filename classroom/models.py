import re
import unicodedata

from django.db import models, transaction
from django.urls import reverse

from learners import codes
from learners.identity import Visitor
from learners.models import Learner
from lessons.course.model import Course, Lesson

MAX_MEMBERS = 1000
#: What a class's code is sealed for, in its link.
JOINING = "classroom.join"
#: Joiners and variation selectors, which change how a name is drawn but not how it reads.
_UNSEEN = re.compile("[\u200c\u200d\ufe00-\ufe0f]")


class AppointmentQuerySet(models.QuerySet["Appointment"]):
    def may_teach(self, visitor: Visitor) -> bool:
        return self.filter(learner_id=visitor.id).exists() or Learner.objects.is_owner(visitor)

    @transaction.atomic
    def accept(self, token: str, visitor: Visitor) -> None:
        """An instructor leaves it unspent, for the person that it was meant for."""
        if not self.may_teach(visitor):
            self.filter(token=token, learner=None).update(learner=Learner.objects.enrol(visitor))


class Appointment(models.Model):
    """The right to teach. Until someone accepts it, it is an invitation."""

    learner = models.OneToOneField(Learner, models.CASCADE, null=True, related_name="appointment")
    #: What the owner calls them.
    name = models.CharField(max_length=60)
    token = models.CharField(max_length=32, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    objects = AppointmentQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class ClassQuerySet(models.QuerySet["Class"]):
    def running(self) -> "ClassQuerySet":
        return self.filter(instructor__appointment__isnull=False)

    def taught_by(self, visitor: Visitor) -> "ClassQuerySet":
        return self.running().filter(instructor_id=visitor.id)


class Class(models.Model):
    instructor = models.ForeignKey(Learner, models.CASCADE, related_name="classes")
    #: Names it in addresses. It follows from the form that creates it, so a repeat adds nothing.
    key = models.CharField(max_length=32, unique=True)
    name = models.CharField(max_length=80)
    lesson_ids = models.JSONField(default=list)
    code = models.CharField(max_length=codes.LENGTH, unique=True, default=codes.new)
    created = models.DateTimeField(auto_now_add=True)

    objects = ClassQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def url(self) -> str:
        return reverse("classes:grid", args=[self.key])

    @property
    def shown_code(self) -> str:
        return codes.shown(self.code)

    @property
    def join_url(self) -> str:
        return reverse("classes:join", args=[codes.sealed(self.code, JOINING)])

    def lessons(self, course: Course) -> list[Lesson]:
        """In course order, without any that have left the course."""
        chosen = set(self.lesson_ids)
        return [lesson for lesson in course.lessons if lesson.id in chosen]

    @transaction.atomic
    def admit(self, visitor: Visitor, name: str) -> None:
        """Joining again changes nothing."""
        Class.objects.select_for_update().get(id=self.id)
        if self.members.filter(learner_id=visitor.id).exists():
            return
        if self.members.filter(folded=folded(name)).exists():
            raise NotAdmitted(
                "Someone in this class has that name. If it is you, use your return code; "
                "if not, add an initial."
            )
        if self.members.count() >= MAX_MEMBERS:
            raise NotAdmitted(f"This class is full at {MAX_MEMBERS:,}; tell your instructor.")
        learner = Learner.objects.enrol(visitor)
        # An instructor who shows the room how to join must not show it a key to their classes.
        if not Appointment.objects.may_teach(visitor):
            learner.ensure_return_code()
        self.members.create(learner=learner, name=name, folded=folded(name))


class NotAdmitted(Exception):
    """The message is a whole sentence for the learner."""


def folded(name: str) -> str:
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", name)).casefold()


class Member(models.Model):
    group = models.ForeignKey(Class, models.CASCADE, related_name="members")
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="memberships")
    name = models.CharField(max_length=60)
    #: The name as it is compared and sorted.
    folded = models.TextField()
    joined = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["group", "learner"], name="one_place_a_class"),
            models.UniqueConstraint(fields=["group", "folded"], name="one_member_a_name"),
        ]

    def __str__(self) -> str:
        return self.name
