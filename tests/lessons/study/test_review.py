import pytest
from django.test import Client

from lessons.review.models import Review
from tests.lessons.study.studying import FRUIT, RIGHT, Sitting, Tab, learn_fruit, quiz, rewrite


def review(client):
    return Tab(client, "/review/")


def test_only_questions_that_were_met_come_back_and_a_miss_at_once(client):
    assert "Nothing to review yet" in review(client).text
    quiz(client, "yellow", "Cherry")
    quiz(client, "yellow", "Banana")
    tab = review(client)
    assert (tab.prompt, "1 due" in tab.text) == ("Which is yellow?", True)
    assert "why-" not in tab.html


def test_when_nothing_is_due_it_says_when_something_will_be(client, wait):
    learn_fruit(client)
    assert "Nothing is due Come back in 2 days." in review(client).text
    wait(hours=45)
    assert "In 3 hours4 questions" in review(client).text


def test_missed_ones_come_before_those_that_are_longer_overdue(client, wait):
    quiz(client, "yellow", "Banana")
    wait(days=30)
    quiz(client, "code", "nonsense")
    assert review(client).prompt == "Which code?"
    review(client).send("-32601")
    assert review(client).prompt == "Which is yellow?"


def test_every_kind_is_graded_and_a_right_answer_widens_the_gap(client, wait):
    learn_fruit(client)
    wait(days=2, minutes=1)
    for _ in RIGHT:
        tab = review(client)
        assert "Correct. You will see this again in 11 days." in tab.send(*RIGHT[tab.prompt]).text
    assert len({each.question_id for each in Review.objects.all()}) == 4
    assert "Nothing is due" in review(client).text


@pytest.mark.parametrize(
    ("question", "wrong", "key"),
    [
        ("yellow", ["Cherry"], "why-banana"),
        ("red", ["Lime"], "why-redcurrant"),
        ("growth", ["Fruit", "Seed", "Flower"], "right order.SeedFlowerFruit"),
        ("code", ["7"], "The answer is -32601."),
    ],
)
def test_a_miss_is_explained_and_returns_in_ten_minutes(client, wait, question, wrong, key):
    quiz(client, question, *wrong)
    after = review(client).send(*wrong)
    assert "Not quite. You will see this again in 10 minutes." in after.text
    assert key in after.text and 'href="/lessons/fruit/"' in after.html
    assert "Nothing is due" in review(client).text
    wait(minutes=10)
    assert "Missed last time" in review(client).text


def test_steps_move_without_a_script_and_without_counting(client):
    quiz(client, "growth", "Fruit", "Seed", "Flower")
    tab = review(client)
    first, second, third = tab.options
    assert list(tab.send(*tab.options, up=tab.options[third]).options) == [first, third, second]
    assert not Review.objects.exists()


def test_a_double_click_another_tab_and_a_late_replay_count_once(client, wait):
    quiz(client, "yellow", "Cherry")
    one, other = review(client), review(client)
    one.send("Damson")
    one.send("Damson")
    assert "Not quite" in other.send("Banana").text
    wait(days=400)
    one.send("Banana")
    assert [each.correct for each in Review.objects.all()] == [False]


def test_what_is_not_an_answer_is_not_counted(client, course):
    quiz(client, "yellow", "Cherry")
    tab = review(client)
    assert "Give an answer first" in tab.send().text
    for occasion in ("", "\0", "x" * 999):
        assert "wasn’t counted" in tab.send("Banana", occasion=occasion).text
    rewrite(course / "1-basics/1-fruit.md", FRUIT.replace("is yellow", "is long"))
    assert "was edited" in tab.send("Banana").text
    rewrite(course / "1-basics/1-fruit.md", FRUIT.replace("#yellow", "#other"))
    assert "wasn’t counted" in tab.send("Banana").text
    assert not Review.objects.exists()


def test_an_explanation_is_only_for_whoever_answered(client):
    quiz(client, "yellow", "Cherry")
    assert Client().get(review(client).send("Banana").url).status_code == 404


def test_an_exams_questions_come_back_only_once_it_has_ended(client):
    sitting = Sitting(client)
    sitting.asking("Which is yellow?").send("Cherry")
    assert "Nothing to review yet" in review(client).text
    sitting.finish()
    assert "4 due · 4 missed before" in review(client).text
