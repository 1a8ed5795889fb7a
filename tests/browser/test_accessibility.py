"""axe-core finds nothing on any kind of page, light on a desktop or dark on a phone."""

import sqlite3
from contextlib import closing

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from lessons.course import library
from sandbox.host.oauth.spoils import SPOILS
from tests.browser.panel import Panel
from tests.browser.test_authorization import at, take
from tests.browser.test_classes import sign_up
from tests.browser.test_quiz import check
from tests.browser.test_ten_minutes import answer
from tests.learners.people import course
from tests.lessons.samples import LIVE, QUIZ, write
from tests.site import ROOT, Site

VIEWS = {"dark": {"width": 360, "height": 740}, "light": {"width": 1440, "height": 900}}

# The whole report would take longer to hand over than to make.
FAULTS = """async (part) => {
  const options = { resultTypes: ["violations"], rules: { "target-size": { enabled: true } } };
  const { violations } = await axe.run(part ?? document, options);
  const faults = violations.map(({ id, nodes }) => `${id} at ${nodes[0].target}`);
  if (document.documentElement.scrollWidth > innerWidth) faults.push("it scrolls sideways");
  return faults;
}"""


@pytest.fixture
def page(new_page):
    return new_page(reduced_motion="reduce")


@pytest.fixture
def audit(page):
    """Audits a page as it stands, or the part that has changed. The test's end reports it all."""
    found = []

    def run(part=None, page=page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        if part:
            expect(page.locator(part).first).to_be_attached()
        for scheme, size in VIEWS.items():
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            page.set_viewport_size(size)
            found.extend(f"{page.url}, {scheme}: {each}" for each in page.evaluate(FAULTS, part))

    yield run
    assert not found, "\n".join(found)


@pytest.fixture
def visit(page, audit):
    def each(base, *paths, status=200, page=page):
        for path in paths:
            assert page.goto(f"{base.rstrip('/')}/{path}").status == status, path
            audit(page=page)

    return each


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def submit(page, name):
    with page.expect_navigation():
        press(page, name)


def test_pages_to_read(page, site, audit, visit):
    visit(site.url, "", "missions/", "search/?q=cursor", "search/?q=zzzz")
    visit(site.url, "reference/", "reference/cheat-sheet/", "reference/glossary/")
    visit(site.url, "sandbox/rules/", "sandbox/rules/name-header/", "sandbox/servers/calendar/")
    visit(site.url, "sandbox/oauth/returned/", "review/", "record/", "sandbox/traces/")
    visit(site.url, "nowhere/", "sandbox/shared/gone/", status=404)
    visit(site.url, "owner/spent", "classes/new/", status=403)
    visit(site.url, "lessons/python-sdk-server/", "lessons/hosts-clients-servers/")
    page.locator(".term").first.focus()
    audit(".definition")
    page.keyboard.press("/")
    page.keyboard.type("cursor")
    audit(".finder:has(.found a)")
    page.keyboard.press("Escape")
    page.set_viewport_size(VIEWS["dark"])
    press(page, "Menu")
    audit(".masthead")


def test_studying(page, site, audit, visit):
    lesson = library.current().lessons[0]
    page.goto(site.url + lesson.url)
    wrong = next(option for option in lesson.questions[0].options if not option.correct)
    page.get_by_label(wrong.html).check()
    check(page, "Not quite")
    audit()
    for question in lesson.questions:
        if question.kind != "single":
            audit("#quiz-card")
        answer(page, question)
        if question.kind != "single":
            audit("#quiz-card")
        page.locator("#quiz-card .actions a").click()
        expect(page.locator(".verdict")).to_have_count(0)
    audit("#quiz-card")
    visit(site.url, "", "record/", "review/")
    page.get_by_role("radio").first.check()
    submit(page, "Check")
    audit()
    visit(site.url, "exam/")
    submit(page, "Start the short exam")
    audit()
    visit(page.url.removesuffix("1/"), "finish/")
    submit(page, "Finish and see the results")
    audit()
    visit(site.url, "exam/")


def test_the_sandbox(page, site, audit):
    panel = Panel(page, site)
    audit()
    panel.press("Send")
    panel.pick("echo")
    panel.press("Send")
    audit("#composer:has(.notice)")
    panel.field("dish").fill("soup")
    panel.press("Send")
    audit(".ask")
    panel.press("Allow")
    expect(panel.outcome).to_contain_text("soup")
    panel.configure(transport="stdio")
    panel.call("get_postcard")
    expect(panel.outcome.locator("img")).to_be_visible()
    audit()
    for tab, shown in [("server saw", ".party"), ("Decisions", ".ledger"), ("stderr", "pre")]:
        press(page, tab)
        audit(f".scope:has(#aspect {shown})")
    panel.press("Raw")
    panel.press("Break it")
    audit("#composer:has(#mistakes)")
    page.keyboard.press("Escape")
    panel.press("Probe")
    expect(panel.outcome).to_contain_text("probe demo")
    audit("#outcome")
    panel.press("Add a server")
    audit("#gallery")
    panel.press("Watch a client")
    audit("#notice > *")

    panel = Panel(page, site, "server=flights")
    panel.press("Send")
    handle = panel.hold_flight()
    panel.call("book_flight", reservation_id=handle)
    audit(".ask:has(.field)")
    panel.press("Decline")
    panel.method("subscriptions/listen")
    panel.press("Send")
    audit(".operation")


def test_each_step_of_oauth(page, site, audit):
    def step(stage, button=None):
        at(panel, stage)
        audit(".ask")
        take(panel, stage, button)

    panel = Panel(page, site, "server=vault")
    panel.press("Send")
    page.get_by_text("Where this lab departs").click()
    for stage in ("discover", "register", "authorize", "consent"):
        step(stage)
    spoil = SPOILS["expired-token"]
    step("exchange", spoil.title)
    step("use")
    step("refused", spoil.remedy)
    step("refresh")
    page.locator("#token summary").click()
    audit()
    panel.call("save_note", title="Locker", text="14")
    step("discover", "Stop")


def test_the_steps_that_differ_for_the_owners_own_server(page, site, tmp_path, audit):
    with Site(tmp_path / "data") as own:
        page.goto(own.owner_link)
        panel = Panel(page, own)
        panel.press("Add a server")
        panel.field("Address").fill(f"{site.url}/servers/vault/mcp")
        audit("#gallery")
        panel.press("Add it")
        expect(page.locator("#composer .target code")).to_contain_text(str(site.port))
        panel.press("Send")
        take(panel, "discover")
        at(panel, "register").get_by_label("Pre-registered").check()
        audit(".ask:has(.credentials)")
        page.get_by_label("Client id", exact=True).fill("wirelab")
        take(panel, "register", "Run the rest")
        audit(".ask:has([data-stage=consent] a)")


def test_pages_for_failures(page, tmp_path, request, audit, visit):
    def fail(status):
        with page.expect_navigation() as navigation:
            press(page, "Start the short exam")
        assert navigation.value.status == status
        audit()
        page.goto(f"{site.url}/exam/")

    # Not `with`, which would object to the tracebacks in its log.
    site = Site(tmp_path / "data").start()
    request.addfinalizer(site.stop)
    visit(site.url, "search/?" + "q&" * 2000, status=400)
    page.goto(f"{site.url}/exam/")
    page.context.clear_cookies()
    fail(403)
    with closing(sqlite3.connect(site.data_dir / "wirelab.sqlite3")) as database:
        database.execute(
            "CREATE TRIGGER bug BEFORE INSERT ON learners_learner"
            " BEGIN SELECT RAISE(ABORT, 'A fault in Wirelab'); END"
        )
        fail(500)
        # SQLite reports this as it does a lock, but without the ten seconds' wait.
        database.execute("DROP TABLE learners_learner")
        fail(503)


def test_missions(page, site, audit):
    page.goto(f"{site.url}/missions/inspect-a-tool-list/")
    press(page, "Send")
    press(page, "Hint")
    expect(page.locator("#last-hint")).to_be_visible()
    audit()
    page.get_by_role("radio").first.check()
    press(page, "Answer")
    audit(".ending")
    page.goto(f"{site.url}/missions/refuse-the-poisoned-call/")
    press(page, "Start the conversation")
    expect(page.locator(".ask")).to_be_visible()
    audit()
    page.goto(f"{site.url}/missions/repair-base64-name/")
    page.get_by_label("Encode text as Base64").fill("café")
    headers = page.get_by_label("Headers")
    headers.fill(headers.input_value().replace("cafe", "=?base64?Y2Fmw6k=?="))
    press(page, "Send")
    expect(page.locator(".ending.won")).to_be_visible()
    audit()
    press(page, "Solution")
    submit(page, "Watch the solution")
    audit(".solution")
    page.goto(f"{site.url}/lessons/why-mcp/")
    page.locator("a[data-mission]").click()
    expect(page.frame_locator("iframe").locator("#send")).to_be_visible()
    page.frames[1].evaluate(AXE_SCRIPT)
    audit("#mission-layer")


def test_logs_and_accounts(page, site, audit, visit):
    visit(site.url, "sandbox/lint/")
    page.get_by_label("choose a file").set_input_files(ROOT / "tests/cases/wire/no-mcp-name.har")
    submit(page, "Lint it")
    submit(page, "Share a link")
    audit()
    visit(site.url, page.locator(".share pre").inner_text().removeprefix(f"{site.url}/"))
    visit(site.url, "sandbox/traces/", "account/", "account/return/", "account/new/")
    page.goto(f"{site.url}/account/sign-in/")
    page.get_by_label("Username").fill("nobody")
    page.get_by_label("Password").fill("wrong")
    submit(page, "Sign in")
    audit()
    sign_up(site, page, "axe")
    audit()
    visit(site.url, "account/password/", "account/delete/")


def test_teaching_and_authoring(page, new_page, tmp_path, audit, visit):
    folder = write(course(tmp_path), {"1-basics/9-predict.md": LIVE})
    with Site(tmp_path / "data", "--course", folder) as site:
        page.goto(site.owner_link)
        page.goto(f"{site.url}/classes/instructors/")
        page.get_by_label("Who is it for?").fill("Priya")
        submit(page, "Make an invitation")
        audit()
        invitation = page.locator(".link-box pre").inner_text()
        visit(site.url, "classes/new/")
        page.get_by_label("Name of the class").fill("Tuesday")
        submit(page, "Create the class")
        audit()
        grid = page.url

        zoe = new_page()
        for link in (invitation, page.locator(".link-box pre").inner_text()):
            visit(site.url, link.removeprefix(f"{site.url}/"), page=zoe)
        zoe.get_by_label("Your name").fill("Zoë")
        submit(zoe, "Join the class")
        zoe.get_by_text("Show my return code").click()
        audit(page=zoe)
        zoe.goto(f"{site.url}/lessons/predict/")
        zoe.get_by_label("An error").check()
        check(zoe, "Not quite")
        audit("#quiz-card", page=zoe)
        zoe.goto(f"{site.url}/missions/greet/")
        press(zoe, "Send")
        press(zoe, "Hint")

        expect(page.get_by_text("1 stuck")).to_be_visible()
        audit()
        press(page, "Class code")
        audit("#poster")
        learner = page.locator("#members a").get_attribute("href")
        visit(grid, learner, f"{learner}greet/", "questions/", "settings/")
        press(page, "Delete…")
        audit("#sure")
        visit(site.url, "classes/")

        page.goto(f"{site.url}/lessons/fruit/")
        [fruit] = folder.rglob("*fruit.md")
        fruit.write_text(QUIZ.replace("[x] Banana", "[ ] Banana"))
        audit(".problems:has(.broken)")
