"""The rate of lesson pages, with the bundled course and with ten copies of it."""

import random

from tests.bench.learner import Learner
from tests.bench.tools import rates, read_course, tenfold
from tests.classroom import crowd
from tests.site import Site

READERS = 500


def visits(site, paths, first=0):
    """Requests for pages at random, each from one of many readers."""
    dice = random.Random(0)
    readers = [Learner(site.port, paths, first + number) for number in range(READERS)]
    return site.port, [each.request(dice.choice(paths)) for each in readers * 4]


def measure(folder):
    course = {"WIRELAB_COURSE": str(tenfold(folder / "course"))}
    with Site(folder / "small") as small, Site(folder / "large", env=course) as large:
        crowd.seat(small, READERS, 20)
        lessons = read_course(small)
        found = rates(
            {
                "empty": visits(small, ["/healthz"]),
                "new readers": visits(small, lessons, first=READERS),
                "readers who are halfway": visits(small, lessons),
                "new readers, 400 lessons": visits(large, read_course(large)),
            }
        )
    empty = found.pop("empty")
    for name, rate in found.items():
        yield f"Lesson pages for {name}", f"{rate:,.0f} a second, {rate / empty:.2f}× an empty view"
