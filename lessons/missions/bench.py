"""A bench that belongs to one round of one mission, and grades its own trace."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from typing import Any

from django.db import DatabaseError, transaction
from django.utils import timezone

from learners.identity import Visitor
from lessons.missions.attempt import Attempt
from lessons.missions.grading import Grader
from lessons.missions.model import Case, Mission
from lessons.missions.models import Record
from lessons.missions.performer import Performer
from lessons.missions.stage import Stage, hide
from sandbox.host.exchange import Background, Flow
from sandbox.host.host import Outcome, RawRequest, Refused
from sandbox.host.servers import Server
from sandbox.host.steps import ScriptError, Step
from sandbox.panel.bench import Bench, Operation
from sandbox.panel.connections import Connection
from sandbox.panel.outcomes import Verdict
from sandbox.panel.storage import RETRY_SECONDS, in_database
from sandbox.wire.trace import Entry, Event, Trace

logger = logging.getLogger(__name__)

#: The whole trace is graded again as it grows, so a mission's is kept shorter than the sandbox's.
MAX_ENTRIES = 2000

_WITHHELD = {
    "failure": "The host got no answer that it could use. Why not is for you to find.",
    "note": "The host acts on what it has just seen.",
}


class MissionBench(Bench):
    fixed = True

    def __init__(
        self,
        mission: Mission,
        record: Record,
        visitor: Visitor,
        key: str,
        trace: Trace,
        setup: Any,
        **site: Any,
    ) -> None:
        self.mission, self.round, self.watching = mission, record.round, record.watching
        self.hints, self.owed = record.hints, record.owed if mission.cases else 0
        #: Whether a reset has begun another round.
        self.superseded = False
        self.attempt = Attempt(**setup["attempt"]) if setup else Attempt.draw(mission)
        self.case = mission.case(self.attempt.secret)
        graded = Trace(trace.entries[: self.attempt.won or None])
        self.grade = Grader(mission, graded, self.attempt).grade()
        self.veiled = bool(self.case) and not self.grade.answer and not self.watching
        self._background = Background()
        self._opening: asyncio.Task[None] | None = None
        self._grading: asyncio.Handle | None = None
        #: The seconds that grading last took.
        self._cost = 0.0
        self._kept: tuple[str, bool, int, str] | None = None
        super().__init__(visitor, key, trace, setup, **site)
        if not setup:
            self.declare(list(mission.capabilities))
            for step in mission.servers:
                self._reach(step)
        self.stage = Stage(mission, self.host, self.attempt, self._reach)
        self.performer = Performer(self)
        self._regrade()

    @property
    def setup(self) -> dict[str, Any]:
        return super().setup | {"attempt": asdict(self.attempt)}

    @property
    def won(self) -> bool:
        return self.attempt.won > 0

    async def open(self) -> None:
        """Play the prelude, once for all tabs."""
        self._opening = self._opening or self._background.start(self._open())
        await asyncio.shield(self._opening)

    async def _open(self) -> None:
        try:
            if not self.attempt.opening:
                await self.stage.open()
        except ScriptError as error:
            logger.warning("The mission %s could not start: %s", self.mission.id, error)
            raise Refused("This mission could not be set up; tell the course’s author.") from None
        self._regrade()
        self.save()

    def _reach(self, step: Step) -> Server:
        self.connect(Connection(step.server, step.transport, step.era, step.user, step.fault or ""))
        return self.host.clients[step.server].server

    def connect(self, connection: Connection, token: str = "") -> None:
        fault = hide(self.case, connection.name, f"{connection.user}.{self.suffix}")
        if fault:
            # Some faults exist over one transport only, and a refusal of the other would name them.
            usual = next(step for step in self.mission.servers if step.server == connection.name)
            connection = replace(connection, fault=fault, transport=usual.transport)
        super().connect(connection, token)

    def start(
        self, server: str, label: str, work: Callable[[Flow], Awaitable[Verdict]]
    ) -> Operation:
        if len(self.trace) >= MAX_ENTRIES:
            raise Refused(f"This attempt has reached {MAX_ENTRIES:,} entries; reset it to go on.")
        return super().start(server, label, work)

    def send_raw(self, server: str, raw: RawRequest) -> Operation:
        operation = super().send_raw(server, raw)  # Its task has not begun yet.
        self.stage.note_by_hand(server)
        return operation

    # The veil.

    def _hides(self, server: str) -> bool:
        return self.veiled and self.case is not None and server == self.case.server

    def shown(self, entry: Entry) -> Entry:
        if isinstance(entry, Event) and entry.kind in _WITHHELD and self._hides(entry.server):
            return replace(entry, text=_WITHHELD[entry.kind], data={})
        return entry

    def _send(
        self, server: str, method: str, label: str, send: Callable[[Flow], Awaitable[Outcome]]
    ) -> Operation:
        async def discreetly(flow: Flow) -> Outcome:
            outcome = await send(flow)
            hidden = outcome.failure and self._hides(server)
            return replace(outcome, failure=_WITHHELD["failure"]) if hidden else outcome

        return super()._send(server, method, label, discreetly)

    def diagnose(self, case: Case) -> None:
        self._regrade()
        if not self.veiled:
            return
        if not self.grade.evident:
            raise Refused(
                "Your trace doesn’t show what is hidden yet, so any answer would be a guess. "
                "Try the server further, then answer."
            )
        self.stage.diagnose(case)
        self.veiled = False
        self.draw_afresh()
        self._regrade()

    # Grading, and the learner's record.

    def _grew(self, entry: Entry) -> None:
        super()._grew(entry)
        # A long trace is graded less often, so that other learners are served in between.
        loop = asyncio.get_running_loop()
        self._grading = self._grading or loop.call_later(10 * self._cost, self._regrade)

    def _regrade(self) -> None:
        self._grading = None
        if self.closed or not self.attempt.opening:
            return
        if not self.won:
            self.stage.grader.moments.by_seq()  # Not timed: each entry is read only once.
            began = time.thread_time()
            self.grade = self.stage.grader.grade()
            self._cost = time.thread_time() - began
            if self.grade.solved and not self.watching and not self.owed:
                self.attempt.won = len(self.trace)
                self.save()
        if len(self.trace) > self.attempt.since:
            self._keep()
        self.changed()

    def take_hint(self, number: int) -> None:
        """By number, so that a double click takes one."""
        if number == self.hints + 1 <= len(self.mission.hints_html):
            self.hints = number
            self._keep()
            self.changed()

    def _keep(self) -> None:
        obstacle = None if self.won or self.watching else self.grade.obstacle
        answer = "" if self.watching else self.grade.answer
        standing = (obstacle.check.text if obstacle else "", self.won, self.hints, answer)
        if standing != self._kept:
            self._kept = standing
            self._background.start(self._store())

    async def _store(self) -> None:
        while True:
            try:
                return await in_database(self._write)
            except DatabaseError as error:
                logger.warning("A mission’s record could not be saved (%s).", error)
                if self.closed:
                    return None
                await asyncio.sleep(RETRY_SECONDS)

    @transaction.atomic
    def _write(self) -> None:
        assert self._kept
        unmet, won, hints, answer = self._kept
        record = Record.objects.change(self.visitor, self.mission)
        record.hints = max(record.hints, hints)
        if answer and not record.solved:
            record.diagnoses[str(self.round)] = answer == self.attempt.secret
        if won and not record.solved:
            record.solved, record.solved_key = timezone.now(), self.key
        if record.round == self.round:
            record.unmet, record.trace_key = unmet, self.key
        record.save()

    async def reset(self, *, watching: bool) -> None:
        self._regrade()
        await in_database(
            lambda: Record.objects.restart(
                self.visitor, self.mission, self.round, watching=watching
            )
        )
        self.superseded = True
        self.changed()

    async def aclose(self) -> None:
        self._regrade()
        self.closed = True
        await self.performer.stop()
        await super().aclose()
        await self._background.finish()
