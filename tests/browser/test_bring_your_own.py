"""One's own server, client or log, and taking a trace away."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from mcp import Client
from playwright.sync_api import expect

from tests.browser.panel import Panel
from tests.site import ROOT, Site


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    command = {"command": sys.executable, "args": ["-m", "reference_server", "calendar"]}
    (folder / "mine.json").write_text(json.dumps({"mcpServers": {"email": command}}))
    quitter = {"command": sys.executable, "args": ["-c", "raise SystemExit('no settings')"]}
    (folder / "all.json").write_text(json.dumps({"mcpServers": {"quitter": quitter}}))
    shared = {"WIRELAB_SHARED_SERVERS": str(folder / "all.json")}
    with Site(folder / "data", "--servers", folder / "mine.json", env=shared) as site:
        yield site


def test_the_owner_reaches_their_own_servers_and_the_link_works_once(new_page, own_site, site):
    page = new_page()
    page.goto(own_site.owner_link)
    panel = Panel(page, own_site)
    panel.add("email-2")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("create_event")

    panel.press("Add a server")
    panel.field("Address").fill(f"{site.url}/mcp")
    panel.press("Add it")
    expect(page.locator("#composer .target")).to_contain_text(f"127.0.0.1:{site.port}")
    page.get_by_text("Connection", exact=True).click()
    panel.press("Probe")
    expect(panel.outcome).to_contain_text("It speaks 2026-07-28")
    expect(panel.outcome).to_contain_text("found nothing wrong")
    expect(page.locator("#rows")).not_to_contain_text("tools/call")

    assert new_page().goto(own_site.owner_link).status == 403


def test_others_get_only_what_is_listed_for_everyone(page, own_site):
    panel = Panel(page, own_site, "server=email-2")
    expect(page.locator("#refusal")).to_contain_text("no server called “email-2”")
    expect(panel.field("Address")).to_have_count(0)
    panel.add("quitter")
    panel.press("Send")
    expect(panel.outcome).to_contain_text("exit")
    panel.page.locator("#tab-stderr").click()
    expect(page.locator("#aspect")).to_contain_text("no settings")


def call_with_the_sdk(url, mode):
    async def call():
        async with Client(url, mode=mode) as client:
            await client.call_tool("ping")

    with ThreadPoolExecutor() as thread:  # This one runs Playwright's loop.
        thread.submit(asyncio.run, call()).result()


def test_a_real_client_is_drawn_live(page, site):
    panel = Panel(page, site)
    panel.press("Add a server")
    panel.press("Watch a client")
    url = page.locator("#watched-address").inner_text()
    rows = page.locator("#rows")

    curl = page.locator("#notice details pre").text_content()
    assert "get_weather" in subprocess.check_output(["sh", "-c", curl], text=True)
    expect(panel.arrows).to_have_count(2)
    expect(rows.locator(".flag")).to_have_count(0)

    call_with_the_sdk(url, "2026-07-28")
    expect(rows).to_contain_text("tools/call ping")
    expect(rows).not_to_contain_text("initialize")
    call_with_the_sdk(url, "legacy")
    expect(rows).to_contain_text("initialized")
    expect(panel.requests.filter(has_text="tools/call ping")).to_have_count(2)
    expect(rows.locator(".flag.must")).to_have_count(0)

    httpx.post(url, content="{")
    expect(rows.locator(".flag.must")).to_have_count(1)
    panel.press("Close the address")
    expect(page.locator("#notice")).to_be_empty()
    assert httpx.post(url).status_code == 404


def test_a_shared_link_is_stepped_through_and_withdrawn(new_page, page, site):
    panel = Panel(page, site)
    panel.press("Send")
    expect(panel.arrows).to_have_count(2)
    token = panel.last_request().inner_text().partition("Bearer ")[2].split()[0]
    panel.press("Trace")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Share or export").click()
    viewer = opened.value
    viewer.get_by_role("button", name="Share a link").click()
    link = viewer.locator(".share pre").inner_text()
    panel.press("Send")
    expect(panel.arrows).to_have_count(4)

    friend = new_page()
    friend.goto(link)
    expect(friend.locator("[data-arrow]")).to_have_count(2)
    expect(friend.locator("#inspector")).to_contain_text("Authorization: Bearer")
    assert token.partition(".")[2] not in friend.content()
    friend.get_by_role("link", name="Next").click()
    expect(friend.locator("#inspector")).to_contain_text("200 OK")

    viewer.get_by_role("button", name="Withdraw").click()
    expect(viewer.locator(".share")).to_have_count(0)
    assert friend.goto(link).status == 404


def test_an_uploaded_log_opens_at_its_gravest_finding(page, site):
    page.goto(f"{site.url}/sandbox/lint/")
    page.get_by_label("choose a file").set_input_files(ROOT / "tests/cases/wire/no-mcp-name.har")
    page.get_by_role("button", name="Lint it").click()
    expect(page.locator("#inspector .finding")).to_contain_text("Mcp-Name")
    expect(page.locator(".verdict summary")).to_contain_text("1 must")
