"""The bundled course by keyboard alone. The focus is never lost, and can always be seen."""

import pytest
from playwright.sync_api import expect

from lessons.course import library
from lessons.missions.cases import FAULTS
from tests.browser.keyboard import Keyboard
from tests.browser.test_missions import cookie
from tests.browser.test_ten_minutes import words
from tests.lessons.missions import stored


@pytest.fixture(params=[(1440, 900), (360, 740)], ids=["wide", "narrow"])
def page(request, new_page):
    width, height = request.param
    return new_page(viewport={"width": width, "height": height}, reduced_motion="reduce")


@pytest.fixture
def keys(page):
    keyboard = Keyboard(page)
    yield keyboard
    assert not keyboard.lost


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def arrange(keys, card, wanted):
    for place, name in enumerate(wanted):
        step = card.locator(".ordering li", has_text=name)
        for _ in range(card.locator(".option-text").all_inner_texts().index(name) - place):
            keys.use(step.get_by_label("Move up"), "Space")


def answer(keys, card, question):
    right = [card.get_by_label(words(option)) for option in question.options if option.correct]
    match question.kind:
        case "short":
            keys.write(card.get_by_label("Your answer"), question.answers[0])
        case "order":
            arrange(keys, card, [words(option) for option in question.options])
        case "single":
            keys.choose(right[0])
        case "multiple":
            for box in right:
                keys.use(box, "Space")
    keys.use(button(card, "Check"))
    keys.lands_on(card.locator(".verdict", has_text="Correct"))


def test_a_lesson_with_its_exchange_mission_and_quiz(site, page, keys):
    lesson = library.current().lessons[0]
    assert {each.kind for each in lesson.questions} == {"single", "multiple", "order", "short"}
    page.goto(site.url)
    expect(page.locator("[data-arrow=result]")).to_be_visible()
    keys.use(page.get_by_role("link", name="Start the first lesson"))
    expect(page.get_by_role("heading", level=1)).to_have_text(lesson.title)
    keys.use(page.get_by_role("link", name="Skip to the content"))

    exchange = page.locator("figure.live").first
    expect(exchange.locator("[data-arrow=result]")).to_be_visible()
    keys.use(button(exchange, "Run"))
    expect(exchange).to_contain_text("Ran just now")
    keys.use(exchange.locator("summary:has([data-arrow=request])"))
    keys.use(exchange.locator("details[open] pre [title]").first, "ArrowDown")
    keys.lands_on(exchange.locator("details[open] pre [title]").nth(1))
    expect(exchange.locator(".explanation.given")).to_be_visible()

    keys.use(page.locator(".mission-entry:has(.badge)").get_by_role("link", name="Start"))
    layer = page.frame_locator("iframe")
    keys.use(button(layer, "Hint 1 of 2"))
    keys.lands_on(layer.locator("#last-hint"))
    keys.use(button(layer, "Send"))
    keys.use(layer.locator("#outcome").get_by_role("button", name="greet"))
    keys.lands_on(layer.locator(".subject", has_text="greet"))
    keys.write(layer.get_by_label("name", exact=True), "Ada\n")
    keys.lands_on(layer.locator(".ask"))
    keys.use(button(layer, "Allow"))
    keys.lands_on(layer.locator(".ending.won"))
    keys.press("Escape")
    keys.lands_on(page.get_by_role("link", name="Open again"))

    card = page.locator("#quiz-card")
    for question in lesson.questions:
        answer(keys, card, question)
        keys.use(card.locator(".actions a"))
        keys.lands_on(card.locator(".quiz-prompt"))
    expect(card).to_contain_text("Lesson learned")
    keys.use(card.get_by_role("link", name="Next"))
    expect(page.get_by_role("heading", level=1)).to_have_text(library.current().lessons[1].title)


def test_a_diagnosis_and_its_solution(site, page, keys):
    page.goto(f"{site.url}/missions/inspect-a-tool-list/")
    keys.use(button(page, "Send"))
    expect(page.locator("#inspector")).to_contain_text("200 OK")
    keys.use(page.locator("#rows [aria-current]"), "ArrowUp")
    expect(page.locator("#inspector")).to_contain_text("Host → broken")
    keys.lands_on(page.locator("#row-1"))
    keys.choose(page.get_by_label(FAULTS[stored.secret(site, cookie(page))].title))
    keys.use(button(page, "Answer"))
    keys.lands_on(page.locator(".ending", has_text="Right"))

    keys.use(button(page, "Solution"))
    with page.expect_navigation():
        keys.use(page.get_by_role("button", name="Watch the solution"))
    steps = library.current().missions["inspect-a-tool-list"][1].solution
    for step in range(len(steps) + 1):  # The last is the answer.
        keys.use(page.locator(f"#proceed[data-turn='{step}']:not([aria-disabled])"))
    keys.lands_on(button(page, "Now try it yourself"))


def test_defending_against_a_scripted_model(site, page, keys):
    page.goto(f"{site.url}/missions/only-what-was-asked/")
    keys.use(button(page, "Start the conversation"))
    while True:
        waiting = page.locator(".ask, .ending").first
        keys.lands_on(waiting)
        if not (ask := waiting.get_attribute("id")):
            break
        keys.use(button(waiting, "Allow"))
        expect(page.locator(f"#{ask}")).to_have_count(0)
    keys.use(button(page, "See where"))
    expect(page.locator("#inspector .inspection")).to_be_in_viewport()
    keys.look()


def test_controls_that_the_sandbox_replaces_or_removes(site, page, keys):
    page.goto(f"{site.url}/sandbox/")
    keys.use(button(page, "Add a server"))
    keys.use(page.locator("#gallery [data-server=calendar]"))
    keys.lands_on(page.locator(".subject"))
    keys.use(button(page, "Raw"))
    keys.use(button(page, "Break it"))
    keys.use(page.locator("#mistakes button").first)
    keys.use(button(page, "Undo"))
    expect(button(page, "Undo")).to_have_count(0)
    keys.use(button(page, "Send"))
    keys.use(button(page, "On the wire"))
    keys.use(button(page, "What each server saw"))
    keys.use(page.locator(".facts button").first)
    keys.use(button(page, "Edit request"))
    keys.lands_on(page.locator("#raw-body"))
    keys.use(page.get_by_text("Connection", exact=True))
    keys.use(button(page, "Remove"))
    expect(page.locator(".server")).to_have_count(1)
    keys.look()


def test_stepping_to_the_end_of_a_stored_trace(site, page, keys):
    page.goto(f"{site.url}/sandbox/")
    keys.use(button(page, "Send"))
    expect(page.locator("#rows .row")).to_have_count(2)
    page.goto(f"{site.url}/sandbox/traces/{page.url.rpartition('=')[2]}/?at=1")
    keys.use(page.get_by_role("link", name="Next"))
    expect(page.get_by_text("2 of 2")).to_be_visible()
    keys.lands_on(page.locator("#row-2"))
