"""Ticks a mission's checklist from its trace."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from lessons.missions.attempt import Attempt
from lessons.missions.model import Check, Mission, Pattern
from lessons.missions.moments import Moment, Moments
from lessons.missions.patterns import filled, fits, references, without_references
from sandbox.wire import jsontext
from sandbox.wire.exposure import exposure
from sandbox.wire.trace import Trace

#: The key of the `answer` event that holds a diagnosis.
DIAGNOSIS = "mission:diagnosis"
#: The topic of the note that says the scripted model has finished.
MODEL_DONE = "model-done"
#: How many of the earliest and of the latest ways to read a trace are followed up.
MAX_READINGS = 25

#: A `never` check is `kept` until it is `broken`.
State = Literal["met", "unmet", "kept", "broken"]
#: One way to read the trace: which moment each named check stands for.
Reading = dict[str, Moment]

_HEARD_OUT = Check(
    html="Let the scripted model finish",
    patterns=({"event": "note", "data.topic": MODEL_DONE},),
)
_DIAGNOSED = Check(html="Find the evidence, then give your diagnosis", patterns=())
_ANSWER = {"event": "answer", "server": "", "data.key": DIAGNOSIS}


@dataclass(frozen=True)
class Mark:
    check: Check
    state: State
    #: The entry that met or broke it.
    seq: int = 0
    #: How many of its `count` have been seen.
    seen: int = 0


@dataclass(frozen=True)
class Grade:
    marks: tuple[Mark, ...]
    #: Whether the trace shows what is hidden. The learner is told only by trying to answer.
    evident: bool = field(default=False, compare=False)
    #: The name of the case that the learner gave as their diagnosis.
    answer: str = ""

    @property
    def broken(self) -> Mark | None:
        return next((mark for mark in self.marks if mark.state == "broken"), None)

    @property
    def obstacle(self) -> Mark | None:
        return self.broken or next((mark for mark in self.marks if mark.state == "unmet"), None)

    @property
    def solved(self) -> bool:
        return self.obstacle is None

    @property
    def met(self) -> int:
        return sum(mark.state == "met" for mark in self.marks)

    @property
    def wanted(self) -> int:
        return sum(not mark.check.never for mark in self.marks)


def _essence(body: Any) -> Any:
    """A body without the id and the progress token, which are new in every request."""
    if not isinstance(body, dict):
        return body
    return {
        key: _essence(value) if key in ("params", "_meta") else value
        for key, value in body.items()
        if key not in ("id", "progressToken")
    }


def _names(check: Check) -> set[str]:
    return {*check.after, *check.before, *(name for name, _ in references(check.patterns))}


def _in_order(check: Check, moment: Moment, reading: Reading) -> bool:
    if not all(name in reading and reading[name].seq < moment.seq for name in check.after):
        return False
    # What has not happened yet is still to come.
    return all(name not in reading or moment.seq < reading[name].seq for name in check.before)


def _fitting(moments: list[Moment], patterns: list[Pattern]) -> Iterator[Moment]:
    return (m for m in moments if any(fits(m.facts, pattern) for pattern in patterns))


def _matches(check: Check, moments: list[Moment], reading: Reading) -> Iterator[Moment]:
    named = {name: moment.facts for name, moment in reading.items()}
    for moment in _fitting(moments, list(filled(check.patterns, named))):
        if _in_order(check, moment, reading):
            yield moment


def _never(check: Check, moments: list[Moment], readings: list[Reading]) -> Mark:
    """Broken on any reading, so that doing something again can't put an earlier slip in order."""
    for reading in readings[:1] if check.before else readings:
        found = list(islice(_matches(check, moments, reading), check.count))
        if len(found) == check.count:
            return Mark(check, "broken", found[-1].seq)
    return Mark(check, "kept")


