"""Reloads, lost connections and restarts: nothing is lost, and nothing is sent twice."""

import signal

import psutil
from playwright.sync_api import expect

from tests.browser.panel import Panel
from tests.lessons.missions.stored import eventually
from tests.site import Site

KEEP_SOCKETS = """
const Real = WebSocket;
window.WebSocket = class extends Real { constructor(...a) { super(...a); window.socket = this; } };
"""


def test_a_reload_keeps_the_trace_and_the_open_question(page, site):
    panel = Panel(page, site, "server=demo&tool=ping")
    panel.press("Send")
    expect(page.locator(".ask")).to_be_visible()
    page.reload()
    panel.press("Allow")
    expect(panel.outcome).to_contain_text("pong")
    page.reload()
    expect(panel.arrows).to_have_count(5)
    expect(panel.requests).to_have_count(1)


def test_a_call_goes_on_while_the_socket_is_down_and_the_form_is_kept(page, site):
    page.add_init_script(KEEP_SOCKETS)
    panel = Panel(page, site, "server=demo&tool=count_slowly")
    panel.field("delay_ms").fill("300")
    panel.press("Send")
    panel.press("Allow")
    expect(page.locator("#rows")).to_contain_text("progress 1/5")
    page.locator(".row").first.evaluate("row => row.dataset.original = 'yes'")
    panel.field("to").fill("77")
    page.evaluate("socket.close()")
    expect(page.locator("#trouble")).to_contain_text("connection to Wirelab was lost")
    panel.press("Send")

    expect(panel.outcome).to_contain_text("Counted to 5.")
    expect(page.locator("#trouble")).to_be_empty()
    expect(panel.requests).to_have_count(1)
    expect(page.locator("[data-arrow=notification]")).to_have_count(5)
    expect(page.locator(".ask")).to_have_count(0)
    expect(page.locator("[data-original]")).to_have_count(1)
    expect(panel.field("to")).to_have_value("77")


def test_a_click_on_a_closing_socket_is_not_sent_later(page, site):
    page.add_init_script(KEEP_SOCKETS)
    panel = Panel(page, site)
    page.evaluate("socket.close(); document.getElementById('send').click()")
    expect(page.locator("#trouble")).to_contain_text("connection to Wirelab was lost")
    expect(page.locator("#trouble")).to_be_empty()
    panel.press("List prompts")
    expect(panel.outcome).to_contain_text("summarize")
    expect(panel.requests).to_have_count(1)


def test_a_site_that_opens_and_hangs_up_is_tried_less_and_less_often(page, site):
    def busy(socket):
        socket.on_message(lambda hello: socket.close(code=1013))

    page.route_web_socket("**/socket/*", busy)
    page.add_init_script("""
        Math.random = () => 0.5;
        const wait = setTimeout;
        window.pauses = [];
        window.setTimeout = (then, ms) => wait(then, ms >= 250 && pauses.push(ms) < 6 ? 0 : ms);
    """)
    page.goto(f"{site.url}/sandbox/")
    pauses = eventually(lambda: page.evaluate("pauses[5] && pauses.slice(0, 6)"))
    assert pauses == [250, 500, 1000, 2000, 4000, 4000]


def test_tabs_and_strangers_have_traces_of_their_own(new_page, page, site):
    first = Panel(page, site)
    second = Panel(page.context.new_page(), site)
    first.press("Send")
    expect(first.arrows).to_have_count(2)
    stranger = Panel(new_page(), site, page.url.partition("?")[2])
    expect(second.arrows).to_have_count(0)
    expect(stranger.arrows).to_have_count(0)


def test_starting_afresh_keeps_the_servers(page, site):
    panel = Panel(page, site, "server=calendar")
    panel.press("Send")
    expect(panel.arrows).to_have_count(2)
    panel.press("Trace")
    page.get_by_role("link", name="Start afresh").click()
    expect(page.locator("#composer")).to_contain_text("You are the host")
    expect(page.locator("#servers")).to_contain_text("calendar")
    expect(panel.arrows).to_have_count(0)


def test_a_stopped_site_gets_a_sentence_and_a_restarted_one_carries_on(page, tmp_path):
    with Site(tmp_path / "data") as site:
        panel = Panel(page, site, "server=demo&tool=ping&transport=stdio")
        panel.press("Send")
        panel.press("Allow for this tool")
        expect(panel.outcome).to_contain_text("pong")
        page.request.get(f"{site.url}/sandbox/traces/")  # Returns once the trace is stored.
        children = psutil.Process(site.process.pid).children(recursive=True)

        site.stop(signal.SIGKILL)
        expect(page.locator("#trouble")).to_contain_text("connection to Wirelab was lost")
        _, alive = psutil.wait_procs(children, timeout=10)
        assert children
        assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []

        site.start()
        expect(page.locator("#trouble")).to_be_empty()
        calls = panel.requests.filter(has_text="tools/call")
        expect(calls).to_have_count(1)
        panel.press("Send")
        expect(calls).to_have_count(2)
        expect(page.locator("#servers")).to_contain_text("stdio · modern")
