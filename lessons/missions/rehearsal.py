"""Runs a mission against the real servers, to see that it can be solved and can be failed."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lessons.course.recording import misses
from lessons.missions.attempt import Attempt
from lessons.missions.grading import Grade
from lessons.missions.model import Case, Check, Cue, Mission
from lessons.missions.moments import Moment
from lessons.missions.patterns import find, holds, without_references
from lessons.missions.stage import Stage, hide
from sandbox.host import servers
from sandbox.host.expectations import Unmet
from sandbox.host.host import Host
from sandbox.host.script import Played
from sandbox.host.steps import ScriptError, Step
from sandbox.host.user import Unattended
from sandbox.wire import jsontext
from sandbox.wire.trace import Event, Message, Trace

#: `idleness` sends the request that the panel opens with, as it is.
Part = Literal["solution", "pitfall", "idleness"]


@dataclass(frozen=True)
class Rehearsal:
    mission: Mission
    part: Part
    case: Case | None

    @property
    def cues(self) -> tuple[Cue, ...]:
        if self.part != "idleness":
            return self.mission.solution if self.part == "solution" else self.mission.pitfall
        # In a diagnosis, the first request may well be the one that shows the fault.
        start = self.mission.start
        return (Cue(step=start),) if start and self.mission.kind == "repair" else ()


@dataclass(frozen=True)
class Run:
    trace: Trace
    grade: Grade
    #: Whether it was solved at any point. A learner who gets there has earned it.
    solved: bool
    played: list[Played]
    moments: list[Moment]


def rehearsals(mission: Mission) -> Iterator[Rehearsal]:
    parts: tuple[Part, ...] = ("solution", "pitfall", "idleness")
    for case in mission.cases or (None,):
        for part in parts:
            if part != "pitfall" or mission.pitfall:
                yield Rehearsal(mission, part, case)


async def run(rehearsal: Rehearsal, base_url: str) -> Run:
    """A diagnosis always ends with the right answer, so that it is the evidence that decides."""
    mission, case, suffix = rehearsal.mission, rehearsal.case, secrets.token_hex(8)

    def connect(step: Step) -> servers.Server:
        user = f"{step.user}.{suffix}"
        fault = hide(case, step.server, user) or step.fault
        return servers.bundled(
            step.server, base_url=base_url, user=user, transport=step.transport, fault=fault
        )

    host = Host(Trace(), Unattended())
    host.capabilities = set(mission.capabilities)
    stage = Stage(mission, host, Attempt(case.name if case else ""), connect)
    grades: list[Grade] = []
    try:
        for step in mission.servers:
            host.add(connect(step), step.era)
        played = await stage.open()
        grades.append(stage.grader.grade())
        host.trace.listeners.append(lambda _: grades.append(stage.grader.grade()))
        for cue in rehearsal.cues:
            played += filter(None, [await stage.play(cue)])
            if cue.last:
                stage.dismiss_model()
        await stage.finish()
        if case:
            stage.diagnose(case)
        moments = list(stage.grader.moments.by_seq().values())
        return Run(host.trace, grades[-1], any(grade.solved for grade in grades), played, moments)
    finally:
        host.trace.listeners.clear()
        await stage.finish()
        await host.aclose()


def _ending(trace: Trace) -> str:
    """The last thing that went wrong, which is often why."""
    for entry in reversed(trace.entries):
        if isinstance(entry, Event) and entry.kind == "failure":
            return f" The last failure was: {entry.text}"
        if isinstance(entry, Message) and (entry.error or entry.result.get("isError")):
            return f" The last refusal was {entry.text[:240]}"
    return ""


def _nearest_miss(check: Check, done: Run) -> str:
    """What keeps the likeliest request or event from fitting the check."""
    gaps = [
        (moment, [path for path in pattern if not holds(moment.facts, path, pattern[path])])
        for pattern in map(without_references, check.patterns)
        for moment in reversed(done.moments)
        if ("event" in pattern) == ("event" in moment.facts)
    ]
    moment, paths = min(gaps, key=lambda gap: len(gap[1]), default=(None, []))
    if not moment or not paths:
        return ""
    found = jsontext.dumps(find(moment.facts, paths[0]))[:200]
    return f" At its nearest, `{paths[0]}` is {found}."


async def faults(rehearsal: Rehearsal, base_url: str) -> list[Unmet]:
    try:
        done = await run(rehearsal, base_url)
    except ScriptError as error:
        return [Unmet(str(error), error.path)]
    found = [unmet for played in done.played for unmet in misses(played)]
    when = f" when `{rehearsal.case.name}` is drawn" if rehearsal.case else ""
    if rehearsal.part == "solution" and (mark := done.grade.obstacle):
        if not mark.check.patterns:
            sentence = f"The solution finds no evidence{when}. Add the request that shows it."
            return [*found, Unmet(sentence, ("solution",))]
        verb = "breaks" if mark.check.never else "does not meet"
        why = _nearest_miss(mark.check, done) + _ending(done.trace)
        sentence = f"The solution {verb} “{mark.check.text}”{when}.{why}"
        found.append(Unmet(sentence, mark.check.path or ("solution",)))
    elif rehearsal.part == "pitfall" and done.solved:
        sentence = f"The pitfall solves the mission{when}. Add a check that it fails."
        found.append(Unmet(sentence, ("pitfall",)))
    elif rehearsal.part == "idleness" and done.solved:
        deed = "Sending `start` as it is" if rehearsal.cues else "Doing nothing"
        sentence = f"{deed} solves the mission{when}. Add a check that asks for more."
        found.append(Unmet(sentence, ("checks",)))
    return found
