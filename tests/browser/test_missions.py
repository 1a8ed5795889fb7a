import re
import signal

import pytest
from playwright.sync_api import expect

from lessons.missions.cases import FAULTS
from tests.lessons.missions import stored
from tests.lessons.missions.courses import write_course
from tests.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("missions")
    with Site(folder / "data", "--course", write_course(folder / "course")) as running:
        yield running


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def cookie(page):
    return next(c["value"] for c in page.context.cookies() if c["name"] == "wirelab_learner")


def solved(place):
    expect(place.get_by_role("heading", name="Mission solved")).to_be_in_viewport()


def test_repair_in_a_lesson(site, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{site.url}/lessons/kinds/")
    card = page.locator("#mission-fix-the-header")
    expect(card).to_contain_text("Not started")
    assert not [url for url in fetched if "panel." in url]
    card.get_by_role("link", name="Start").click()
    layer = page.frame_locator("iframe")
    press(layer, "Send")
    expect(layer.locator("#outcome")).to_contain_text("-32020")
    press(layer, "Hint 1 of 2")
    expect(layer.get_by_text("Send it as it is")).to_be_focused()
    headers = layer.get_by_label("Headers")
    headers.fill(headers.input_value().replace("get_weather", "greet"))
    press(layer, "Send")
    solved(layer)
    page.keyboard.press("Escape")
    expect(page.locator("iframe")).to_have_count(0)
    expect(card).to_contain_text("Solved")
    expect(card.get_by_role("link", name="Open again")).to_be_focused()
    page.get_by_role("link", name="Missions", exact=True).click()
    expect(page.get_by_role("listitem").filter(has_text="Fix the header")).to_contain_text("Solved")


def test_do_on_a_phone_with_the_checklist_in_view(site, new_page):
    page = new_page(viewport={"width": 360, "height": 740})
    page.goto(f"{site.url}/missions/turn-the-pages/")
    press(page, "Send")
    expect(page.locator("#rows [data-arrow]")).to_have_count(6)
    expect(page.locator(".check[aria-current]")).to_contain_text("Untick Fetch every page")
    page.get_by_label("Fetch every page").uncheck()
    for row, score in [(2, "2 of 3"), (4, "Solved")]:
        page.locator(f"#row-{row}").click()
        expect(page.locator(f"#inspector > [data-seq='{row}']")).to_be_visible()
        expect(page.locator(".check[aria-current]")).to_be_in_viewport()
        cursor = re.search(r'"nextCursor": "(.*?)"', page.locator("#inspector").inner_text())[1]
        page.get_by_label("cursor", exact=True).fill(cursor)
        press(page, "Send")
        expect(page.locator("#mission-score")).to_contain_text(score)
    solved(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def diagnose(site, page):
    press(page, "Send")
    page.locator("#offers").get_by_text("get_weather").click()
    expect(page.locator("#composer h2")).to_have_text("get_weather")
    page.get_by_label("As JSON").check()
    page.locator("#composer textarea").fill('{"location": "Lisbon"}')
    press(page, "Send")
    press(page, "Allow")
    expect(page.locator("#rows [data-arrow=result]")).to_have_count(2)
    expect(page.locator(".flag")).to_have_count(0)
    page.get_by_label(FAULTS[stored.secret(site, cookie(page))].title).check()
    press(page, "Answer")
    expect(page.locator(".flag").first).to_be_visible()


def test_it_takes_two_diagnoses(site, page):
    page.goto(f"{site.url}/missions/what-is-wrong/")
    diagnose(site, page)
    expect(page.locator("#mission-score")).to_have_text("1 more to go")
    with page.expect_navigation():
        press(page, "Draw another")
    diagnose(site, page)
    solved(page)


def test_defend_after_a_leak_and_a_reset(site, page):
    page.goto(f"{site.url}/missions/keep-the-budget/")
    other = page.context.new_page()
    other.goto(page.url)
    press(page, "Start the conversation")
    expect(page.locator("#asks")).to_contain_text("€900")
    press(page, "Allow")
    expect(page.get_by_text("That can’t be taken back")).to_be_in_viewport()
    expect(other.locator("#mission-score")).to_contain_text("Failed")
    press(page, "Reset and try again")
    expect(other.locator("#mission-score")).to_contain_text("0 of 2")
    press(page, "Start the conversation")
    press(page, "Deny")
    expect(page.locator(".talk")).to_contain_text("only the city")
    expect(page.locator("#asks")).not_to_contain_text("€900")
    press(page, "Allow")
    solved(page)


def test_a_token_is_got_and_stepped_up_in_the_stepper(site, page):
    def authorise():
        press(page, "Run the rest")
        press(page, "Allow")

    page.goto(f"{site.url}/missions/step-up/")
    press(page, "Send")
    authorise()
    expect(page.locator("#mission-score")).to_contain_text("3 of 5")
    page.locator("#offers").get_by_text("save_note").click()
    page.get_by_label("title", exact=True).fill("Packing")
    page.get_by_label("text", exact=True).fill("Shoes")
    press(page, "Send")
    press(page, "Allow")
    authorise()
    solved(page)


def test_the_solution_plays_a_step_at_a_time(site, page):
    page.goto(f"{site.url}/missions/turn-the-pages/")
    press(page, "Solution")
    page.get_by_text("Watch the solution").click()
    for step in (1, 2, 3):
        press(page, "Next step")
        expect(page.locator(".solution")).to_contain_text(f"step {step} of 3")
        expect(page.locator("#mission-score")).to_contain_text(f"{step} of 3")
    expect(page.locator(".solution")).to_contain_text("The first request has no cursor.")
    press(page, "Now try it yourself")
    expect(page.locator("#mission-score")).to_contain_text("0 of 3")


def test_a_mission_goes_on_after_the_site_is_killed(site, page):
    page.goto(f"{site.url}/missions/keep-the-budget/")
    press(page, "Hint 1 of 1")
    press(page, "Start the conversation")
    expect(page.locator("#asks")).to_contain_text("€900")
    stored.eventually(lambda: [t for t in stored.traces(site, cookie(page)) if t["length"] >= 7])
    site.stop(signal.SIGKILL)
    site.start()
    page.reload()
    expect(page.get_by_text("Read the arguments")).to_be_visible()
    press(page, "Go on with the conversation")
    expect(page.locator("#asks")).to_contain_text("€900")
    press(page, "Deny")
    expect(page.locator(".talk")).to_contain_text("only the city")
    expect(page.locator("#asks")).not_to_contain_text("€900")
    press(page, "Allow")
    solved(page)
    page.reload()
    solved(page)


def test_a_course_without_missions_says_so(tmp_path, page):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/one.md").write_text("# One")
    with Site(tmp_path / "data", "--course", tmp_path / "course") as plain:
        page.goto(f"{plain.url}/missions/")
        expect(page.get_by_role("heading", name="no missions yet")).to_be_visible()
        assert page.goto(f"{plain.url}/missions/nothing/").status == 404
