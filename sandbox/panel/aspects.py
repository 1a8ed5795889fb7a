"""The ways of looking at a trace other than its diagram."""

from datetime import UTC, datetime
from typing import Any

from sandbox.panel.bench import Bench
from sandbox.wire import jsontext
from sandbox.wire.exposure import exposure
from sandbox.wire.trace import Event

MAX_SHOWN = 200

ASPECTS = {
    "diagram": "Diagram",
    "exposure": "What each server saw",
    "decisions": "Decisions",
    "stderr": "stderr",
}


def _decisions(bench: Bench) -> list[tuple[datetime, Event, str]]:
    """Each consent and answer, newest first, with the arguments or reply that it let out."""
    proposals: dict[int, Any] = {}
    found = []
    for event in bench.trace:
        if isinstance(event, Event) and event.kind == "proposal":
            proposals[event.flow] = event.data.get("arguments")
        elif isinstance(event, Event) and event.kind in ("consent", "answer"):
            about = event.data.get("response", proposals.get(event.flow))
            moment = datetime.fromtimestamp(event.at, UTC)
            found.append((moment, event, jsontext.dumps(about) if about else ""))
    return found[: -MAX_SHOWN - 1 : -1]


def context(aspect: str, bench: Bench) -> dict[str, Any]:
    if aspect == "exposure":
        seen = exposure(bench.trace)
        names = dict.fromkeys([*bench.connections, *seen.servers])
        return {"exposure": seen, "parties": [(name, seen.servers.get(name)) for name in names]}
    if aspect == "decisions":
        return {"decisions": _decisions(bench)}
    return {"lines": bench.stderr[-MAX_SHOWN:]}
