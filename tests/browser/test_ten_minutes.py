"""A newcomer's first ten minutes, on the bundled course."""

import html

from django.utils.html import strip_tags
from playwright.sync_api import expect

from lessons.course import library
from tests.browser.panel import Panel
from tests.browser.test_quiz import arrange, check, press
from tests.lessons.missions.stored import eventually
from tests.site import Site


def words(option):
    return html.unescape(strip_tags(option.html))


def answer(page, question):
    if question.kind == "short":
        page.get_by_label("Your answer").fill(question.answers[0])
    elif question.kind == "order":
        arrange(page, [words(option) for option in question.options])
    else:
        for option in question.options:
            if option.correct:
                page.get_by_label(words(option)).check()
    check(page)


def test_read_run_answer_and_send(page, tmp_path):
    lesson = library.current().lessons[0]
    with Site(tmp_path / "data") as site:
        page.goto(site.url)
        page.get_by_role("link", name="Start the first lesson").click()
        expect(page.get_by_role("heading", level=1)).to_have_text(lesson.title)

        exchange = page.locator("figure.live").first
        exchange.get_by_role("button", name="Run").click()
        expect(exchange).to_contain_text("Ran just now")
        expect(exchange.locator("[data-arrow=result]")).to_be_visible()

        for number, question in enumerate(lesson.questions, 1):
            if number > 1:
                press(page, "Next question")
            expect(page.locator("#quiz-card")).to_contain_text(f"Question {number} of")
            answer(page, question)
        tick = page.locator("#sidebar").get_by_label("Learned:")
        expect(tick).to_be_visible()

        site.stop()
        site.start()
        page.reload()
        expect(tick).to_be_visible()

        panel = Panel(page, site)
        panel.press("Send")
        panel.outcome.get_by_role("button", name="get_weather").click()
        panel.field("location").fill("Lisbon")
        panel.press("Send")
        expect(panel.requests).to_have_count(1)
        panel.press("Allow")
        expect(panel.outcome).to_contain_text('"location": "Lisbon"')
        expect(panel.inspector).to_contain_text("200 OK")
        expect(panel.inspector).to_contain_text("content-type: application/json")
        expect(panel.last_request()).to_contain_text("Mcp-Name: get_weather")


def test_a_lesson_s_exchange_opens_in_the_editor_and_goes_again(page, site):
    page.goto(f"{site.url}/lessons/why-mcp/")
    page.locator("figure.live").first.get_by_role("link", name="Edit").click()
    body = page.locator("#raw-body")
    body.fill(body.input_value().replace("Lisbon", "Faro"))
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#outcome")).to_contain_text('"location": "Faro"')


def test_the_home_page_resumes_for_someone_who_only_reads(page, site):
    lesson = library.current().lessons[4]
    page.goto(site.url + lesson.url)
    page.mouse.wheel(0, 2000)
    eventually(lambda: page.evaluate("document.cookie.includes('wirelab_reading')"))
    page.goto(site.url)
    expect(page.locator(".stop.upcoming")).to_contain_text(lesson.title)
    page.get_by_role("link", name="Continue reading").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(lesson.title)


def test_a_mission_that_needs_base64_has_an_encoder(page, site):
    page.goto(f"{site.url}/missions/repair-base64-name/")
    page.get_by_label("Encode text as Base64").fill("café")
    encoded = page.locator("#encoded").inner_text()
    headers = page.get_by_label("Headers")
    headers.fill(headers.input_value().replace("cafe", f"=?base64?{encoded}?="))
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("heading", name="Mission solved")).to_be_visible()


def test_on_a_phone_steps_are_ordered_by_touch_and_further_lanes_are_pointed_out(new_page, site):
    page = new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page.goto(f"{site.url}/lessons/why-mcp/?question=flow")
    steps = page.locator(".ordering .option-text")
    first = steps.first.inner_text()
    page.get_by_label("Move down").first.tap()
    expect(steps.nth(1)).to_have_text(first)

    page.goto(f"{site.url}/lessons/hosts-clients-servers/")
    head = page.locator(".trace-head:has(.lanes-3)").first
    cue = "head => getComputedStyle(head, '::before').height"
    eventually(lambda: head.evaluate(cue) == "24px")
    page.set_viewport_size({"width": 900, "height": 740})
    eventually(lambda: head.evaluate(cue) == "0px")
