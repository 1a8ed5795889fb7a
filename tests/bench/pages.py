"""Start-up and lesson pages, with the bundled course and with ten copies of it."""

import shutil
from contextlib import ExitStack

import httpx

from tests.bench.tools import rates, seconds
from tests.site import ROOT, Site

CONTENT = ROOT / "lessons/content"


def tenfold(folder):
    """The first copy keeps its names, so that its lessons keep their addresses."""
    shutil.copytree(CONTENT, folder)
    for copy in range(1, 10):
        for track in filter(lambda path: path.is_dir(), CONTENT.iterdir()):
            target = shutil.copytree(track, folder / f"{copy}{track.name}-{copy}")
            for lesson in target.glob("[0-9]*.md"):
                lesson.rename(lesson.with_stem(f"{lesson.stem}-{copy}"))
    return folder


def get(site, path):
    request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{site.port}\r\nAccept-Encoding: gzip\r\n"
    return site.port, f"{request}Cookie: wirelab_learner={'a' * 43}\r\n\r\n".encode()


def measure(folder):
    small = Site(folder / "small", "--course", shutil.copytree(CONTENT, folder / "forty"))
    large = Site(folder / "large", "--course", tenfold(folder / "four-hundred"))
    with ExitStack() as running, httpx.Client(timeout=60) as client:
        for name, site in (("40", small), ("400", large)):

            def first_page(site=site):
                client.get(f"{site.start().url}/lessons/why-mcp/").raise_for_status()

            taken = []
            for _ in range(4):
                taken.append(seconds(first_page))
                site.stop()
            yield (
                f"`serve` to the first lesson page, {name} lessons",
                f"{sorted(taken[1:])[1]:.2f} s",
            )
        for site in (small, large):
            running.enter_context(site)
        lesson = "/lessons/why-mcp/"
        found = rates(
            {"empty": get(small, "/healthz"), 40: get(small, lesson), 400: get(large, lesson)}
        )
    yield (
        "Lesson pages",
        f"{found[40]:.0f} a second, {found[40] / found['empty']:.2f}× an empty view; "
        f"with 400 lessons, {found[400]:.0f}",
    )
