"""A bench's life: its limits, its storage, and its end."""

import asyncio
from unittest.mock import Mock

import pytest
from django.db import OperationalError

from learners.identity import Visitor
from reference_server import loopback
from sandbox.display.text import with_code
from sandbox.host.host import Refused, Request
from sandbox.models import StoredTrace
from sandbox.panel import bench as bench_module
from sandbox.panel import benches as benches_module
from sandbox.panel import screen as screen_module
from sandbox.panel import storage
from sandbox.panel.bench import Bench
from sandbox.panel.benches import Benches
from sandbox.panel.connections import Connection
from sandbox.wire.trace import Event

pytestmark = [pytest.mark.anyio, pytest.mark.django_db(transaction=True)]


def watcher():
    pass


@pytest.fixture
async def open_bench():
    benches, visitor = Benches(), Visitor.new()
    async with loopback.running() as url:

        async def attach(key="one"):
            return await benches.attach(visitor, key, url, watcher, Bench)

        attach.benches = benches
        yield attach
        await benches.close_all()


async def listed(bench):
    return await bench.request(Request("demo", "tools/list")).task


async def test_a_bench_is_closed_after_its_grace_and_comes_back_from_storage(
    open_bench, monkeypatch
):
    monkeypatch.setattr(benches_module, "GRACE_SECONDS", 0)
    first = await open_bench()
    first.connect(Connection("demo", user="bob"))
    await listed(first)
    open_bench.benches.detach(first, watcher)
    while not first.closed:  # noqa: ASYNC110
        await asyncio.sleep(0)

    second = await open_bench()
    assert second is not first
    assert list(second.trace) == list(first.trace)
    assert second.setup == first.setup
    assert "greet" in second.host.knowledge["demo"].tools


async def test_a_stored_trace_keeps_its_lanes_and_is_drawn_in_parts(open_bench):
    first = await open_bench()
    first.connect(Connection("calendar"))
    first.connect(Connection("demo"))
    await listed(first)
    await open_bench.benches.close_all()

    second = await open_bench()
    second.draw(1)
    assert [row.seq for row in second.rows] == [1]
    await listed(second)
    second.draw(1)
    assert second.rows.drawing.lanes == first.rows.drawing.lanes
    assert [row.svg for row in second.rows][:2] == [row.svg for row in first.rows]
    assert [row.seq for row in second.rows] == [1, 2, 3, 4]


async def test_a_bench_that_sent_nothing_leaves_no_rows(open_bench):
    bench = await open_bench()
    bench.connect(Connection("demo"))
    bench.save()
    await open_bench.benches.close_all()
    assert await storage.in_database(StoredTrace.objects.count) == 0


async def test_entries_outlast_a_locked_database(open_bench, monkeypatch):
    def locked(batch):
        raise OperationalError("database is locked")

    bench = await open_bench()
    bench.connect(Connection("demo"))
    with monkeypatch.context() as patch:
        patch.setattr(storage, "_write", locked)
        await listed(bench)
        await storage.saver.flush()
    await storage.saver.flush()
    stored = await storage.in_database(lambda: StoredTrace.objects.get().load())
    assert list(stored) == list(bench.trace)


async def test_a_bench_that_closed_while_the_database_was_locked_comes_back_whole(
    open_bench, monkeypatch
):
    first = await open_bench()
    first.connect(Connection("demo"))
    with monkeypatch.context() as patch:
        patch.setattr(storage, "_write", Mock(side_effect=OperationalError("database is locked")))
        await listed(first)
        await open_bench.benches.close(first)
        assert list((await open_bench()).trace) == list(first.trace) != []


async def test_a_full_trace_stops_its_streams_and_refuses_more(open_bench, monkeypatch):
    monkeypatch.setattr(bench_module, "MAX_ENTRIES", 2)
    bench = await open_bench()
    bench.connect(Connection("demo"))
    stream = bench.request(Request("demo", "subscriptions/listen", {"notifications": {}}))
    await asyncio.wait([stream.task])
    assert "This trace is full" in stream.verdict.sentence
    with pytest.raises(Refused, match="This trace is full"):
        bench.request(Request("demo", "tools/list"))


async def test_the_host_s_own_events_count_towards_a_full_trace(open_bench, monkeypatch):
    monkeypatch.setattr(bench_module, "MAX_BYTES", 1000)
    bench = await open_bench()
    bench.trace.add(Event(kind="proposal", text="Call", data={"arguments": "x" * 1000}))
    assert bench.full


async def test_an_idle_bench_makes_way_but_an_open_one_does_not(open_bench, monkeypatch):
    monkeypatch.setattr(benches_module, "MAX_PER_LEARNER", 1)
    first = await open_bench("one")
    with pytest.raises(Refused, match="close one"):
        await open_bench("two")
    open_bench.benches.detach(first, watcher)
    assert (await open_bench("two")).key == "two"


async def test_a_long_trace_that_is_added_to_at_once_is_still_drawn_in_parts(
    open_bench, monkeypatch
):
    monkeypatch.setattr(screen_module, "ROWS_AT_ONCE", 10)
    first = await open_bench()
    first.connect(Connection("demo"))
    for _ in range(50):
        first.trace.add(Event(kind="note", text="Earlier"))
    await open_bench.benches.close(first)

    bench = await open_bench()
    screen = screen_module.Screen(bench, bench.base_url, watcher)
    raw = bench.host.draft(Request("demo", "tools/list")).with_header("Mcp-Method", "other")
    await bench.send_raw("demo", raw).task
    assert len(bench.rows) < 10

    next(screen.updates())
    screen.selected = seq = next(bench.trace.messages()).seq
    sent = ["".join(screen.updates()) for _ in range(6)]
    assert len(bench.rows) == len(bench.trace)
    finding = with_code(bench.rows.findings(seq)[0].message)
    assert finding not in sent[0]
    assert "".join(sent).count(finding) == 2  # In the outcome, and in the inspector.
