"""Review, the exam and the record, on the real site."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect

from tests.lessons.study.studying import bank, study_course
from tests.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studying")
    with Site(folder / "data", "--course", study_course(folder, bank(4))) as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name).click()


def miss(page, site, slug="fruit", answer="Cherry"):
    page.goto(f"{site.url}/lessons/{slug}/")
    page.get_by_label(answer).check()
    press(page, "Check")
    expect(page.locator(".verdict")).to_contain_text("Not quite")


def start(page, site):
    page.goto(f"{site.url}/exam/")
    press(page, "Start the short exam")
    page.wait_for_url("**/1/")


def killed(site):
    site.stop(signal.SIGKILL)
    site.start()


def test_acknowledged_answers_and_the_clock_survive_the_process_being_killed(site, page):
    miss(page, site)
    page.goto(f"{site.url}/review/")
    page.get_by_label("Banana").check()
    press(page, "Check")
    expect(page.locator(".verdict")).to_be_focused()
    start(page, site)
    page.get_by_label("Yes", exact=True).check()
    page.get_by_label("Flag for later").check()
    expect(page.get_by_label("Question 1, answered, flagged")).to_be_visible()
    left = float(page.get_by_role("timer").get_attribute("data-seconds"))

    killed(site)
    page.reload()
    expect(page.get_by_label("Yes", exact=True)).to_be_checked()
    expect(page.get_by_label("Flag for later")).to_be_checked()
    assert 0 < float(page.get_by_role("timer").get_attribute("data-seconds")) < left
    page.goto(f"{site.url}/review/")
    expect(page.get_by_role("heading", name="Nothing is due")).to_be_visible()
    page.goto(f"{site.url}/lessons/fruit/")
    expect(page.get_by_label("Cherry")).to_be_checked()


def test_an_answer_made_while_the_site_is_away_is_saved_when_it_returns(site, page):
    start(page, site)
    page.context.set_offline(True)
    page.get_by_label("Yes", exact=True).check()
    expect(page.locator("#saved")).to_contain_text("Not saved yet")
    page.context.set_offline(False)
    expect(page.locator("#saved")).to_have_text("Saved")
    page.reload()
    expect(page.get_by_label("Yes", exact=True)).to_be_checked()


def test_the_exam_works_by_keyboard_without_javascript(site, new_page):
    page = new_page(java_script_enabled=False)
    start(page, site)
    for number in (1, 2):
        expect(page.locator("#quiz-prompt")).to_be_focused()
        for key in ("Tab", "Space", "Enter"):
            page.keyboard.press(key)
        page.wait_for_url(f"**/{number + 1}/")
    page.get_by_role("button", name="Finish").press("Enter")
    expect(page.get_by_role("heading", name="Ready to finish?")).to_be_focused()
    expect(page.get_by_text("You have answered 2 of 15.")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="By domain")).to_be_visible()


def test_a_predict_question_runs_in_review_only_once_it_is_answered(site, page):
    miss(page, site, "live", "An error")
    page.goto(f"{site.url}/review/")
    expect(page.locator(".quiz-request")).to_contain_text("Zebedee")
    expect(page.locator("[data-arrow]")).to_have_count(0)
    page.get_by_label("A greeting").check()
    press(page, "Check and run")
    expect(page.locator("[data-arrow]").first).to_be_visible()
    press(page, "Run")
    expect(page.get_by_text("Ran just now")).to_be_visible()


def test_requests_that_arrive_together_count_once(site, page):
    def at_once(**fields):
        form = dict(page.evaluate("[...new FormData(document.querySelector('main form'))]"))
        cookies = {each["name"]: each["value"] for each in page.context.cookies()}
        url = page.url
        with httpx.Client(cookies=cookies, trust_env=False, timeout=30) as client:
            with ThreadPoolExecutor(6) as pool:
                sent = list(pool.map(lambda _: client.post(url, data=form | fields), range(6)))
            [place] = {response.headers["Location"] for response in sent}
        return place

    miss(page, site)
    page.goto(f"{site.url}/review/")
    page.get_by_label("Banana").check()
    page.goto(site.url + at_once())
    # A second right answer would have put it off for longer.
    expect(page.locator(".verdict")).to_contain_text("Correct. You will see this again in 1 day.")
    page.goto(f"{site.url}/exam/")
    page.goto(f"{site.url}{at_once(form='full')}finish/")
    at_once()
    page.goto(f"{site.url}/exam/")
    expect(page.locator(".sittings li")).to_have_count(1)


def test_the_record_prints_on_one_page_with_the_name(site, page):
    page.goto(f"{site.url}/lessons/live/")
    page.get_by_label("A greeting").check()
    press(page, "Check")
    expect(page.locator(".verdict")).to_contain_text("Correct")
    page.goto(f"{site.url}/record/")
    page.get_by_label("The name to print").fill("Zoë Ramírez")
    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert "Zoë Ramírez" in printed and "The name to print" not in printed
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
