"""Learners on stdio, each through a panel's socket."""

import statistics
from contextlib import ExitStack
from functools import partial

from tests.bench.tools import megabytes, seconds
from tests.sandbox.panel.client import panel
from tests.site import Site


def measure(folder):
    with Site(folder / "data") as site, ExitStack() as learners:
        taken = []
        for _ in range(100):
            ask = learners.enter_context(panel(site, transport="stdio"))
            taken.append(seconds(partial(ask, {"do": "survey", "kind": "tools"}, "Pick one")))
        cold, *warm = (each * 1000 for each in taken)
        yield (
            "A new stdio child, to its `tools/list` result",
            f"{statistics.median(warm):.0f} ms, at worst {max(warm):.0f} ms; "
            f"the first, {cold:,.0f} ms",
        )
        yield "The site with 100 learners on stdio", f"{megabytes(site.process.pid):,.0f} MB"
