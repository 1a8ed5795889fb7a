import re

import pytest
from playwright.sync_api import expect

from tests.lessons.samples import PLAIN, QUIZ, sample_course, write
from tests.site import Site


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return sample_course(tmp_path_factory.mktemp("lessons"))


@pytest.fixture(scope="module")
def own(course):
    """A site that serves the sample course."""
    with Site(course.parent / "data", "--course", course) as running:
        yield running


def open_and_listen(page, url):
    with page.expect_websocket():
        page.goto(url)


def test_the_home_page_shows_a_real_exchange_and_leads_to_the_first_lesson(own, page):
    page.goto(own.url)
    expect(page.locator(".hero [data-arrow]").first).to_be_attached()
    expect(page.locator(".hero")).to_contain_text("temperature_c")
    page.get_by_role("link", name="Start the first lesson").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Fruit")


@pytest.mark.parametrize("script", [True, False], ids=["with JavaScript", "without"])
def test_run_really_runs_again_as_a_new_user(own, new_page, script):
    page = new_page(java_script_enabled=script)
    page.goto(f"{own.url}/lessons/live/")
    figure, users = page.locator("figure.live"), set()
    for _ in range(2):
        figure.get_by_role("button", name="Run").click()
        expect(figure).to_contain_text("Ran just now")
        for user in users:
            expect(figure).not_to_contain_text(user)
        users.add(re.search(r"Bearer (\S+?)\n", figure.text_content())[1])
    assert len(users) == 2
    expect(figure.get_by_role("link", name="Edit")).to_have_attribute("href", re.compile("whoami"))


def test_arrow_keys_turn_the_page_only_when_nothing_else_wants_them(own, page):
    def turns(locator, key):
        locator.press(key)
        return page.evaluate("window.turned")

    def watch(path):
        page.goto(own.url + path)
        page.locator(".pager").evaluate(
            "pager => pager.onclick = event => { window.turned = true; event.preventDefault() }"
        )

    watch("/lessons/fruit/")
    assert not turns(page.get_by_label("Banana"), "ArrowRight")
    watch("/lessons/fruit/?question=code")
    assert not turns(page.get_by_label("Your answer"), "ArrowRight")
    watch("/lessons/plain/")
    assert not turns(page.locator("body"), "Shift+ArrowRight")
    assert not turns(page.locator("pre"), "ArrowRight")
    page.reload()
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(f"{own.url}/lessons/fruit/")
    page.wait_for_load_state()
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(f"{own.url}/lessons/plain/")


def test_the_table_of_contents_follows_the_scroll(own, page):
    page.goto(f"{own.url}/lessons/plain/")
    for part in (3, 2):
        page.locator(f"#part-{part}").evaluate("heading => heading.scrollIntoView()")
        expect(page.locator(".toc [aria-current]")).to_have_text(f"Part {part}")


def test_a_phone_folds_the_sidebar_away_without_a_script(own, new_page):
    page = new_page(viewport={"width": 360, "height": 700}, java_script_enabled=False)
    page.goto(f"{own.url}/lessons/plain/")
    link = page.locator("#sidebar").get_by_role("link", name="Fruit")
    expect(link).to_be_hidden()
    page.locator(".sidebar-toggle summary").click()
    expect(link).to_be_visible()


def test_saving_a_file_updates_the_page_and_keeps_the_readers_place(own, course, page):
    text = PLAIN + QUIZ.removeprefix("# Fruit")
    write(course, {"2-drafts/draft.md": text})
    page.goto(own.url)
    expect(page.get_by_role("heading", name="Drafts")).to_be_visible()
    open_and_listen(page, f"{own.url}/lessons/draft/")
    page.get_by_label("Cherry").check()
    top = page.evaluate("scrollY")
    assert top > 0
    write(course, {"2-drafts/draft.md": text.replace("Some prose", "New prose")})
    expect(page.get_by_text("New prose")).to_be_visible()
    expect(page.get_by_label("Cherry")).to_be_checked()
    assert page.evaluate("scrollY") == top
    write(course, {"2-drafts/draft.md": text.replace("Damson", "Plum")})
    page.get_by_label("Plum").check()
    page.get_by_role("button", name="Check").click()
    expect(page.get_by_text("why-damson")).to_be_visible()
    (course / "2-drafts/draft.md").unlink()
    expect(page.get_by_text("renamed or removed")).to_be_visible()


def test_the_owner_sees_a_mistake_come_and_go(own, course, page):
    page.goto(own.owner_link)
    open_and_listen(page, f"{own.url}/lessons/fruit/")
    write(course, {"1-basics/1-fruit.md": QUIZ.replace("[x] Banana", "[ ] Banana")})
    expect(page.locator(".problems")).to_contain_text("1-fruit.md:7")
    expect(page.locator(".problems")).to_be_in_viewport()
    write(course, {"1-basics/1-fruit.md": QUIZ})
    expect(page.locator(".problems")).to_have_count(0)


@pytest.mark.parametrize("number", [None, 0, 1, 2])
def test_bundled_pages_are_light_whole_and_fit_a_phone(site, new_page, number):
    page = new_page(viewport={"width": 360, "height": 700})
    page.goto(site.url)
    if number is not None:
        address = page.locator(".stop a").nth(number).get_attribute("href")
        page = new_page(viewport={"width": 360, "height": 700})
        page.goto(site.url + address)
    expect(page.locator(".live-wait")).to_have_count(0)
    assert page.locator(".live [data-arrow]").count() >= 2
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    sizes = page.evaluate("performance.getEntries().map(entry => entry.transferSize ?? 0)")
    assert 20_000 < sum(sizes) <= 125_000
