"""axe-core finds nothing on any kind of page, light on a desktop or dark on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.panel import Panel
from tests.site import ROOT, Site

VIEWS = {
    "light": {"color_scheme": "light"},
    "dark": {"color_scheme": "dark", "viewport": {"width": 360, "height": 740}},
}


@pytest.fixture(params=VIEWS)
def page(request, new_page):
    return new_page(reduced_motion="reduce", **VIEWS[request.param])


@pytest.fixture
def audit(page):
    """Audits the page as it stands. Everything found is reported when the test ends."""
    found = []

    def run():
        for violation in Axe().run(page).response["violations"]:
            places = [node["target"] for node in violation["nodes"][:3]]
            found.append(f"{page.url}: {violation['id']} at {places}")
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append(f"{page.url}: the page scrolls sideways")

    yield run
    assert not found, "\n".join(found)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def test_pages_to_read(page, site, audit):
    for path in (
        "",
        "lessons/hosts-clients-servers/",
        "lessons/python-sdk-server/",
        "reference/",
        "reference/cheat-sheet/",
        "search/?q=cursor",
        "missions/",
        "sandbox/lint/",
        "sandbox/rules/",
        "sandbox/rules/name-header/",
        "sandbox/servers/demo/",
        "account/sign-in/",
        "nowhere/",
    ):
        page.goto(f"{site.url}/{path}")
        audit()


def test_studying(page, site, audit):
    page.goto(f"{site.url}/lessons/why-mcp/")
    page.get_by_role("radio").first.check()
    press(page, "Check")
    expect(page.locator("#quiz-card .verdict")).to_be_visible()
    audit()
    for path in ("", "review/", "record/", "account/", "exam/"):
        page.goto(f"{site.url}/{path}")
        audit()
    press(page, "Start the short exam")
    page.wait_for_url("**/1/")
    audit()
    page.goto(page.url.replace("/1/", "/finish/"))
    audit()


def test_the_sandbox(page, site, audit):
    panel = Panel(page, site, "server=demo&tool=echo")
    panel.field("dish").fill("soup")
    panel.press("Send")
    expect(page.locator(".ask")).to_be_visible()
    audit()
    panel.press("Allow")
    expect(panel.inspector).to_contain_text("200 OK")
    for button in ("Raw", "What each server saw", "Decisions", "Add a server"):
        panel.press(button)
        page.wait_for_timeout(200)
        audit()
    Panel(page, site, "server=vault").press("Send")
    expect(page.locator(".ask")).to_be_visible()
    audit()
    page.goto(f"{site.url}/missions/refuse-the-poisoned-call/")
    expect(page.locator("#send")).to_be_visible()
    audit()
    page.goto(f"{site.url}/sandbox/lint/")
    page.get_by_label("choose a file").set_input_files(ROOT / "tests/cases/wire/no-mcp-name.har")
    press(page, "Lint it")
    expect(page.locator(".viewer")).to_be_visible()
    audit()
    page.goto(f"{site.url}/sandbox/traces/")
    audit()


def test_teaching(page, tmp_path, audit):
    with Site(tmp_path / "data") as site:
        page.goto(site.owner_link)
        page.goto(f"{site.url}/classes/new/")
        audit()
        page.get_by_role("textbox").first.fill("Tuesday")
        with page.expect_navigation():
            page.get_by_role("textbox").first.press("Enter")
        grid = page.url.removesuffix("settings/")
        for url in (grid, f"{grid}questions/", f"{grid}settings/"):
            assert page.goto(url).ok
            audit()
        for path in ("", "join/", "instructors/"):
            page.goto(f"{site.url}/classes/{path}")
            audit()
