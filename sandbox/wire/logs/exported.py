"""The exact copy of a trace that our own HAR files carry. Anyone may have edited it since."""

import json
from typing import Any, get_args

from sandbox.wire import codec, jsontext
from sandbox.wire.logs.recording import UnreadableLog, check_count
from sandbox.wire.trace import Entry, Event, EventKind, HttpHead, Message, Trace, Transport
from sandbox.wire.values import is_number

ENTRIES_FIELD = "_wirelabEntries"

#: The end of the year 9998, in Unix time.
LAST_TIME = 253_370_764_800


def _is_text(*values: Any) -> bool:
    """Whether all are strings that can be written as UTF-8. Raises ValueError for some not."""
    return all(isinstance(value, str) and value.encode() is not None for value in values)


def _is_head(head: Any) -> bool:
    return (
        isinstance(head, HttpHead)
        and _is_text(head.method, head.url)
        and type(head.status) is int
        and 0 <= head.status <= 999
        and all(len(pair) == 2 and _is_text(*pair) for pair in head.headers)
    )


def _is_message(message: Message) -> bool:
    return (
        isinstance(message.outbound, bool)
        and message.transport in get_args(Transport)
        and message.protocol in ("mcp", "oauth")
        and (message.sse_event is None or _is_text(message.sse_event))
        and (message.http is None or _is_head(message.http))
    )


def _is_event(event: Event) -> bool:
    return (
        event.kind in get_args(EventKind)
        and _is_text(event.text)
        and isinstance(event.data, dict)
        and jsontext.loads(json.dumps(event.data)) == event.data
    )


def _entry(record: Any, seq: int) -> Entry | None:
    try:
        entry = codec.decode(json.dumps(record))
        sound = (
            all(type(n) is int and 1 <= n <= seq for n in (entry.seq, entry.exchange, entry.flow))
            and entry.seq == seq
            and _is_text(entry.server)
            and is_number(entry.at)
            and 0 <= entry.at < LAST_TIME
            and (_is_message(entry) if isinstance(entry, Message) else _is_event(entry))
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return entry if sound else None


def read_exported(records: Any) -> Trace:
    if not isinstance(records, list):
        raise UnreadableLog(f"The HAR file's {ENTRIES_FIELD} is not a list.")
    check_count(len(records))
    trace = Trace()
    for seq, record in enumerate(records, start=1):
        if not (entry := _entry(record, seq)):
            raise UnreadableLog(f"Entry {seq} of the HAR file's {ENTRIES_FIELD} is damaged.")
        trace.keep(entry)
    return trace
