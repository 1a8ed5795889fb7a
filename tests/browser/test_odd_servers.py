"""Awkward servers and hurried learners: what is sent is what was meant, once."""

import json
import sys

import pytest
from playwright.sync_api import expect

from tests.browser import odd_server
from tests.browser.odd_server import MARKUP
from tests.browser.panel import Panel
from tests.site import Site


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    command = {"command": sys.executable, "args": [odd_server.__file__]}
    (folder / "all.json").write_text(json.dumps({"mcpServers": {"odd": command}}))
    with Site(folder / "data", env={"WIRELAB_SHARED_SERVERS": str(folder / "all.json")}) as site:
        yield site


@pytest.fixture
def odd(page, odd_site):
    panel = Panel(page, odd_site, "server=odd")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("shifting")
    return panel


def list_again(panel):
    panel.press("List tools")
    expect(panel.page.locator("#offers")).not_to_contain_text("fleeting")


def test_markup_stays_text_and_a_junk_schema_still_gets_a_form(page, odd):
    odd.call(MARKUP)
    expect(odd.outcome).to_contain_text(f"Got { {MARKUP: MARKUP} }")
    odd.call("ask")
    expect(page.locator(".ask")).to_contain_text(MARKUP)
    odd.press("Accept")
    expect(odd.outcome).to_contain_text("Got {}")
    expect(page.locator(".evil")).to_have_count(0)


def test_a_form_is_not_read_by_a_schema_that_came_after_it(page, odd):
    odd.pick("shifting")
    odd.field("a").fill("12")
    odd.field("b").fill("typed")
    list_again(odd)
    odd.press("Send")
    expect(page.locator("#refusal")).to_contain_text("has changed what shifting takes")
    expect(odd.field("b")).to_have_count(0)
    odd.press("Send")
    odd.press("Allow")
    expect(odd.outcome).to_contain_text("Got {'a': 12}")


def test_the_arguments_of_a_withdrawn_tool_do_not_name_another(page, odd):
    odd.pick("fleeting")
    odd.field("name").fill("choose")
    list_again(odd)
    odd.press("Send")
    expect(page.locator("#refusal")).to_contain_text("no longer in the server’s list")
    expect(odd.field("name")).to_have_value("choose")


def test_a_value_outside_a_menu_survives_the_switch_from_json(odd):
    odd.pick("choose")
    odd.field("As JSON").check()
    odd.field("The whole value").fill('{"colour": "teal"}')
    odd.field("As JSON").uncheck()
    expect(odd.field("colour")).to_have_value('"teal"')


def test_a_double_click_or_a_held_key_sends_once(page, odd):
    odd.call("choose", "Allow for this tool")
    expect(odd.outcome).to_contain_text("Got {}")
    page.dblclick("#send")
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    list_again(odd)
    expect(odd.requests.filter(has_text="tools/call")).to_have_count(3)


def test_the_arrow_to_the_model_shows_what_it_was_given(page, odd):
    odd.call("choose")
    page.locator(".row", has_text="Output of choose").click()
    expect(odd.inspector).to_contain_text("Inside the host")
    expect(odd.inspector).to_contain_text("Got {}")


def test_an_open_question_hides_older_outcomes_but_not_later_ones(odd):
    odd.pick("choose")
    odd.press("Send")
    list_again(odd)
    expect(odd.page.locator(".ask")).to_be_visible()
    expect(odd.outcome.get_by_text("Pick one")).to_be_visible()
    odd.press("Send")
    expect(odd.outcome).to_be_empty()


def test_a_reload_does_not_bring_back_a_removed_server(page, odd):
    odd.add("demo")
    page.locator("#server-1").click()
    expect(page.locator("#composer .target")).to_contain_text("odd")
    page.get_by_text("Connection", exact=True).click()
    odd.press("Remove")
    expect(page.locator("#servers .server")).to_have_count(1)
    page.reload()
    expect(page.locator("#servers .server code")).to_have_text(["demo"])


def test_two_tabs_on_one_trace_agree_about_capabilities(page, odd, odd_site):
    other = Panel(page.context.new_page(), odd_site, page.url.partition("?")[2])
    page.get_by_text("Client capabilities").click()
    page.locator("[value=roots]").check()
    expect(other.page.locator("[value=roots]")).to_be_checked()


def test_a_new_owner_need_only_reload_and_two_addresses_share_no_lists(page, odd, odd_site):
    def add(path):
        odd.press("Add a server")
        odd.field("Address").fill(odd_site.url + path)
        odd.press("Add it")
        expect(page.locator("#composer .target")).to_contain_text("127.0.0.1")

    page.context.new_page().goto(odd_site.owner_link)
    page.reload()
    add("/mcp")
    odd.press("Send")
    expect(page.locator("#offers")).to_contain_text("get_weather")
    page.get_by_text("Connection", exact=True).click()
    odd.press("Remove")
    expect(page.locator("#composer .target")).to_contain_text("odd")
    add("/servers/email/mcp")
    expect(page.locator("#offers")).not_to_contain_text("get_weather")


def test_a_watched_address_does_not_give_away_a_visitor_s_cookie(new_page, odd, odd_site):
    odd.press("Add a server")
    odd.press("Watch a client")
    visitor = Panel(new_page(), odd_site).page
    visitor.goto(odd.page.locator("#watched-address").inner_text(), wait_until="commit")
    odd.page.locator(".row", has_text="GET").first.click()
    expect(odd.inspector).to_contain_text("wirelab_learner=")
    for cookie in visitor.context.cookies():
        assert cookie["value"] not in odd.page.content()
