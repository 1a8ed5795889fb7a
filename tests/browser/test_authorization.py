"""Stepping through OAuth in the panel, spoiling it, and signing in with a real browser."""

import re

import pytest
from playwright.sync_api import expect

from sandbox.host.oauth.spoils import SPOILS
from tests.browser.panel import Panel
from tests.site import Site

BUTTONS = {
    "discover": "Fetch the metadata",
    "register": "Use this client id",
    "authorize": "Send the request",
    "consent": "Allow",
    "exchange": "Exchange the code",
    "use": "Retry with the token",
    "refresh": "Send the refresh token",
}


def at(panel, stage):
    card = panel.page.locator(f".stepper[data-stage={stage}]")
    expect(card).to_be_visible()
    return card


def take(panel, stage, name=None):
    at(panel, stage).get_by_role("button", name=name or BUTTONS[stage]).click()


def secrets_shown(panel):
    """Every code, verifier and token in the learner's own view of the trace."""
    found = set()
    for row in panel.page.locator("#rows .row:has([data-arrow])").all():
        row.click()
        seq = row.get_attribute("data-row")
        text = panel.inspector.locator(f"[data-seq='{seq}']").first.text_content()
        found |= set(re.findall(r'(?:\bcode=|verifier=|_token": "|Bearer )([\w.-]{30,})', text))
    return found


def test_a_newcomer_is_led_to_a_token_and_a_step_up_and_no_secret_leaves(page, site):
    panel = Panel(page, site)
    panel.add("vault")
    panel.press("Send")
    expect(at(panel, "discover")).to_contain_text("plain http")
    for stage in ("discover", "register", "authorize", "consent", "exchange"):
        take(panel, stage)
    expect(at(panel, "use").locator(".claims")).to_contain_text(f"{site.url}/servers/vault/mcp")
    take(panel, "use")
    expect(panel.outcome).to_contain_text("read_notes")
    expect(page.locator("#lanes")).to_contain_text("auth server")
    page.locator("#rows .row", has_text="/token").click()
    expect(panel.inspector).to_contain_text("A stolen code is useless")

    panel.call("save_note", title="Locker", text="14")
    take(panel, "discover", "Run the rest")
    expect(at(panel, "consent")).to_contain_text("Add and replace notes")
    take(panel, "consent")
    expect(panel.outcome).to_contain_text("Saved “Locker”")
    expect(page.locator("#token")).to_contain_text("notes:write")

    secrets = secrets_shown(panel)
    assert len(secrets) == 8
    key = page.locator("#panel").get_attribute("data-key")
    page.goto(f"{site.url}/sandbox/traces/{key}/")
    page.locator("form[action$=share] button").click()
    shared = re.search(r"/sandbox/shared/[\w-]+/", page.content())[0]
    addresses = [shared, f"{shared}trace.har"]
    addresses += [f"/sandbox/traces/{key}/trace.{kind}" for kind in ("har", "svg", "mmd")]
    for address in addresses:
        response = page.request.get(site.url + address)
        assert response.ok and "auth server" in response.text()
        assert not [each for each in secrets if each in response.text() + site.log.read_text()]


@pytest.mark.parametrize("spoil", SPOILS.values(), ids=SPOILS)
def test_each_spoil_shows_who_refuses_and_offers_a_way_on(page, site, spoil):
    panel = Panel(page, site, "server=vault")
    panel.press("Send")
    stages = ["discover", "register", "authorize", "consent", "exchange"]
    for stage in stages + ["use"] * (spoil.refused_by == "MCP server"):
        take(panel, stage, spoil.title if stage == spoil.stage else None)
    expect(at(panel, "refused")).to_contain_text(f"The {spoil.refused_by} refused")
    expect(at(panel, "refused")).to_contain_text(spoil.why)
    take(panel, "refused", spoil.remedy)
    if spoil.name == "expired-token":
        take(panel, "refresh")
    else:
        take(panel, "authorize", "Run the rest")
        take(panel, "consent")
    expect(panel.outcome).to_contain_text("read_notes")


def test_denying_stopping_and_forgetting(page, site):
    panel = Panel(page, site, "server=vault")
    panel.press("Send")
    take(panel, "discover")
    at(panel, "register").get_by_label("Dynamic registration").check()
    take(panel, "register", "Run the rest")
    take(panel, "consent", "Deny")
    expect(at(panel, "refused")).to_contain_text("access_denied")
    expect(page.locator("#rows")).to_contain_text("/register")
    take(panel, "refused", "All at once")
    take(panel, "consent")
    panel.press("Forget the token")
    expect(page.locator("#token")).to_be_empty()
    panel.press("Send")
    take(panel, "discover", "Stop")
    expect(panel.outcome).to_contain_text("401")


def test_sending_again_after_a_reload_leaves_the_steps_to_the_first_request(page, site):
    panel = Panel(page, site, "server=vault")
    panel.press("Send")
    take(panel, "discover")
    at(panel, "register")
    page.reload()
    at(panel, "register")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("Finish its steps or stop it")
    take(panel, "register", "Run the rest")
    take(panel, "consent")
    expect(panel.outcome).to_contain_text("read_notes")
    expect(page.locator("#rows .row", has_text="401")).to_have_count(1)


def test_the_owner_signs_in_to_their_own_server_in_their_own_browser(new_page, site, tmp_path):
    with Site(tmp_path / "data") as own:
        page = new_page()
        page.goto(own.owner_link)
        panel = Panel(page, own)
        panel.press("Add a server")
        panel.field("Address").fill(f"{site.url}/servers/vault/mcp")
        panel.press("Add it")
        expect(page.locator("#composer .target code")).to_contain_text(str(site.port))
        panel.press("Send")
        take(panel, "discover")
        at(panel, "register").get_by_label("Pre-registered").check()
        redirect_uri = page.locator(".credentials code").inner_text()
        take(panel, "register")
        expect(page.locator("#refusal")).to_contain_text("Give the client id")
        details = {"client_name": "Mine", "redirect_uris": [redirect_uri]}
        client = page.request.post(f"{site.url}/servers/vault/auth/register", data=details).json()
        page.get_by_label("Client id", exact=True).fill(client["client_id"])
        page.get_by_label("Client secret").fill(client["client_secret"])
        take(panel, "register", "Run the rest")
        link = at(panel, "consent").get_by_role("link")

        stranger = new_page()
        stranger.goto(link.get_attribute("href"))
        stranger.get_by_role("button", name="Allow").click()
        expect(stranger.locator("h1")).to_have_text("No sandbox was waiting for this")

        with page.context.expect_page() as opened:
            link.click()
        tab = opened.value
        expect(tab.locator("h1")).to_have_text("Mine wants access")
        tab.get_by_label("Bob").check()
        tab.get_by_role("button", name="Allow").click()
        expect(tab.locator("h1")).to_have_text("The host has the response")
        assert "code=" not in tab.url
        panel.call("read_notes")
        expect(panel.outcome).to_contain_text("Notes of bob")
