"""A made-up class, part of the way through the course. Run as a module, it fills a data folder."""

import os
import random
import subprocess
import sys
from datetime import timedelta

#: The cookie of its instructor.
COOKIE = "t" * 43
KEY = "0123456789abcdef"

GIVEN = ["Amara", "Björn", "Chloé", "Dmitri", "Esi", "Farid", "Grace", "Hiroshi", "Inês", "José"]
FAMILY = ["Okafor", "Lindqvist", "Martin", "Novák", "Mensah", "Haddad", "Kim", "Tanaka", "Silva"]


def cookie(number):
    """That of a member."""
    return f"{number:043}"


def fill(size, furthest, *, answers):
    """Each member has got to within a few lessons of the `furthest`."""
    from django.utils import timezone

    from classroom.models import Appointment, Class, folded
    from learners.identity import Visitor
    from learners.models import Learner
    from lessons.course import library
    from lessons.missions.models import Record
    from lessons.models import Attempt, Progress
    from lessons.quiz.paper import Paper

    dice, now, lessons = random.Random(8), timezone.now(), library.current().lessons
    instructor = Learner.objects.enrol(Visitor(COOKIE))
    Appointment.objects.get_or_create(learner=instructor)
    group, _ = Class.objects.get_or_create(
        key=KEY,
        instructor=instructor,
        name="Platform team, spring workshop",
        lesson_ids=[lesson.id for lesson in lessons],
    )
    rows = {Progress: [], Record: [], Attempt: []}

    def answer(learner, question):
        ids = [option.id for option in question.options]
        right = [option.id for option in question.options if option.correct]
        right = right or ids or question.answers[:1]
        wrong = ids[::-1] if question.kind == "order" else dice.sample(ids or ["-32600"], 1)
        chosen = list(right if dice.random() < len(question.id) % 9 / 8 else wrong)
        return Attempt(
            learner=learner,
            lesson_id=question.lesson_id,
            question_id=question.id,
            round=1,
            version=Paper(question, "").version,
            chosen=chosen,
            correct=chosen == list(right),
        )

    first = group.members.count()
    for number in range(first, first + size):
        learner = Learner.objects.enrol(Visitor(cookie(number)))
        name = f"{GIVEN[number % 10]} {FAMILY[number % 9]} {number // 90 or ''}".strip()
        group.members.create(learner=learner, name=name, folded=folded(name))
        reached = lessons[: max(1, furthest - dice.randrange(5))]
        for lesson in reached:
            done = None if lesson is reached[-1] else now
            rows[Progress].append(Progress(learner=learner, lesson_id=lesson.id, learned=done))
            rows[Attempt] += [answer(learner, each) for each in lesson.questions if answers]
            for mission in lesson.body.missions:
                early = [check.text for check in mission.checks[:2]] or ["Name the fault"]
                unmet = "" if done else dice.choice(early)
                state = {"solved": done, "unmet": unmet, "hints": dice.choice([0, 0, 0, 0, 1])}
                rows[Record].append(Record(learner=learner, mission_id=mission.id, **state))
    for model, own in rows.items():
        model.objects.bulk_create(own)
    for record in Record.objects.filter(solved=None):
        waited = timedelta(minutes=dice.choice([0, 1, 1, 2, 4, 9]))
        Record.objects.filter(id=record.id).update(touched=now - waited)
    return group


def seat(site, size, furthest):
    """Fills the database of a running site."""
    env = os.environ | site.env | {"WIRELAB_DATA_DIR": str(site.data_dir)}
    command = [sys.executable, "-m", __name__, str(size), str(furthest)]
    subprocess.run(command, cwd=site.cwd, env=env, check=True)


if __name__ == "__main__":
    import django
    from django.db import transaction

    os.environ["DJANGO_SETTINGS_MODULE"] = "wirelab.settings"
    django.setup()
    with transaction.atomic():
        fill(int(sys.argv[1]), int(sys.argv[2]), answers=True)
