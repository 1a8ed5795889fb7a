import gc
import tracemalloc

import pytest

from sandbox.host.host import Request
from sandbox.host.user import Unattended
from sandbox.panel.connections import Connection
from sandbox.panel.storage import saver
from sandbox.wire.diagram import svg
from tests.sandbox.panel.test_benches import listed, open_bench  # noqa: F401
from tests.site import ROOT

pytestmark = [pytest.mark.anyio, pytest.mark.django_db(transaction=True)]


async def test_an_open_sandbox_does_not_grow_with_its_calls(open_bench):  # noqa: F811
    bench = await open_bench()
    bench.host.user = Unattended()
    bench.connect(Connection("demo"))
    await listed(bench)

    async def held_after(calls):
        for _ in range(calls):
            params = {"name": "greet", "arguments": {"name": "Ada" * 1000}}
            await bench.request(Request("demo", "tools/call", params)).task
        await saver.flush()
        svg._attribute.cache_clear()  # It is bounded, shared by all sandboxes, and slow to fill.
        gc.collect()
        # The server, which is in this process, has bounded caches of its own.
        ours = tracemalloc.Filter(True, f"{ROOT}/sandbox/*")
        return sum(each.size for each in tracemalloc.take_snapshot().filter_traces([ours]).traces)

    tracemalloc.start()
    try:
        early, late = await held_after(40), await held_after(100)
    finally:
        tracemalloc.stop()
    assert "Hello, Ada" in bench.trace[len(bench.trace) - 1].text
    assert (late - early) / 100 < 1000  # A request's text alone is over 3,000 bytes.
    assert not any(row.findings for row in bench.rows)
