"""An entry as one line of JSON, which is how traces are stored. Every byte survives the trip."""

import json
from dataclasses import fields

from sandbox.wire.trace import Entry, Event, HttpHead, Message


def encode(entry: Entry) -> str:
    record = {field.name: getattr(entry, field.name) for field in fields(entry)}
    if isinstance(entry, Message):
        record["raw"] = entry.raw.decode(errors="surrogateescape")
        record["http"] = entry.http and vars(entry.http)
    return json.dumps(record, separators=(",", ":"))


def decode(line: str) -> Entry:
    record = json.loads(line)
    if "raw" not in record:
        return Event(**record)
    record["raw"] = record["raw"].encode(errors="surrogateescape")
    if head := record["http"]:
        record["http"] = HttpHead(**head | {"headers": tuple(map(tuple, head["headers"]))})
    return Message(**record)
