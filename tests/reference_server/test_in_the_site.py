import httpx
import pytest

from tests.reference_server.wire import Caller, closes
from tests.site import Site

pytestmark = pytest.mark.anyio


async def test_a_subscription_ends_with_its_result_when_the_site_stops(tmp_path):
    with Site(tmp_path / "data") as site:
        async with (
            httpx.AsyncClient(base_url=site.url, trust_env=False, timeout=30) as http,
            Caller(http, "calendar").stream("subscriptions/listen", notifications={}) as events,
        ):
            meta = (await anext(events))["params"]["_meta"]
            site.stop()
            [last] = [event async for event in events]
    assert closes(last, meta["io.modelcontextprotocol/subscriptionId"])
