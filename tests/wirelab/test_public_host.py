"""The site behind nginx with TLS, configured as docs/deploy.md shows."""

import os
import re
import ssl
import subprocess
import sys
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser, new_page  # noqa: F401
from tests.browser.panel import Panel
from tests.browser.test_authorization import take
from tests.lessons.samples import sample_course
from tests.services import Nginx, free_port
from tests.site import ROOT, Site
from tests.wirelab.visiting import http, mcp, mcp_stream

MANUAL = (ROOT / "docs/deploy.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    folder, nginx, plain = tmp_path_factory.mktemp("public"), Nginx(), free_port()
    url = f"https://localhost:{nginx.port}"
    course = sample_course(folder)
    with Site(folder / "data", "--course", course, env={"WIRELAB_PUBLIC_URL": url}) as site:
        nginx.servers = re.search(r"(?s)```nginx\n(.*?)```", MANUAL)[1]
        for shown, ours in {
            "/etc/letsencrypt/live/lab.example/": "",
            "https://lab.example": url,
            "lab.example": "localhost",
            "127.0.0.1:8000": f"127.0.0.1:{site.port}",
            "listen 80;": f"listen 127.0.0.1:{plain};",
            "listen 443 ": f"listen 127.0.0.1:{nginx.port} ",
        }.items():
            assert shown in nginx.servers
            nginx.servers = nginx.servers.replace(shown, ours)
        with nginx:
            trust = ssl.create_default_context(cafile=nginx.folder / "fullchain.pem")
            with httpx.Client(verify=trust, trust_env=False, timeout=30) as client:
                yield SimpleNamespace(url=url, site=site, plain=plain, client=client)


def test_an_https_address_is_all_that_the_deployment_checks_need():
    checked = subprocess.run(
        [sys.executable, "manage.py", "check", "--deploy"],
        cwd=ROOT,
        env=os.environ | {"WIRELAB_PUBLIC_URL": "https://lab.example"},
        capture_output=True,
        text=True,
    )
    assert checked.stdout + checked.stderr == "System check identified no issues (0 silenced).\n"


def test_pages_come_over_tls_and_plain_http_leads_there(public):
    page = public.client.get(f"{public.url}/lessons/live/")
    assert page.is_success
    assert "max-age" in page.headers["strict-transport-security"]
    assert all("Secure" in cookie for cookie in page.headers.get_list("set-cookie"))
    for port in (public.plain, public.site.port):
        assert (
            http.get(f"http://127.0.0.1:{port}/exam/").headers["location"] == f"{public.url}/exam/"
        )
    assert http.get(f"{public.site.url}/healthz").text == "ok\n"


def test_a_streams_events_arrive_while_it_is_open(public):
    count = {"name": "count_slowly", "arguments": {"to": 100}, "meta": {"progressToken": 1}}
    caller = {"token": "alice.tls", "client": public.client}
    status = (f"{public.url}/mcp", "resources/read")
    with mcp_stream(f"{public.url}/mcp", "tools/call", **caller, **count) as events:
        assert next(events)["params"]["progress"] == 1
        assert "running" in mcp(*status, **caller, uri="status://app").text


def test_outside_clients_are_given_the_vaults_public_address(public):
    refused = mcp(f"{public.url}/servers/vault/mcp", "tools/list", client=public.client)
    metadata = re.search(r'resource_metadata="([^"]+)"', refused.headers["www-authenticate"])[1]
    issuers = public.client.get(metadata).json()["authorization_servers"]
    assert issuers == [f"{public.url}/servers/vault/auth"]


def test_a_browser_answers_a_quiz_and_signs_in_to_the_vault(public, new_page):  # noqa: F811
    page = new_page(ignore_https_errors=True)
    page.goto(f"{public.url}/lessons/fruit/")
    page.get_by_label("Banana").check()
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".verdict")).to_contain_text("Correct")

    panel = Panel(page, public, "server=vault")
    panel.press("Send")
    take(panel, "discover", "Run the rest")
    take(panel, "consent")
    panel.call("read_notes")
    expect(panel.outcome).to_contain_text("Notes of alice")
