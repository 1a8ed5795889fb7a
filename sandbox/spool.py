"""Lists that keep only their end in memory, so that an open sandbox does not grow as it is used.

The rest goes to a temporary SQLite database, which has no name and ends with the process. The
site's own database would not do: it may be locked or far away, and the event loop reads these.
"""

import itertools
import pickle
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar, overload

from sandbox.wire.trace import Entry, Trace

#: Items are written this many at a time, once as many again have followed them.
BLOCK = 10

T = TypeVar("T")

_lock = threading.RLock()
_numbers = itertools.count()
#: Spools that are gone. The collector may find them at any moment, even within a statement.
_abandoned: list[tuple[int]] = []


@cache
def _database() -> sqlite3.Connection:
    database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    database.execute("PRAGMA journal_mode=OFF")
    database.execute("CREATE TABLE blocks (spool, block, items, PRIMARY KEY (spool, block))")
    return database


def _write(spool: int, block: int, items: list[Any]) -> None:
    while _abandoned:
        _database().execute("DELETE FROM blocks WHERE spool = ?", _abandoned.pop())
    _database().execute("INSERT INTO blocks VALUES (?, ?, ?)", (spool, block, pickle.dumps(items)))


@lru_cache(maxsize=4)
def _read(spool: int, block: int) -> Any:
    query = "SELECT items FROM blocks WHERE spool = ? AND block = ?"
    return pickle.loads(_database().execute(query, (spool, block)).fetchone()[0])


class Spool(Sequence[T]):
    """An old item comes back as an equal copy. Other threads may read while one appends."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._id, self._length, self._written = next(_numbers), 0, 0
        self._recent: list[T] = []
        weakref.finalize(self, _abandoned.append, (self._id,))
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        with _lock:
            self._recent.append(item)
            self._length += 1
            if len(self._recent) >= 2 * BLOCK:
                _write(self._id, self._written // BLOCK, self._recent[:BLOCK])
                del self._recent[:BLOCK]
                self._written += BLOCK

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(self._length))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        place = range(self._length)[index]
        if isinstance(place, range):
            return [self[each] for each in place]
        with _lock:
            if place >= self._written:
                return self._recent[place - self._written]
            block: list[T] = _read(self._id, place // BLOCK)
        return block[place % BLOCK]


class SpooledTrace(Trace):
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        super().__init__()
        self.entries = self._spool = Spool(entries)

    def keep(self, entry: Entry) -> None:
        self._spool.append(entry)
