"""What a running site has stored, read from its database file."""

import json
import sqlite3
import time
from contextlib import closing

from learners.identity import Visitor


def _rows(site, query, cookie):
    with closing(sqlite3.connect(site.data_dir / "wirelab.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(query, [Visitor(cookie).id])]


def eventually(look, seconds=15):
    """Rows are written a moment after the page is, and nothing announces it."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def records(site, cookie):
    return _rows(site, "select * from missions_record where learner_id = ?", cookie)


def record(site, cookie, where=lambda row: True):
    return eventually(lambda: [row for row in records(site, cookie) if where(row)])[0]


def traces(site, cookie):
    return _rows(site, "select * from sandbox_storedtrace where learner_id = ?", cookie)


def secret(site, cookie):
    """What is hidden in the learner's only mission trace."""
    [trace] = eventually(lambda: traces(site, cookie))
    return json.loads(trace["setup"])["attempt"]["secret"]
