"""Reviews and sittings pass through signing in, exporting and deleting."""

import pytest
from django.test import Client

from lessons.exam.models import Exam, Item
from lessons.review.models import Review
from tests.lessons.study.studying import Sitting, Tab, quiz

PASSWORD = "plum orchard 41"
YELLOW = "Which is yellow?"


@pytest.fixture
def laptop(settings):
    """A browser that is signed in."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    laptop = Client()
    Tab(laptop, "/account/new/").send(username="ada", password1=PASSWORD, password2=PASSWORD)
    return laptop


def sign_in(client):
    Tab(client, "/account/sign-in/").send(username="ada", password=PASSWORD)


def test_reviews_from_two_browsers_make_one_schedule(client, laptop):
    for browser, answer in ((laptop, "Cherry"), (client, "Banana")):
        quiz(browser, "yellow", "Cherry")
        Tab(browser, "/review/").send(answer)
    assert "Come back in 10 minutes" in Tab(laptop, "/review/").text
    sign_in(client)
    assert "Come back in 1 day" in Tab(laptop, "/review/").text
    assert Review.objects.count() == 2


def test_signing_in_during_an_exam_keeps_it_and_the_one_already_under_way(client, laptop):
    theirs, sitting = Sitting(laptop), Sitting(client)
    before = sitting.asking(YELLOW).send("Banana", flagged="on")
    sign_in(client)
    assert Tab(laptop, before.url).options == before.options
    assert Tab(laptop, "/exam/").text.count("Resume the exam") == 2
    results = sitting.finish()
    assert "1 of 4 right" in results.text and "why-" not in results.html
    theirs.finish()
    assert "why-banana" in Tab(client, sitting.url).html


def test_an_export_holds_verdicts_only_once_the_exam_has_ended(client):
    def verdicts():
        [exam] = client.get("/account/export.json").json()["practice exams"]
        return [item["correct"] for item in exam["items"] if item["chosen"]]

    sitting = Sitting(client)
    sitting.asking(YELLOW).send("Banana")
    assert verdicts() == [None]
    sitting.finish()
    assert verdicts() == [True]


def test_deleting_leaves_no_sitting_and_no_review(laptop):
    quiz(laptop, "yellow", "Cherry")
    Tab(laptop, "/review/").send("Banana")
    Sitting(laptop)
    assert len(laptop.get("/account/export.json").json()["review answers"]) == 1
    Tab(laptop, "/account/delete/").send(password=PASSWORD)
    assert not any(model.objects.exists() for model in (Exam, Item, Review))
