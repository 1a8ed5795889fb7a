"""Plays the scripted model, or the solution, on a learner's bench."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lessons.missions.model import Cue
from sandbox.host.exchange import Background, Clock, Exchange, Flow
from sandbox.host.host import Refused
from sandbox.panel import outcomes
from sandbox.wire.trace import Entry, Event
from sandbox.wire.values import string

if TYPE_CHECKING:
    from lessons.missions.bench import MissionBench


def label(cue: Cue) -> str:
    return f"{cue.step.method or 'a raw message'} {string(cue.step.params, 'name')}".strip()


class Performer:
    def __init__(self, bench: "MissionBench") -> None:
        self._bench, self._attempt = bench, bench.attempt
        self._background = Background()
        self.busy = False
        self.cues = bench.mission.solution
        if not bench.watching:
            self.cues = tuple(
                replace(cue, step=replace(cue.step, consent="ask", answers=[], oauth="ask"))
                for cue in bench.mission.model
            )

    @property
    def turns(self) -> int:
        """The solution of a diagnosis ends with the answer."""
        return len(self.cues) + bool(self._bench.watching and self._bench.case)

    @property
    def finished(self) -> bool:
        return self._attempt.turn >= self.turns

    def proceed(self, turn: int) -> None:
        """The model goes on to its end, and the solution by a step. A second click does nothing."""
        if not self.busy and not self.finished and turn == self._attempt.turn:
            self.busy = True
            self._background.start(self._proceed())
            self._bench.changed()

    async def _proceed(self) -> None:
        bench = self._bench
        try:
            with suppress(Refused):  # The trace is full, as the learner's next request will say.
                while not self.finished:
                    seen = await self._take_turn()
                    self._attempt.turn += 1
                    bench.save()
                    if seen and bench.watching:
                        break
            if self.finished:
                await bench.stage.finish()
        finally:
            self.busy = False
            bench.changed()

    async def _take_turn(self) -> bool:
        """Whether there was anything to see."""
        bench, turn = self._bench, self._attempt.turn
        if turn == len(self.cues):
            assert bench.case
            bench.stage.diagnose(bench.case)
            return True
        cue = self.cues[turn]
        due = bench.stage.is_due(cue)
        if due and cue.sends:
            operation = bench.start(cue.step.server, label(cue), lambda flow: self._send(cue, flow))
            await asyncio.wait([operation.task])
        else:
            await bench.stage.play(cue)
        if cue.last:
            bench.stage.dismiss_model()
        return due

    async def _send(self, cue: Cue, flow: Flow) -> outcomes.Verdict:
        """The player has a flow of its own. The panel follows this one, so it is kept in step."""

        def follow(entry: Entry) -> None:
            if isinstance(entry, Event) and entry.kind == "proposal":
                flow.seq = flow.seq or entry.flow

        flow.trace.listeners.append(follow)
        try:
            played = await self._bench.stage.play(cue)
        finally:
            flow.trace.listeners.remove(follow)
        if played is None:
            return outcomes.CANCELLED
        if played.outcome.request:
            flow.last = Exchange(played.outcome.request, Clock())
            flow.last.end(played.outcome.response)
        return outcomes.verdict_on(cue.step.method, played.outcome)

    async def stop(self) -> None:
        await self._background.cancel()
