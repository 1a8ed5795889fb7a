from unittest.mock import patch

import pytest
from channels.layers import InMemoryChannelLayer

from wirelab.layer import Layer


@pytest.mark.anyio
async def test_a_burst_of_messages_is_delivered_with_one_sweep_for_expired_ones():
    layer = Layer()
    await layer.group_add("group", "channel")
    with (
        patch.object(InMemoryChannelLayer, "_clean_expired") as sweep,
        patch("wirelab.layer.time", monotonic=lambda: 5.0),
    ):
        for number in range(10):
            await layer.group_send("group", {"type": "news", "number": number})
            assert (await layer.receive("channel"))["number"] == number
    assert sweep.call_count == 1
