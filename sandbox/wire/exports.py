"""A trace as a file to take away."""

import json

from sandbox.wire import codec
from sandbox.wire.logs.exported import ENTRIES_FIELD
from sandbox.wire.logs.har_entries import har_entries
from sandbox.wire.masking import masked_trace
from sandbox.wire.trace import Trace

#: Of the copy in `ENTRIES_FIELD`.
FORMAT_VERSION = "1"


def to_har(trace: Trace) -> str:
    """HAR 1.2, with secrets masked.

    HAR has no place for stdio lines, host events or the order of overlapping streams, so a custom
    field holds the whole trace as well.
    """
    safe = masked_trace(trace)
    log = {
        "version": "1.2",
        "creator": {"name": "Wirelab", "version": FORMAT_VERSION},
        "entries": har_entries(safe),
        ENTRIES_FIELD: [json.loads(codec.encode(entry)) for entry in safe],
    }
    return json.dumps({"log": log}, indent=1)
