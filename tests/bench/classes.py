"""An instructor's pages, for 500 learners who have nearly finished the bundled course."""

import httpx

from tests.bench.tools import seconds
from tests.classroom import crowd
from tests.site import Site

PAGES = {"grid": "", "first-try statistics": "questions/", "CSV": "progress.csv"}


def measure(folder):
    with Site(folder / "data") as site:
        crowd.seat(site, 500, 40)
        with httpx.Client(cookies={"wirelab_learner": crowd.COOKIE}, timeout=60) as client:
            for name, path in PAGES.items():

                def fetch(path=path):
                    client.get(f"{site.url}/classes/{crowd.KEY}/{path}").raise_for_status()

                fetch()
                taken = seconds(fetch, times=7)
                yield f"A class's {name}, 500 learners by 40 lessons", f"{taken * 1000:.0f} ms"
