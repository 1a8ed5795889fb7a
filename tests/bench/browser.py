"""Wirelab beside MCP Inspector, in Chromium, against the same `demo` server."""

import statistics
import time

from playwright.sync_api import sync_playwright

from tests.bench import inspector
from tests.bench.tools import megabytes
from tests.browser.chromium import launch
from tests.site import Site

TRANSFERRED = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
#: Milliseconds from pressing a button until `arrived` holds, and until the frame after that.
PRESS = """([label, test, marker]) => new Promise(resolve => {
  const arrived = new Function("marker", test)(marker);
  const button = [...document.querySelectorAll("button")].find(b => b.textContent.includes(label));
  const observer = new MutationObserver(() => {
    if (!arrived()) return;
    observer.disconnect();
    const inPage = performance.now() - start;
    requestAnimationFrame(() => setTimeout(() => resolve([inPage, performance.now() - start])));
  });
  observer.observe(document.body, {subtree: true, childList: true, characterData: true});
  const start = performance.now();
  button.click();
})"""
THEIR_RESULT = """
  const seen = () => document.body.textContent.split(marker).length, before = seen();
  return () => document.querySelector('[aria-label="Close results"]') && seen() > before;"""
OUR_ARROW = """
  const rows = document.getElementById("rows"), before = rows.lastElementChild;
  return () => {
    for (let row = rows.lastElementChild; row !== before; row = row.previousElementSibling)
      if (row.querySelector("[data-arrow=result]")) return true;
  };"""
OUR_RESULT = 'return () => document.getElementById("outcome").textContent.includes(marker);'


def cold_load(browser, url, usable):
    """A new profile's last page, its median milliseconds until usable, and its kilobytes."""
    taken = []
    for _ in range(5):
        size = {"width": 1440, "height": 900}
        page = browser.new_context(viewport=size, bypass_csp=True).new_page()
        frames = []
        page.on("websocket", lambda ws, got=frames: ws.on("framereceived", lambda f: got.append(f)))
        start = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.wait_for_function("selector => document.querySelector(selector)", arg=usable)
        taken.append((time.perf_counter() - start) * 1000)
        page.wait_for_load_state()
        page.wait_for_timeout(700)  # For whatever it goes on to fetch.
        if len(taken) < 5:
            page.context.close()
    return (
        page,
        statistics.median(taken),
        (page.evaluate(TRANSFERRED) + sum(map(len, frames))) / 1e3,
    )


def presses(page, label, test, count=15, tidy=None, pause=300):
    taken = []
    for _ in range(count):
        marker = f"Town{time.monotonic_ns()}"
        page.get_by_label("location").first.fill(marker)
        taken.append(page.evaluate(PRESS, [label, test, marker]))
        if tidy:
            page.get_by_label(tidy).click()
        page.wait_for_timeout(pause)
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def time_inspector(browser, site, home):
    server = ["--server-url", f"{site.url}/mcp", "--transport", "http", "--protocol-era", "modern"]
    with inspector.running(home, *server) as (url, _):
        page, usable, size = cold_load(browser, url, "[role=switch]")
        page.get_by_role("switch").first.click(force=True)
        page.get_by_text("Tools", exact=True).first.click()
        page.get_by_text("get_weather").first.click()
        click = presses(page, "Execute", THEIR_RESULT, tidy="Close results")
        page.context.close()
    return usable, size, click


def measure(folder):
    with Site(folder / "data") as site, sync_playwright() as playwright:
        # Inspector's page asks for web fonts, which are neither fetched nor counted.
        browser = launch(playwright, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        their_usable, their_size, theirs = time_inspector(browser, site, folder)
        yield "Inspector: cold page", f"{their_usable:.0f} ms, {their_size:,.0f} KB"
        yield "Inspector: click to result", f"{theirs[0]:.0f} ms; painted, {theirs[1]:.0f} ms"

        def beside(ours):
            pairs = zip(ours, theirs, strict=True)
            return "; painted, ".join(f"{us:.0f} ms ({them / us:.1f}×)" for us, them in pairs)

        page, usable, size = cold_load(browser, f"{site.url}/sandbox/", "#send")
        yield (
            "Cold sandbox page",
            f"{usable:.0f} ms ({their_usable / usable:.1f}× sooner), "
            f"{size:.0f} KB ({their_size / size:.0f}× fewer)",
        )
        page.locator("#send").click()
        page.locator("#offers").get_by_text("get_weather").click()
        page.get_by_label("location").fill("Lisbon")
        page.locator("#send").click()
        page.get_by_role("button", name="Allow for this tool").click()
        page.locator("#outcome").get_by_text("temperature_c").wait_for()
        early = presses(page, "Send", OUR_ARROW)
        yield "Send to the result's arrow", beside(early)
        yield "Send to the result in full", beside(presses(page, "Send", OUR_RESULT))
        presses(page, "Send", OUR_ARROW, count=220, pause=0)
        late = presses(page, "Send", OUR_ARROW)
        slower, painted = (now / then for now, then in zip(late, early, strict=True))
        yield "The arrow, after 500 messages and 1,250 rows", beside(late)
        yield (
            "That against the first rows",
            f"{slower:.2f}×; painted, {painted:.2f}×",
        )
        page.context.close()

        _, usable, size = cold_load(browser, f"{site.url}/lessons/why-mcp/", "#quiz-card")
        yield "Cold lesson page", f"{usable:.0f} ms, {size:.0f} KB"
        yield "The process, idle after all that", f"{megabytes(site.process.pid):.0f} MB"
