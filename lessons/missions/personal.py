"""How a learner's missions are merged on signing in, and named in an export."""

from learners.belongings import Kind, describe, fold
from lessons.missions.models import Record
from sandbox.models import new_key


def _furthest(one: Record, other: Record) -> None:
    """The first to be solved stands, or else the latest. The other's traces go to the sandbox."""
    solved = [record for record in (one, other) if record.solved]
    if solved:
        kept = min(solved, key=lambda record: record.solved or record.touched)
    else:
        kept = max(one, other, key=lambda record: record.touched)
    dropped = other if kept is one else one
    for trace in dropped.traces():
        trace.rename(new_key())
    fold(
        kept,
        dropped,
        hints=max(one.hints, other.hints),
        solution_seen=one.solution_seen or other.solution_seen,
    )


describe(Record, Kind("mission", "missions", _furthest))
