"""Ever larger halls, until one is too slow."""

from itertools import count

from tests.bench.hall import hold, p95
from tests.site import Site

GOAL_MILLISECONDS = 150


def measure(folder):
    for learners in count(750, 250):
        run = hold(Site(folder / str(learners)), learners, 60)
        yield f"{learners} learners for 60 s", run
        if run.errors or p95(run.every) > GOAL_MILLISECONDS:
            return
