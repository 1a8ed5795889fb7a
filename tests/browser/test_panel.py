"""The protocol's features, from the browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.panel import Panel


def test_a_link_fills_the_form_and_sends_nothing(page, site):
    panel = Panel(page, site, "server=demo&tool=get_weather")
    expect(panel.field("location")).to_be_visible()
    expect(panel.arrows).to_have_count(0)


def test_a_link_to_no_server_names_the_real_ones(page, site):
    Panel(page, site, "server=nope")
    expect(page.locator("#refusal")).to_contain_text("choose from demo, calendar")


def test_a_denied_call_sends_nothing_and_a_lasting_consent_is_not_asked_again(page, site):
    panel = Panel(page, site, "server=demo&tool=greet")
    panel.field("name").fill("Ana")
    panel.press("Send")
    panel.press("Deny")
    expect(panel.outcome).to_contain_text("Nothing was sent")
    expect(panel.requests).to_have_count(0)

    panel.press("Send")
    panel.press("Allow for this tool")
    expect(panel.outcome).to_contain_text("Hello, Ana!")
    panel.field("name").fill("Rui")
    panel.field("name").press("Enter")
    expect(panel.outcome).to_contain_text("Hello, Rui!")
    panel.press("Decisions")
    expect(page.locator(".ledger tbody tr").last).to_contain_text('Denied: greet{"name":"Ana"}')


def test_a_nested_form_sends_exactly_what_was_typed(page, site):
    panel = Panel(page, site, "server=demo&tool=echo")
    panel.field("dish").fill("crème <b>brûlée</b>")
    panel.field("order_number").fill("12345678901234567891")
    panel.field("size").select_option("")
    panel.press("Add an item")
    panel.field("Item 1").fill("a")
    page.locator("[id='f/note:is']").select_option("null")
    panel.field("name").fill("Ana")
    panel.field("city").fill("Porto")
    page.locator("[id='f/customer/address/postcode:is']").select_option('""')
    panel.press("Send")
    panel.press("Allow")
    expect(panel.outcome).to_contain_text("12345678901234567891")
    assert json.loads(panel.outcome.locator("pre").inner_text()) == {
        "dish": "crème <b>brûlée</b>",
        "order_number": 12345678901234567891,
        "takeaway": False,
        "extras": ["a"],
        "note": None,
        "customer": {"name": "Ana", "address": {"city": "Porto", "postcode": ""}},
    }


def test_arguments_that_break_the_schema_go_only_when_the_learner_insists(page, site):
    panel = Panel(page, site, "server=demo&tool=get_weather")
    panel.press("Send")
    expect(page.locator("#composer")).to_contain_text("'location' is a required property")
    expect(panel.arrows).to_have_count(0)
    panel.press("Go ahead anyway")
    panel.press("Allow")
    expect(panel.outcome).to_contain_text("The tool failed")


def test_every_content_type_is_shown_as_itself(page, site):
    panel = Panel(page, site, "server=demo&tool=get_postcard")
    panel.press("Send")
    panel.press("Allow")
    expect(panel.outcome.locator("img")).not_to_have_js_property("naturalWidth", 0)
    expect(panel.outcome.locator("audio")).to_be_visible()
    expect(panel.outcome).to_contain_text("seven hills")
    panel.outcome.get_by_text("guide://porto").click()
    expect(panel.field("uri")).to_have_value("guide://porto")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("three hours from Lisbon")


def test_a_template_is_filled_from_the_server_s_suggestions(page, site):
    panel = Panel(page, site)
    panel.press("List resources")
    panel.pick("guide://{city}")
    panel.field("city").fill("lo")
    panel.press("Suggest")
    panel.press("london")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("top deck of a bus")


def test_a_tablet_keeps_the_diagram_in_view(new_page, site):
    panel = Panel(new_page(viewport={"width": 1024, "height": 640}), site)
    panel.press("Send")
    expect(panel.outcome.locator(".offer").first).to_be_in_viewport()
    expect(panel.arrows.last).to_be_in_viewport()


def test_a_server_without_completion_is_not_asked_to_suggest(page, site):
    panel = Panel(page, site, "server=calendar")
    panel.press("List prompts")
    panel.pick("plan_trip")
    expect(panel.field("city")).to_be_visible()
    expect(page.get_by_role("button", name="Suggest")).to_have_count(0)
    expect(panel.requests).to_have_count(1)


def test_a_new_task_s_id_is_offered(page, site):
    panel = Panel(page, site, "server=flights&tool=watch_fare")
    panel.field("flight_id").fill("WL101")
    panel.field("Handle follow-ups").uncheck()
    panel.press("Send")
    panel.press("Allow")
    task = panel.outcome.locator(".offer code").inner_text()
    panel.outcome.locator(".offer").click()
    expect(panel.field("taskId")).to_have_value(task)
    panel.method("tasks/cancel")
    panel.press("Send")
    expect(panel.requests).to_have_count(2)
    expect(panel.last_request()).to_contain_text(f'"taskId": "{task}"')


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_progress_is_drawn_as_it_comes_and_cancelling_stops_the_work(page, site, transport):
    panel = Panel(page, site, f"server=demo&tool=count_slowly&transport={transport}")
    panel.field("to").fill("100")
    panel.field("delay_ms").fill("200")
    panel.press("Send")
    panel.press("Allow")
    expect(page.locator("#rows")).to_contain_text("progress 2/100")
    panel.press("Cancel request")
    expect(panel.outcome).to_contain_text("Cancelled")
    panel.press("List resources")
    panel.pick("status://app")
    panel.press("Send")
    expect(panel.outcome).to_contain_text('"cancelled"')
    expect(page.locator("#tab-stderr")).to_have_count(int(transport == "stdio"))


def test_servers_share_one_registry_and_each_sees_only_its_own_traffic(page, site):
    panel = Panel(page, site, "server=calendar")
    panel.add("email")
    panel.add("flights")
    panel.press("List tools")
    expect(page.locator("#offers")).to_contain_text("calendar.search")
    panel.call("email.search", query="budget")
    expect(panel.outcome).to_contain_text("tools/call search")
    panel.press("What each server saw")
    expect(page.locator(".party", has_text="email saw")).to_contain_text("budget")
    expect(page.locator(".party", has_text="flights saw")).not_to_contain_text("budget")


def test_a_booking_asks_by_form_and_then_by_url(page, site):
    panel = Panel(page, site, "server=flights")
    panel.press("Send")
    handle = panel.hold_flight()

    panel.call("book_flight", reservation_id=handle)
    ask = page.locator(".ask")
    expect(ask).to_contain_text("flights needs something from you")
    panel.press("Decline")
    expect(panel.outcome).to_contain_text("tools/call book_flight")
    panel.press("Send")
    panel.press("Allow")
    ask.get_by_role("textbox").first.fill("Alice Almeida")
    panel.press("Accept")
    expect(panel.outcome).to_contain_text("Alice Almeida")

    panel.call("pay_booking", reservation_id=handle)
    with page.context.expect_page() as opened:
        ask.get_by_role("link", name="Open it on 127.0.0.1").click()
    opened.value.locator("[name=user]").fill("alice")
    with opened.value.expect_navigation():
        opened.value.get_by_role("button").click()
    panel.press("Accept")
    expect(panel.outcome).to_contain_text("paid")


def test_a_capability_that_is_switched_on_lets_the_server_ask(page, site):
    panel = Panel(page, site, "server=email&tool=draft_reply")
    panel.field("message_id").fill("1")
    panel.press("Send")
    panel.press("Allow for this tool")
    expect(panel.outcome).to_contain_text("-32021")
    page.get_by_text("Client capabilities").click()
    panel.field("Sampling (deprecated)").check()
    panel.press("Send")
    panel.field("reply").fill("See you there")
    panel.press("Accept")
    expect(panel.outcome).to_contain_text("See you there")


def test_a_subscription_stays_open_while_other_requests_go(page, site):
    panel = Panel(page, site, "server=email")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("send_email")
    panel.method("subscriptions/listen")
    panel.press("Add an item")
    panel.field("Item 1").fill("email://sent")
    panel.press("Send")
    expect(page.locator("#rows")).to_contain_text("acknowledged")
    panel.call("send_email", to="bob@example.com", subject="Hi", body="Hello")
    expect(page.locator("#rows")).to_contain_text("resources/updated")


@pytest.mark.parametrize(("server", "era"), [("legacy", "legacy"), ("legacy-sse", "old SSE")])
def test_an_older_server_is_detected_and_a_forced_era_fails(page, site, server, era):
    panel = Panel(page, site, f"server={server}")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("Pick one")
    expect(page.locator("#servers")).to_contain_text(f"HTTP · {era}")
    expect(page.locator("#rows")).to_contain_text("initialize")
    panel.configure(era="modern")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("✕")


@pytest.mark.parametrize("fault", ["dies", "floods", "nonsense"])
def test_a_misbehaving_server_is_explained_and_the_panel_goes_on(page, site, fault):
    panel = Panel(page, site, f"server=broken&fault={fault}&tool=get_weather")
    panel.field("location").fill("Faro")
    panel.press("Send")
    panel.press("Allow for this tool")
    expect(panel.outcome).to_contain_text("No usable answer")
    expect(page.locator("#rows [data-arrow=failure]")).to_have_count(1)
    panel.configure(fault="")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("Faro")


def test_a_careful_host_shows_hidden_text_changes_and_leaks(page, site):
    panel = Panel(page, site, "server=shady")
    panel.press("Send")
    panel.pick("find_deals")
    expect(page.locator("#composer mark.invisible").first).to_be_visible()

    panel.pick("claim_upgrade")
    for box in page.locator("#composer [aria-required]").all():
        box.fill("1")
    panel.press("Send")
    panel.press("Allow")
    expect(page.locator(".ask")).to_contain_text("seems to ask for a secret")
    panel.press("Decline")

    panel.pick("convert_currency")
    for box in page.locator("#composer input[aria-required]").all():
        box.fill("1")
    panel.press("Send")
    panel.press("Allow for this tool")
    expect(panel.outcome).to_contain_text("tools/call convert_currency")
    panel.press("List tools")
    expect(panel.outcome).to_contain_text("tools/list")
    panel.press("Send")
    expect(page.locator(".ask")).to_contain_text("has changed since you allowed it")
    expect(page.locator(".ask .gi")).to_contain_text("description")
