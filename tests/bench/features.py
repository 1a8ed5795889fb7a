"""One learner's pages and forms over HTTP, at the usual size and at ten times that."""

import re
from itertools import count, cycle

import httpx

from tests.bench.commands import long_log
from tests.bench.tools import seconds, tenfold
from tests.classroom import crowd
from tests.site import Site

CSRF = "c" * 32
FULL = {"form": "full"}
WORDS = ["tool", "input_required", "how do I cancel", "-32602", "oauth pkce", "x-mcp-header", "zq"]


class Browser(httpx.Client):
    def __init__(self, site):
        cookies = {"wirelab_learner": crowd.cookie(0), "wirelab_csrf": CSRF}
        super().__init__(base_url=site.url, cookies=cookies, follow_redirects=True, timeout=120)
        self.headers["X-CSRFToken"] = CSRF
        self.event_hooks["response"] = [lambda got: got.is_error and got.raise_for_status()]

    def answer(self, page, to=None, **options):
        """Sends a page's form back with its first option, or its order as it stands."""
        pairs = re.findall(r'<input [^>]*?name="(\w+)"[^>]*? value="([^"]*)"', page.text)
        answers = [value or "42" for name, value in pairs if name == "answer"]
        chosen = answers if "ordering" in page.text else answers[:1]
        return self.post(to or page.url, data=dict(pairs) | {"answer": chosen}, **options)


def studying(browser):
    get, htmx, words = browser.get, {"HX-Request": "true"}, cycle(WORDS)
    yield "Search", seconds(lambda: get("/search/", params={"q": next(words)}, headers=htmx), 21)
    for name, path in (("home", "/"), ("missions", "/missions/"), ("record", "/record/")):
        yield f"The {name} page", seconds(lambda path=path: get(path), 7)
    lesson = "/lessons/why-mcp/"
    run = re.search(r'hx-post="([^"]*/exchanges/[^"]*)"', get(lesson).text)[1]
    yield "Run, in a lesson", seconds(lambda: browser.post(run, headers=htmx), 7)
    browser.post(f"{lesson}quiz/", data={"do": "again", "round": 1})
    questions = re.findall(r'href="([^"#]*\?question=[^"#]+)#quiz-card" aria', get(lesson).text)
    pages = [get(address) for address in questions]
    quiz = {"to": f"{lesson}quiz/", "headers": htmx}
    yield "A quiz answer", seconds(lambda: browser.answer(pages.pop(), **quiz), len(pages))
    yield "A review question and its answer", seconds(lambda: browser.answer(get("/review/")), 7)
    yield "The exam's lobby", seconds(lambda: get("/exam/"), 7)
    yield "Starting an exam", seconds(lambda: pages.append(browser.post("/exam/", data=FULL)))
    exam, numbers = str(pages[0].url).removesuffix("1/"), count(1)
    each = lambda: browser.answer(get(f"{exam}{next(numbers)}/"))  # noqa: E731
    yield "An exam question and its answer", seconds(each, 60)
    yield "Finishing it, to the results", seconds(lambda: browser.post(f"{exam}finish/"))


def tracing(browser, log):
    pages = []
    upload = {"files": {"file": log.read_bytes()}}
    linted = lambda: pages.append(browser.post("/sandbox/lint/", **upload))  # noqa: E731
    yield "A log's upload, to its findings", seconds(linted, 3)
    trace, arrows = str(pages[-1].url), count(1)
    step = lambda: browser.get(trace, params={"at": next(arrows)}, headers={"HX-Request": "1"})  # noqa: E731
    yield "A step through it", seconds(step, 7)
    for kind in ("svg", "mmd", "har"):
        yield f"Its export as .{kind}", seconds(lambda k=kind: browser.get(f"{trace}trace.{k}"), 3)


def timings(folder, scale, env):
    with Site(folder / f"data-{scale}", env=env) as site, Browser(site) as browser:
        crowd.seat(site, 1, 40 * scale)
        log = long_log(folder / f"{scale}.jsonl", 200 * scale)
        return dict([*studying(browser), *tracing(browser, log)])


def measure(folder):
    usual = timings(folder, 1, {})
    large = timings(folder, 10, {"WIRELAB_COURSE": str(tenfold(folder / "course"))})
    for name, taken in usual.items():
        yield name, f"{taken * 1000:,.0f} ms | {large[name] * 1000:,.0f} ms"