def _wanted(
    check: Check, moments: list[Moment], readings: list[Reading]
) -> tuple[Mark, list[Reading]]:
    """The mark, and the readings on which the check is met."""
    survivors: list[Reading] = []
    seen, seq = 0, 0
    for reading in readings:
        matches = _matches(check, moments, reading)
        found = list(matches if check.name else islice(matches, check.count))
        seen = max(seen, len(found))
        if enough := found[check.count - 1 :]:
            seq = seq or enough[0].seq
            survivors += [reading | {check.name: moment} for moment in enough]
    return Mark(check, "met" if survivors else "unmet", seq, min(seen, check.count)), survivors


def _distinct(readings: list[Reading], needed: set[str]) -> list[Reading]:
    """Readings that differ only in names that no later check uses are the same from here on."""
    cut = ({name: reading[name] for name in reading if name in needed} for reading in readings)
    kept = list({tuple(reading.items()): reading for reading in cut}.values())
    del kept[MAX_READINGS:-MAX_READINGS]
    return kept


class Grader:
    """Reads only the trace and the attempt, and changes neither."""

    def __init__(self, mission: Mission, trace: Trace, attempt: Attempt) -> None:
        self._mission, self._trace, self._attempt = mission, trace, attempt
        self.moments = Moments(trace)

    def grade(self) -> Grade:
        mission, attempt, by_seq = self._mission, self._attempt, self.moments.by_seq()
        moments = [moment for moment in by_seq.values() if moment.seq > attempt.since]
        given = {name: by_seq[seq] for name, seq in attempt.named.items() if seq <= attempt.since}
        given["start"] = self._start()
        self._annotate(moments, given["start"])
        marks = list(self._marks(moments, given))
        if not (case := mission.case(attempt.secret)):
            return Grade(tuple(marks))
        answer = next(_fitting(moments, [_ANSWER]), None)
        earlier = [m for m in moments if answer is None or m.seq < answer.seq]
        signs = ({"server": case.server, **sign} for sign in case.evidence)
        evident = all(any(_fitting(earlier, [sign])) for sign in signs)
        if answer is None:
            return Grade((*marks, Mark(_DIAGNOSED, "unmet")), evident)
        named = answer.facts["data"]["response"]
        state: State = "met" if evident and named == case.name else "broken"
        return Grade((*marks, Mark(_DIAGNOSED, state, answer.seq)), evident, named)

    def _start(self) -> Moment:
        try:
            body = jsontext.loads(self._attempt.opening[-1] if self._attempt.opening else "")
        except jsontext.NotJson:
            body = None
        params = jsontext.dig(body, "params")
        arguments = jsontext.dig(params, "arguments")
        facts = {"request": body, "params": params, "arguments": arguments}
        return Moment(self._attempt.since, facts)

    def _annotate(self, moments: list[Moment], start: Moment) -> None:
        """Add the facts that depend on more than one exchange."""
        sources: dict[int, tuple[str, ...]] = {}
        if self._mission.asks_about("copied_from"):
            views = exposure(self._trace).servers.values()
            sources = {told.seq: told.sources for view in views for told in view.facts}
        essence = _essence(start.facts["request"])
        for moment in moments:
            if "request" in moment.facts:
                same = essence is not None and _essence(moment.facts["request"]) == essence
                moment.facts |= {"same_body": same, "copied_from": [*sources.get(moment.seq, ())]}

    def _marks(self, moments: list[Moment], given: Reading) -> Iterator[Mark]:
        checks = [*self._mission.checks, *([_HEARD_OUT] if self._mission.model else [])]
        readings = [given]
        #: Each named check's readings as they stood when it was met, before later checks thin them.
        everything = [given]
        for index, check in enumerate(checks):
            likely = list(_fitting(moments, [*map(without_references, check.patterns)]))
            if check.never:
                yield _never(check, likely, _distinct(everything, _names(check)))
                continue
            mark, survivors = _wanted(check, likely, readings)
            yield mark
            if survivors:
                later = checks[index + 1 :]
                readings = _distinct(survivors, {name for each in later for name in _names(each)})
                everything = readings if check.name else everything
