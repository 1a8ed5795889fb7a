"""A lecture hall: each learner acts every five seconds, in turn on a page, a quiz and the sandbox.

LEARNERS and DURATION in the environment change the size and the length of the run.
"""

import asyncio
import os
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass, field

import uvloop

from tests.bench.learner import Learner
from tests.bench.tools import megabytes, processor_seconds, read_course
from tests.classroom import crowd
from tests.site import Site

EVERY = 5
#: The parts of the run after which memory is measured.
MOMENTS = (0.1, 0.3, 0.5, 0.7, 0.99)


def p95(milliseconds):
    return statistics.quantiles(milliseconds, n=20)[-1]


@dataclass
class Run:
    learners: int
    seconds: int
    taken: dict = field(default_factory=lambda: defaultdict(list))
    errors: list = field(default_factory=list)
    memory: list = field(default_factory=list)
    busy: float = 0

    @property
    def every(self):
        return [each for times in self.taken.values() for each in times]

    def __str__(self):
        kinds = ", ".join(f"{kind} {p95(times):.0f}" for kind, times in sorted(self.taken.items()))
        return (
            f"p95 {p95(self.every):.0f} ms ({kinds}); {len(self.errors)} errors in "
            f"{len(self.every):,} actions{''.join(f', such as {one}' for one in self.errors[:1])}; "
            f"{self.busy:.0%} of a core; {', '.join(f'{size:.0f}' for size in self.memory)} MB"
        )

    async def attend(self, learner, number, start):
        actions = (learner.page, learner.quiz, learner.sandbox)
        for turn in range(self.seconds // EVERY):
            # Timed from when it was due, so that a stall counts against everyone it holds up.
            due = start + EVERY * (turn + learner.random.random())
            await asyncio.sleep(due - time.perf_counter())
            action = actions[(number + turn) % 3]
            try:
                await asyncio.wait_for(action(), 30)
            except Exception as error:
                self.errors.append(f"{action.__name__}: {error!r:.200}")
            self.taken[action.__name__].append((time.perf_counter() - due) * 1000)
        await learner.socket.close()

    async def hold(self, site, lessons):
        learners = [Learner(site.port, lessons, number) for number in range(self.learners)]
        for first in range(0, self.learners, 10):
            await asyncio.gather(*(each.open_sandbox() for each in learners[first : first + 10]))
            await asyncio.gather(*(each.page() for each in learners[first : first + 10]))
        pid, start = site.process.pid, time.perf_counter()
        used = processor_seconds(pid)
        everyone = asyncio.gather(*(self.attend(one, n, start) for n, one in enumerate(learners)))
        for part in MOMENTS:
            await asyncio.sleep(start + self.seconds * part - time.perf_counter())
            self.memory.append(await asyncio.to_thread(megabytes, pid))
        self.busy = (processor_seconds(pid) - used) / (time.perf_counter() - start)
        await everyone


def hold(site, learners, seconds):
    """Its learners are a third of the way through the course."""
    with site:
        crowd.seat(site, learners, 13)
        run = Run(learners, seconds)
        uvloop.run(run.hold(site, read_course(site)))
    return run


def measure(folder):
    size = int(os.environ.get("LEARNERS", 500)), int(os.environ.get("DURATION", 600))
    yield "{} learners for {} s".format(*size), hold(Site(folder / "data"), *size)
