import pytest

from learners.identity import Visitor
from sandbox.models import StoredTrace
from sandbox.panel.storage import Saver, Snapshot, in_database
from sandbox.wire.trace import Event, Trace

pytestmark = [pytest.mark.anyio, pytest.mark.django_db(transaction=True)]


async def test_a_process_that_was_cut_off_leaves_alone_a_trace_that_another_carried_on(settings):
    settings.REFERENCE_URL = "http://127.0.0.1:1"
    saver, visitor = Saver(), Visitor.new()

    async def save(trace, *texts):
        for text in texts:
            trace.add(Event(kind="note", text=text))
        saver.save_soon(Snapshot(visitor, "key", trace, {}))
        await saver.flush()
        return await in_database(lambda: StoredTrace.objects.get().load())

    old = Trace()
    new = await save(old, "first")
    await save(new, "carried on")
    await save(old, "stale", "staler")
    assert [entry.text for entry in await save(new, "last")] == ["first", "carried on", "last"]


async def test_a_trace_that_cannot_be_written_holds_up_no_other():
    saver, trace = Saver(), Trace()
    trace.add(Event(kind="note", text="Hello"))
    saver.save_soon(Snapshot(Visitor.new(), "bad", trace, {"not JSON": object()}))
    saver.save_soon(Snapshot(Visitor.new(), "good", trace, {}))
    await saver.flush()
    assert await in_database(lambda: StoredTrace.objects.get().key) == "good"
    assert saver.unsaved == {}
