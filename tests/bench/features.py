"""One learner's pages and forms over HTTP, at the usual size and at ten times that."""

import re
from itertools import count, cycle

import httpx

from tests.bench.commands import long_log
from tests.bench.tools import seconds, tenfold
from tests.classroom import crowd
from tests.site import Site

CSRF = "c" * 32
HTMX = {"HX-Request": "true"}
WORDS = ["tool", "input_required", "how do I cancel", "-32602", "oauth pkce", "x-mcp-header", "zq"]


class Browser(httpx.Client):
    def __init__(self, site):
        cookies = {"wirelab_learner": crowd.cookie(0), "wirelab_csrf": CSRF}
        super().__init__(base_url=site.url, cookies=cookies, follow_redirects=True, timeout=120)
        self.headers["X-CSRFToken"] = CSRF
        self.event_hooks["response"] = [self.check]

    def check(self, response):
        """A refusal would be quick, and so would flatter the figure."""
        assert not response.is_error and "notice" not in response.url.params, response.url

    def answer(self, page, to=None, headers=None, **fields):
        """Sends a page's form back with its first option, or its order as it stands."""
        pairs = re.findall(r'<input [^>]*?name="(\w+)"[^>]*? value="([^"]*)"', page.text)
        answers = [value or "42" for name, value in pairs if name == "answer"]
        chosen = answers if "ordering" in page.text else answers[:1]
        return self.post(
            to or page.url, data=dict(pairs) | {"answer": chosen} | fields, headers=headers
        )


def studying(browser):
    get, words = browser.get, cycle(WORDS)
    yield "Search", seconds(lambda: get("/search/", params={"q": next(words)}, headers=HTMX), 21)
    for name, path in (("home", "/"), ("missions", "/missions/"), ("record", "/record/")):
        yield f"The {name} page", seconds(lambda path=path: get(path), 7)
    lesson = "/lessons/why-mcp/"
    run = re.search(r'hx-post="([^"]*/exchanges/[^"]*)"', get(lesson).text)[1]
    yield "Run, in a lesson", seconds(lambda: browser.post(run, headers=HTMX), 7)
    browser.post(f"{lesson}quiz/", data={"do": "again", "round": 1})
    questions = re.findall(r'href="([^"#]*\?question=[^"#]+)#quiz-card" aria', get(lesson).text)
    pages = [get(address) for address in questions]
    quiz = {"to": f"{lesson}quiz/", "headers": HTMX}
    yield "A quiz answer", seconds(lambda: browser.answer(pages.pop(), **quiz), len(pages))
    yield "A review question and its answer", seconds(lambda: browser.answer(get("/review/")), 7)
    yield "The exam's lobby", seconds(lambda: get("/exam/"), 7)
    lobby = get("/exam/")
    yield "Starting an exam", seconds(lambda: pages.append(browser.answer(lobby, form="full")))
    exam, numbers = pages[0].url.path.removesuffix("1/"), count(1)

    def sit():
        browser.answer(get(f"{exam}{next(numbers)}/"))

    yield "An exam question and its answer", seconds(sit, 60)
    yield "Finishing it, to the results", seconds(lambda: browser.post(f"{exam}finish/"))


def tracing(browser, log):
    pages, arrows = [], count(1)

    def upload():
        pages.append(browser.post("/sandbox/lint/", files={"file": log.read_bytes()}))

    def step():
        browser.get(trace, params={"at": next(arrows)}, headers=HTMX)

    yield "A log's upload, to its findings", seconds(upload, 3)
    trace = pages[-1].url.path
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
