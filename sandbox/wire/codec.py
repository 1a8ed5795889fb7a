"""An entry as one line of JSON, which is how traces are stored. Every byte survives the trip."""

import json
from dataclasses import fields
from typing import Any

from sandbox.wire.trace import Entry, Event, HttpHead, Message


def _fields(instance: Entry | HttpHead) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(instance)}


def encode(entry: Entry) -> str:
    record = _fields(entry)
    if isinstance(entry, Message):
        record["raw"] = entry.raw.decode(errors="surrogateescape")
        record["http"] = entry.http and _fields(entry.http)
    return json.dumps(record, separators=(",", ":"))


def decode(line: str) -> Entry:
    record = json.loads(line)
    if "raw" not in record:
        return Event(**record)
    record["raw"] = record["raw"].encode(errors="surrogateescape")
    if head := record["http"]:
        record["http"] = HttpHead(**head | {"headers": tuple(map(tuple, head["headers"]))})
    return Message(**record)
