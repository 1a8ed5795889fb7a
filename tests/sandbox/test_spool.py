import gc
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox import spool
from sandbox.spool import Spool, SpooledTrace
from sandbox.wire.trace import Event, HttpHead, Message, Trace


@given(st.integers(0, 70), st.slices(70))
def test_a_spool_reads_like_a_list(length, part):
    items = [f"item {number}" for number in range(length)]
    spooled = Spool(items)
    assert list(spooled) == items
    assert list(reversed(spooled)) == items[::-1]
    assert spooled[part] == items[part]
    with pytest.raises(IndexError):
        spooled[length]


def test_old_entries_come_back_whole():
    plain, spooled = Trace(), SpooledTrace()
    for number in range(1, 50):
        head = HttpHead((("X-Odd", "\udcff"),), status=200)
        message = Message(outbound=False, transport="http", raw=b"\xff{%d" % number, http=head)
        for entry in (message, Event(kind="note", text="\0", data={"big": 10**40})):
            assert spooled.add(plain.add(entry)).kind in ("other", "note")
    assert list(spooled) == list(plain)
    assert spooled[1].json_error == plain[1].json_error


def test_memory_does_not_grow_with_what_is_added():
    spooled = Spool()
    tracemalloc.start()
    for number in range(2000):
        spooled.append(f"{number:10000}")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 500_000


def test_the_space_of_a_spool_that_is_gone_is_given_back():
    def blocks():
        gc.collect()
        kept = Spool(range(2 * spool.BLOCK))
        return spool._database().execute("SELECT count(*) FROM blocks").fetchone()[0], kept

    before = blocks()[0]
    Spool(range(1000))
    assert blocks()[0] <= before
