"""Apart from its trace, a host holds nothing more after many calls than after a few."""

import gc
import weakref

import pytest

from sandbox.host import limits
from sandbox.host.envelope import Envelopes
from sandbox.host.exchange import Flow
from sandbox.host.host import Request
from tests.sandbox.host.support import call, result

pytestmark = pytest.mark.anyio


async def test_finished_calls_are_let_go(host, make, transport):
    host.add(make("demo", transport))
    exchanges = weakref.WeakSet()
    for _ in range(2 * limits.OPEN_REQUESTS):
        flow = Flow(host.trace, "demo")
        assert (await host.request(call("demo", "get_weather", location="Lisbon"), flow)).result
        exchanges.add(flow.last)
    gc.collect()
    assert len(exchanges) <= limits.OPEN_REQUESTS


@pytest.mark.parametrize(("ttl", "kept"), [(60_000, limits.CACHED_RESULTS), (0, 0)])
async def test_only_so_many_results_are_cached(host, fake, ttl, kept):
    fake.respond = lambda request: result(request, resultType="complete", ttlMs=ttl)
    for number in range(limits.CACHED_RESULTS + 5):
        await host.request(Request("fake", "resources/read", {"uri": f"a://{number}"}))
    assert len(host.clients["fake"].cache._responses) == kept


def test_ids_carry_on_from_a_stored_trace_and_step_over_a_far_one():
    envelopes = Envelopes()
    for seen in (*range(1, 2000, 3), 2110, "a", None):
        envelopes.reserve(seen)
    assert envelopes._taken == {2110}
    ids = [envelopes.write("tools/list", {}, set(), modern=True, flow=1)["id"] for _ in range(112)]
    assert ids == [*range(2000, 2110), 2111, 2112]
