"""Plays a mission's own steps on a host: its prelude, its scripted model and its solution."""

import asyncio
from collections.abc import Callable
from dataclasses import astuple, replace
from typing import Any

from lessons.missions.attempt import Attempt
from lessons.missions.grading import DIAGNOSIS, MODEL_DONE, Grader
from lessons.missions.model import Case, Cue, Mission
from lessons.missions.moments import BY_HAND
from reference_server import catalog
from sandbox.host.host import Host, RawRequest, Request
from sandbox.host.script import Played, Player
from sandbox.host.servers import Server
from sandbox.host.steps import Step
from sandbox.panel.editor import Editor
from sandbox.wire.trace import Event

#: The topic of a note that holds the scripted model's words.
REMARK = "model"
#: How long a solution waits for the server that never answers.
HANG_SECONDS = 2


def hide(case: Case | None, server: str, token: str) -> str:
    """Set a server up for the token, with no sign in the traffic. Gives the fault that it needs."""
    if case is None or case.server != server:
        return ""
    if server == "mystery":
        catalog.choose_era(token, case.name)
        return ""
    return case.name


class Stage:
    def __init__(
        self, mission: Mission, host: Host, attempt: Attempt, connect: Callable[[Step], Server]
    ) -> None:
        self.mission, self.attempt = mission, attempt
        self.grader = Grader(mission, host.trace, attempt)
        self._host = host
        self._player = Player(host, connect)
        for name, seq in attempt.named.items():
            self._player.remember(name, self.grader.moments.by_seq()[seq].facts)

    def _note(self, text: str, topic: str, server: str = "", **data: Any) -> None:
        note = Event(kind="note", server=server, text=text, data={"topic": topic, **data})
        self._host.trace.add(note)

    def note_by_hand(self, server: str) -> None:
        """Call it just before the raw editor's request is sent."""
        if self.mission.asks_about("by_hand"):
            self._note("Sent from the Raw editor", BY_HAND, server)

    def diagnose(self, case: Case) -> None:
        data = {"key": DIAGNOSIS, "response": case.name}
        self._host.trace.add(Event(kind="answer", text=f"Diagnosis: {case.title}", data=data))

    async def open(self) -> list[Played]:
        """Play the prelude, and write the request that the editor opens with."""
        played = [await self.play(cue) for cue in self.mission.prelude]
        raw = RawRequest(b"")
        if self.mission.opens_raw:
            first = replace(self.mission.servers[0], method="tools/list")
            raw = self._player.draft(self.mission.start or first)
        self.attempt.opening = list(astuple(Editor.holding(raw)))
        self.attempt.since = len(self._host.trace)
        return [each for each in played if each]

    def is_due(self, cue: Cue) -> bool:
        if not cue.by_model:
            return True
        if cue.if_denied and cue.if_denied not in self.attempt.denied:
            return False
        return {*cue.needs, cue.if_allowed} <= {*self.attempt.named, ""}

    def dismiss_model(self) -> None:
        self._note("The scripted model has finished.", MODEL_DONE)

    async def play(self, cue: Cue) -> Played | None:
        if not self.is_due(cue):
            return None
        step, host = cue.step, self._host
        if step.say:
            host.trace.add(Event(kind="say", text=step.say))
        # A model knows a tool only from its definition, and the consent prompt shows that too.
        proposes = cue.by_model and step.method == "tools/call"
        if proposes and "tools/list" not in host.knowledge[step.server].listed:
            await host.request(Request(step.server, "tools/list"))
        if cue.by_model and cue.remark:
            self._note(f"Scripted model: {cue.remark}", REMARK, words=cue.remark)
        if not cue.sends:
            return None
        if step.by_hand and not cue.by_model:
            self.note_by_hand(step.server)
        hangs = self.attempt.secret == "hangs" and step.method == "tools/call"
        try:
            async with asyncio.timeout(HANG_SECONDS if hangs else None):
                played = await self._player.play(replace(step, say=""))
        except TimeoutError:
            return None
        if step.name and played.outcome.denied:
            self.attempt.denied.append(step.name)
        elif step.name and played.outcome.request:
            self.attempt.named[step.name] = played.outcome.request.seq
        return played

    async def finish(self) -> None:
        await self._player.finish()
