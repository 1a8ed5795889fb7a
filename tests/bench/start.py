"""`serve` to the first lesson page, in turns with MCP Inspector's start."""

import statistics
from collections import defaultdict

import httpx

from tests.bench import inspector
from tests.bench.tools import seconds, tenfold
from tests.site import Site

TURNS = 5


def measure(folder):
    sites = {
        40: Site(folder / "small"),
        400: Site(folder / "large", "--course", tenfold(folder / "course")),
    }
    theirs, ours = [], defaultdict(list)
    with httpx.Client(timeout=60) as client:
        for _ in range(1 + TURNS):
            with inspector.running(folder) as (_, started):
                theirs.append(started)
            for size, site in sites.items():

                def first_page(site=site):
                    client.get(f"{site.start().url}/lessons/why-mcp/").raise_for_status()

                ours[size].append(seconds(first_page))
                site.stop()
    usual = statistics.median(theirs[1:])
    yield "Inspector: start", f"{usual:.2f} s"
    for size, taken in ours.items():
        later = statistics.median(taken[1:])
        yield (
            f"`serve` to the first lesson page, {size} lessons",
            f"{later:.2f} s ({later / usual:.1f}×); the first start, {taken[0]:.2f} s",
        )
