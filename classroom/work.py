"""What a class's members have done, in a number of queries that does not grow with the class."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db.models import QuerySet
from django.utils import timezone

from classroom.models import Class, Member
from lessons.course.model import Course, Lesson
from lessons.missions.model import Mission
from lessons.missions.models import Record
from lessons.models import Progress

#: This long at one check, or a hint, makes a learner stuck.
PATIENCE = timedelta(minutes=3)


@dataclass(frozen=True)
class Struggle:
    """A mission that a member has begun and not solved."""

    member_id: int
    name: str
    mission: Mission
    #: The check that stands in the way. Empty after a reset.
    check: str
    hints: int
    waited: timedelta

    @property
    def stuck(self) -> bool:
        return bool(self.check) and (self.hints > 0 or self.waited >= PATIENCE)

    @property
    def wait(self) -> str:
        minutes = self.waited // timedelta(minutes=1)
        if minutes < 60:
            return f"{minutes} min" if minutes else "now"
        return f"{minutes // 60} h" if minutes < 48 * 60 else f"{self.waited.days} days"


@dataclass(frozen=True)
class Work:
    """One member's. The collections hold the ids of lessons, or of missions."""

    member: Member
    begun: Collection[str]
    learned: Collection[str]
    solved: Collection[str]
    struggles: dict[str, Struggle]

    def lesson_state(self, lesson_id: str) -> str:
        if lesson_id in self.learned:
            return "learned"
        return "begun" if lesson_id in self.begun else ""

    def mission_state(self, mission_id: str) -> str:
        if mission_id in self.solved:
            return "solved"
        if struggle := self.struggles.get(mission_id):
            return "stuck" if struggle.stuck else "working"
        return ""


def _by_learner(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for learner_id, id in pairs:
        found[learner_id].add(id)
    return found


@dataclass(frozen=True)
class Syllabus:
    """A class, with its lessons as the course has them now. Nothing outside them is reported."""

    group: Class
    course: Course

    @cached_property
    def lessons(self) -> list[Lesson]:
        return self.group.lessons(self.course)

    @cached_property
    def missions(self) -> dict[str, Mission]:
        return {each.id: each for lesson in self.lessons for each in lesson.body.missions}

    @property
    def members(self) -> QuerySet[Member]:
        return self.group.members.order_by("folded")

    def records(self, members: QuerySet[Member]) -> QuerySet[Record]:
        learners = members.values("learner_id")
        return Record.objects.filter(learner_id__in=learners, mission_id__in=self.missions)

    def _struggles(self, members: QuerySet[Member], known: Sequence[Member]) -> list[Struggle]:
        now, by_learner = timezone.now(), {member.learner_id: member for member in known}
        unsolved = self.records(members).filter(solved=None)
        rows = unsolved.values_list("learner_id", "mission_id", "unmet", "hints", "touched")
        return [
            Struggle(member.id, member.name, self.missions[id], check, hints, now - touched)
            for learner_id, id, check, hints, touched in rows
            if (member := by_learner.get(learner_id))
        ]

    def work(self, members: QuerySet[Member]) -> list[Work]:
        if not (known := list(members)):
            return []
        progress = Progress.objects.filter(
            learner_id__in=members.values("learner_id"),
            lesson_id__in=[lesson.id for lesson in self.lessons],
        ).values_list("learner_id", "lesson_id")
        # Asked apart, because reading a date from each row would take longer than all the rest.
        begun = _by_learner(progress.filter(learned=None))
        learned = _by_learner(progress.exclude(learned=None))
        solved = _by_learner(
            self.records(members).exclude(solved=None).values_list("learner_id", "mission_id")
        )
        struggles: dict[int, dict[str, Struggle]] = defaultdict(dict)
        for struggle in self._struggles(members, known):
            struggles[struggle.member_id][struggle.mission.id] = struggle
        return [
            Work(
                member,
                begun[member.learner_id],
                learned[member.learner_id],
                solved[member.learner_id],
                struggles[member.id],
            )
            for member in known
        ]
