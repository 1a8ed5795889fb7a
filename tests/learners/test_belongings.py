"""Merging, exporting and deleting, over every model that points at a learner."""

import secrets
from datetime import timedelta

import pytest
from django.utils import timezone

from classroom.models import Appointment, Class, Member
from learners import belongings
from learners.models import Learner
from lessons.course import library
from lessons.exam.models import Exam
from lessons.missions.models import Record, trace_key
from lessons.models import Attempt, Progress
from lessons.quiz.sitting import Sitting
from lessons.review.models import Review
from sandbox.models import StoredTrace
from tests.learners.people import PASSWORD, TOKEN, Browser, secret_trace

NOW = timezone.now()
EARLIER = NOW - timedelta(days=1)


def one_of_everything(browser):
    """Two learners' rows clash wherever they can."""
    learner, unique = browser.learner, secrets.token_hex(8)
    answer = {"lesson_id": "fruit", "question_id": "code", "chosen": ["1"], "correct": False}
    shared, _ = Class.objects.get_or_create(
        key="shared", defaults={"instructor": Browser().learner}
    )
    exam = learner.exams.create(key=unique, started=NOW, deadline=NOW)
    exam.items.create(number=1, question_id="drawn")
    return [
        exam,
        Progress.objects.create(learner=learner, lesson_id="fruit"),
        Attempt.objects.create(learner=learner, round=1, **answer),
        Review.objects.create(learner=learner, occasion="same", at=NOW, **answer),
        Record.objects.create(learner=learner, mission_id="greet"),
        secret_trace(learner, "same"),
        Appointment.objects.create(learner=learner, token=secrets.token_hex(16)),
        Class.objects.create(instructor=learner, key=unique),
        shared.members.create(learner=learner, name=unique, folded=unique),
    ]


def test_no_model_that_points_at_a_learner_is_left_out():
    """Describe a new one in its app's `personal` module, and add it to `one_of_everything`."""
    pointing = {link.model for link in belongings.links()}
    assert pointing == set(belongings.kinds())
    assert pointing == {type(row) for row in one_of_everything(Browser())}
    assert len({kind.many for kind in belongings.kinds().values()}) == len(pointing)


def joined(one, other):
    one.sign_up()
    other.sign_in(teaching="on")
    return one.learner


def test_merging_loses_nothing_and_counts_nothing_twice():
    one, other = Browser(), Browser()
    one_of_everything(one)
    one_of_everything(other)
    learner = joined(one, other)
    held = {
        link.model: link.model.objects.filter(**{link.name: learner}).count()
        for link in belongings.links()
    }
    twice = {Exam, StoredTrace, Class}
    assert held == {model: 2 if model in twice else 1 for model in held}
    assert Member.objects.count() == 1


def test_a_tick_survives_and_the_first_try_stays_first():
    one, other, fruit = Browser(), Browser(), library.current().by_slug["fruit"]
    Progress.objects.create(learner=one.learner, lesson_id="fruit")
    Progress.objects.create(learner=other.learner, lesson_id="fruit", learned=EARLIER)
    question = fruit.questions[-1]
    for browser, typed in [(other, "first"), (one, "-32601"), (other, "late")]:
        Sitting(browser.visitor, fruit, 1, ()).answer(question, [typed])
    assert joined(one, other).progress.get().learned == EARLIER
    sitting = Sitting.of(Progress.objects.standing(one.visitor), fruit)
    assert [each.chosen for each in sitting.tries(question)] == [["first"], ["-32601"]]


@pytest.mark.parametrize("skipped", [0, 1])
def test_a_quiz_that_was_answered_partly_in_each_browser_is_learned(skipped):
    browsers, fruit = [Browser(), Browser()], library.current().by_slug["fruit"]
    for number, question in enumerate(fruit.questions[skipped:]):
        ids = [each.id for each in question.options if each.correct or question.kind == "order"]
        sitting = Sitting(browsers[number % 2].visitor, fruit, 1, ())
        sitting.answer(question, ids or list(question.answers[:1]))
    assert bool(joined(*browsers).progress.get().learned) == (not skipped)


@pytest.mark.parametrize("solver", [0, 1])
def test_a_solved_mission_keeps_the_trace_that_solved_it(solver):
    browsers, key = [Browser(), Browser()], trace_key(library.current().missions["greet"][1], 1)
    traces = [secret_trace(browser.learner, key) for browser in browsers]
    browsers[solver].learner.missions.create(mission_id="greet", solved=NOW, solved_key=key)
    browsers[1 - solver].learner.missions.create(mission_id="greet", hints=1, unmet="Call greet")
    learner = joined(*browsers)
    record = learner.missions.get()
    assert (record.solved, record.hints, record.unmet) == (NOW, 1, "")
    assert record.traces().get(key=record.solved_key) == traces[solver]
    assert StoredTrace.objects.open_to(browsers[0].visitor).get() == traces[1 - solver]


def test_an_export_holds_all_of_one_s_own_and_no_secret():
    ada = Browser()
    one_of_everything(ada)
    one_of_everything(Browser())
    ada.learner.classes.get().members.create(learner=Browser().learner, name="A pupil")
    secret_trace(ada.learner, "mission:x")
    answer = ada.get("/account/export.json")
    export = answer.json()
    sizes = {kind.many: len(export[kind.many]) for kind in belongings.kinds().values()}
    assert sizes == dict.fromkeys(sizes, 1) | {"traces": 2}
    assert export["practice exams"][0]["items"][0]["question_id"] == "drawn"
    assert [len(trace["entries"]) for trace in export["traces"]] == [2, 1]
    for secret in ("hidden-fault", TOKEN, "A pupil", ada.learner.appointment.token):
        assert secret not in answer.text


@pytest.mark.parametrize("account", [False, True])
def test_deletion_takes_all_of_one_s_own_and_nobody_else_s(account):
    ada = Browser()
    own, others = one_of_everything(ada), one_of_everything(Browser())
    if account:
        ada.sign_up()
    id = ada.visitor.id
    ada.post("/account/delete/", {"password": PASSWORD})
    assert not Learner.objects.filter(id=id).exists()
    assert not any(type(row).objects.filter(pk=row.pk).exists() for row in own)
    assert all(type(row).objects.filter(pk=row.pk).exists() for row in others)
