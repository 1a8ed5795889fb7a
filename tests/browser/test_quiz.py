import signal
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.lessons.samples import sample_course
from tests.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    with Site(folder / "data", "--course", sample_course(folder)) as running:
        yield running


def press(page, name):
    """By keyboard."""
    page.locator("#quiz-card :is(a, button)", has_text=name).press("Enter")


def check(page, verdict="Correct"):
    press(page, "Check")
    expect(page.locator(".verdict")).to_contain_text(verdict)


def arrange(page, wanted):
    steps = page.locator(".ordering .option-text")
    expect(steps).to_have_count(len(wanted))
    for place, name in enumerate(wanted):
        for now in range(steps.all_inner_texts().index(name), place, -1):
            page.locator(".ordering li", has_text=name).get_by_label("Move up").press("Enter")
            expect(steps.nth(now - 1)).to_have_text(name)


@pytest.mark.parametrize("script", [True, False], ids=["with JavaScript", "without"])
def test_a_quiz_of_every_kind_earns_its_tick(site, new_page, script):
    page = new_page(java_script_enabled=script)
    page.goto(f"{site.url}/lessons/fruit/")
    page.get_by_label("Cherry").press("Space")
    check(page, "Not quite")
    expect(page.get_by_text("why-cherry")).to_be_visible()
    page.get_by_label("Banana").press("Space")
    check(page)
    press(page, "Next question")
    page.get_by_label("Strawberry").press("Space")
    page.get_by_label("Redcurrant").press("Space")
    check(page)
    press(page, "Next question")
    arrange(page, ["Seed", "Flower", "Fruit"])
    check(page)
    press(page, "Next question")
    tick = page.locator("#sidebar").get_by_label("Learned:")
    expect(tick).to_have_count(0)
    page.get_by_label("Your answer").fill("−32601")
    page.get_by_label("Your answer").press("Enter")
    expect(tick).to_be_visible()
    press(page, "Finish")
    expect(page.get_by_text("3 of 4 right at the first try")).to_be_visible()
    press(page, "Take the quiz again")
    expect(page.get_by_text("Which is yellow?")).to_be_visible()
    expect(tick).to_be_visible()


def test_focus_follows_the_news_and_stays_on_a_moved_step(site, page):
    page.goto(f"{site.url}/lessons/fruit/")
    page.get_by_label("Banana").check()
    check(page)
    expect(page.locator(".verdict")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Which are red?")).to_be_focused()
    page.get_by_role("link", name="Question 3").click()
    page.get_by_label("Move down").first.press("Enter")
    expect(page.get_by_label("Move down").nth(1)).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text("now 2 of 3")


@pytest.mark.parametrize("script", [True, False], ids=["with JavaScript", "without"])
def test_a_prediction_is_run_only_once_it_is_made(site, new_page, script):
    page = new_page(java_script_enabled=script)
    page.goto(f"{site.url}/lessons/live/")
    quiz = page.locator("#quiz-card")
    expect(quiz).to_contain_text('"name": "Zebedee"')
    assert "Hello, Zebedee" not in page.content()
    page.get_by_label("An error").check()
    check(page, "Not quite")
    expect(quiz).to_contain_text("Hello, Zebedee!")
    quiz.get_by_role("button", name="Run", exact=True).click()
    expect(quiz).to_contain_text("Ran just now")


def test_the_same_answer_sent_many_times_at_once_counts_once(site, page):
    page.goto(f"{site.url}/lessons/fruit/?question=code")
    page.get_by_label("Your answer").fill("at-once")
    statuses = page.locator("#quiz-card form").evaluate(
        """form => Promise.all([...Array(6)].map(async () =>
            (await fetch(form.action, {method: "POST", body: new FormData(form)})).status))"""
    )
    assert statuses == [200] * 6
    with closing(sqlite3.connect(site.data_dir / "wirelab.sqlite3")) as database:
        stored = database.execute("SELECT chosen FROM lessons_attempt").fetchall()
    assert stored.count(('["at-once"]',)) == 1


def test_an_acknowledged_answer_survives_the_process_being_killed(site, page):
    page.goto(f"{site.url}/lessons/fruit/")
    page.get_by_label("Banana").check()
    check(page)
    site.stop(signal.SIGKILL)
    press(page, "Next question")
    expect(page.locator("#trouble")).to_contain_text("answering")
    site.start()
    page.reload()
    expect(page.get_by_text("Which are red?")).to_be_visible()
