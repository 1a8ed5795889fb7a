"""One member's work, lesson by lesson. They and their instructor see the same."""

from collections.abc import Sequence
from dataclasses import dataclass

from classroom.models import Member
from classroom.work import Struggle, Syllabus
from lessons.course.model import Lesson
from lessons.missions.model import Mission
from lessons.missions.models import Record
from lessons.models import Attempt


@dataclass(frozen=True)
class MissionLine:
    mission: Mission
    state: str
    record: Record | None
    struggle: Struggle | None


@dataclass(frozen=True)
class Line:
    lesson: Lesson
    state: str
    #: Questions answered, and those of them that were right at the first try.
    answered: int
    right: int
    missions: Sequence[MissionLine]


def transcript(syllabus: Syllabus, member: Member) -> dict[str, object]:
    alone = syllabus.members.filter(id=member.id)
    [work] = syllabus.work(alone)
    records = {record.mission_id: record for record in syllabus.records(alone)}
    attempts = Attempt.objects.filter(learner_id=member.learner_id).order_by("-id")
    first_tries = {
        (lesson_id, question_id): correct
        for lesson_id, question_id, correct in attempts.values_list(
            "lesson_id", "question_id", "correct"
        )
    }
    lines = []
    for lesson in syllabus.lessons:
        keys = ((lesson.id, question.id) for question in lesson.questions)
        tries = [first_tries[key] for key in keys if key in first_tries]
        missions = [
            MissionLine(
                each, work.mission_state(each.id), records.get(each.id), work.struggles.get(each.id)
            )
            for each in lesson.body.missions
        ]
        lines.append(Line(lesson, work.lesson_state(lesson.id), len(tries), sum(tries), missions))
    return {
        "group": syllabus.group,
        "member": member,
        "work": work,
        "lines": lines,
        "missions": len(syllabus.missions),
        "upcoming": next((line.lesson for line in lines if line.state != "learned"), None),
    }
