"""Both roles, and accounts, against the running site."""

import json
import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from lessons.views.home import BOOKMARK
from tests.browser.chromium import launch
from tests.learners.people import PASSWORD, course
from tests.lessons.missions.stored import eventually
from tests.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    with Site(folder / "data", "--course", course(folder)) as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def socket(site, path, page):
    cookies = page.context.cookies() if page else []
    header = {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in cookies)}
    return connect(f"ws://127.0.0.1:{site.port}{path}", additional_headers=header)


def last_words(connection):
    """All that it is sent until the site hangs up."""
    heard = ""
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            heard += connection.recv(timeout=15)
    assert closed.value.rcvd.code == 4000
    return heard


def answer_yellow(site, page, text):
    page.goto(f"{site.url}/lessons/fruit/")
    page.get_by_label(text).check()
    press(page, "Check")
    expect(page.get_by_text(f"why-{text.lower()}")).to_be_visible()


def sign_up(site, page, name):
    page.goto(f"{site.url}/account/new/")
    page.get_by_label("Username").fill(name)
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create account").dblclick()
    expect(page.get_by_role("link", name=f"Account: {name}")).to_be_visible()


def sign_in(site, page, name):
    page.goto(f"{site.url}/account/sign-in/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_text("You are signed in.")).to_be_visible()


def test_a_workshop(site, new_page):
    owner, teacher, zoe = new_page(), new_page(), new_page(viewport={"width": 390, "height": 800})
    owner.goto(site.owner_link)
    owner.goto(f"{site.url}/classes/instructors/")
    owner.get_by_label("Who is it for?").fill("Priya")
    press(owner, "Make an invitation")
    teacher.goto(owner.locator(".link-box pre").inner_text())
    press(teacher, "Accept the invitation")
    teacher.get_by_role("link", name="New class").click()
    teacher.get_by_label("Name of the class").fill("Spring")
    teacher.get_by_label("Plain").uncheck()
    press(teacher, "Create the class")
    expect(teacher.get_by_text("Waiting for the first learner")).to_be_visible()
    grid, code = teacher.url, teacher.locator("#class-code").inner_text()

    zoe.goto(f"{site.url}/classes/")
    zoe.get_by_label("Class code").fill(code.lower())
    press(zoe, "Continue")
    zoe.get_by_label("Your name").fill("Zoë <b>")
    press(zoe, "Join the class")
    zoe.get_by_text("Show my return code").click()
    return_code = zoe.locator(".secret pre").inner_text()
    row = teacher.get_by_role("row", name="Zoë <b>")
    expect(row).to_be_visible()

    watch = grid.removeprefix(site.url) + "socket"
    hello = json.dumps({"shape": teacher.locator("#board").get_attribute("data-shape"), "rows": {}})
    for outsider in (None, zoe, owner):
        with socket(site, watch, outsider) as connection:
            assert last_words(connection) == ""
    with socket(site, watch, teacher) as connection:
        connection.send("[]")
        assert last_words(connection) == ""

    answer_yellow(site, zoe, "Cherry")
    expect(row.get_by_title("Begun", exact=True)).to_be_visible()
    site.stop(signal.SIGKILL)
    site.start()
    zoe.goto(f"{site.url}/missions/greet/")
    press(zoe, "Send")
    expect(teacher.locator(".hurdle")).to_contain_text("Call greet")
    teacher.locator(".hurdle a").focus()
    zoe.get_by_role("button", name=re.compile("Hint")).click()
    expect(row.get_by_title("stuck at: Call greet")).to_be_visible()
    expect(teacher.get_by_text("1 stuck")).to_be_visible()
    expect(teacher.locator(".hurdle a")).to_be_focused()
    teacher.locator(".hurdle").get_by_role("link", name="Zoë").click()
    expect(teacher.get_by_role("heading", name="Zoë <b>: Say hello")).to_be_visible()
    # The site has only just started, so the response may still be on its way.
    eventually(lambda: teacher.reload() and teacher.locator("#rows .row").count() > 1)
    teacher.locator("#rows .row").last.click()
    expect(teacher.locator("#step-back")).to_be_visible()
    teacher.goto(f"{grid}questions/")
    expect(teacher.locator(".pulls .wrong").first).to_have_text(re.compile("Cherry.*100%"))

    teacher.goto(grid)
    laptop = new_page()
    laptop.goto(f"{site.url}/account/return/")
    laptop.get_by_label("Return code").fill(return_code)
    press(laptop, "Carry on")
    expect(laptop.get_by_text("1 quiz answer")).to_be_visible()
    laptop.goto(f"{grid}mine/")
    press(laptop, "Leave the class")
    expect(row).to_have_count(0)

    with socket(site, watch, teacher) as connection:
        connection.send(hello)
        assert "0 learners" in connection.recv(timeout=15)
        owner.reload()
        press(owner, "Withdraw Priya")
        last_words(connection)
    expect(teacher.get_by_role("alert")).to_have_text("You no longer teach this class.")


def test_a_shared_computer(site, new_page):
    page, home = new_page(), new_page()
    answer_yellow(site, page, "Damson")
    tab = page.context.new_page()
    tab.goto(f"{site.url}/sandbox/?server=demo")
    press(tab, "Send")
    expect(tab.locator("#rows [data-arrow]").first).to_be_visible()
    sign_up(site, page, "ada")
    expect(page.get_by_text("1 trace")).to_be_visible()
    sign_in(site, home, "ada")
    expect(home.get_by_text("1 quiz answer")).to_be_visible()

    page.goto(f"{site.url}/lessons/fruit/")
    expect(page.get_by_text("why-damson")).to_be_visible()
    page.context.add_cookies([{"name": BOOKMARK, "value": "/lessons/plain/", "url": site.url}])
    page.get_by_role("link", name="Account: ada").click()
    with socket(site, "/sandbox/socket/" + "a" * 16, page) as connection:
        connection.send('{"do": "hello"}')
        connection.recv(timeout=15)
        press(page, "Sign out")
        last_words(connection)
    expect(page.get_by_text("You are signed out")).to_be_visible()
    assert BOOKMARK not in page.evaluate("document.cookie")
    # Back through the pages seen while signed in, and those seen before.
    while not page.url.startswith("about:"):
        expect(page.get_by_role("link", name="Account", exact=True).first).to_be_visible()
        assert not re.search(r"why-damson|quiz answer|\bada\b", page.locator("body").inner_text())
        page.go_back()
    home.reload()
    expect(home.get_by_text("1 quiz answer")).to_be_visible()


def test_signing_in_and_out_with_the_page_cache_that_real_browsers_have(site, browser):
    cached = launch(
        SimpleNamespace(chromium=browser.browser_type),
        ignore_default_args=["--disable-back-forward-cache"],
    )
    with closing(cached):
        page = cached.new_page()
        page.goto(f"{site.url}/account/new/?next=/classes/")
        page.get_by_label("Username").fill("grace")
        for field in page.get_by_label("Password").all():
            field.fill(PASSWORD)
        press(page, "Create account")
        page.get_by_label("Class code").fill("X")
        press(page, "Continue")
        expect(page.get_by_text("No class has that code")).to_be_visible()
        page.get_by_role("link", name="Account: grace").click()
        press(page, "Sign out")
        expect(page.get_by_text("You are signed out")).to_be_visible()


def test_a_superuser_is_the_owner(site, page):
    options = ["createsuperuser", "--no-input", "--username", "root", "--email", ""]
    env = {"WIRELAB_DATA_DIR": str(site.data_dir), "DJANGO_SUPERUSER_PASSWORD": PASSWORD}
    subprocess.run([*site.command, *options], env=os.environ | env, cwd=site.cwd, check=True)
    sign_in(site, page, "root")
    assert page.goto(f"{site.url}/classes/instructors/").ok


def test_abandoned_work_goes_by_itself(site):
    with closing(sqlite3.connect(site.data_dir / "wirelab.sqlite3")) as database:
        site.stop()
        with database:
            database.execute(
                "insert into learners_learner (id, created, seen, owner) "
                "values ('old', '2020-01-01', '2020-01-01', false)"
            )
        site.start()
        look = "select 1 from learners_learner where id = 'old'"
        eventually(lambda: not database.execute(look).fetchall())
