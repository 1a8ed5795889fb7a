"""How a learner's traces are merged on signing in, and exported."""

import json
from typing import Any

from learners.belongings import Kind, describe
from sandbox.models import StoredTrace, new_key
from sandbox.wire import codec
from sandbox.wire.masking import masked_trace
from sandbox.wire.trace import Message


def _keep_both(one: StoredTrace, other: StoredTrace) -> None:
    min(one, other, key=lambda stored: stored.length).rename(new_key())


def _export(stored: StoredTrace) -> dict[str, Any]:
    """Without `setup`, which holds a token. It and the host's events would give a mission away."""
    entries = masked_trace(stored.load()).entries
    shown = (entry for entry in entries if isinstance(entry, Message) or ":" not in stored.key)
    return {
        "key": stored.key,
        "title": stored.title,
        "imported": stored.imported,
        "updated": stored.updated,
        "shares": list(stored.shares.values("created", "through")),
        "entries": [json.loads(codec.encode(entry)) for entry in shown],
    }


describe(StoredTrace, Kind("trace", "traces", _keep_both, export=_export))
