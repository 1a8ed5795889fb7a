"""A mission's socket: the panel's, on the learner's own bench for that mission."""

import asyncio
from functools import partial

from learners.identity import Visitor
from lessons.course import library
from lessons.missions.bench import MissionBench
from lessons.missions.models import Record, trace_key
from lessons.missions.screen import MissionScreen
from sandbox.addresses import own_url
from sandbox.host.host import Refused
from sandbox.panel.bench import Bench
from sandbox.panel.benches import benches
from sandbox.panel.consumer import PanelConsumer
from sandbox.panel.controls import Controls
from sandbox.panel.editor import Editor
from sandbox.panel.posted import Posted
from sandbox.panel.storage import in_database
from sandbox.wire.values import string

#: With any of these, the host would write a request for the learner.
_FORM_ACTIONS = ("send", "raw", "form", "respell", "suggest", "survey", "configure", "reshape")


class MissionControls(Controls):
    bench: MissionBench

    def __init__(self, screen: MissionScreen) -> None:
        super().__init__(screen)
        own = (self.hint, self.reset, self.solve, self.proceed, self.diagnose)
        self.actions |= {action.__name__: action for action in own}
        if not self.bench.mission.form:
            self.actions = {k: v for k, v in self.actions.items() if k not in _FORM_ACTIONS}
            self.actions["pick"] = self.turn_to

    async def arrive(self, link: Posted) -> None:
        """The mission says how the panel opens, and its address has no say."""
        mission = self.bench.mission
        step = mission.start or mission.servers[0]
        if mission.opens_raw:
            self.composer.open_editor(step.server, Editor(*self.bench.attempt.opening))
        else:
            name = string(step.params, "name")
            await self.composer.open(step.server, step.method or "tools/list", name)

    async def turn_to(self, posted: Posted) -> None:
        server = self.composer.server_in(posted)
        self.composer.open_editor(server, Editor(*self.bench.attempt.opening))

    async def hint(self, posted: Posted) -> None:
        self.bench.take_hint(posted.number("number"))

    async def reset(self, posted: Posted) -> None:
        await self.bench.reset(watching=False)

    async def solve(self, posted: Posted) -> None:
        await self.bench.reset(watching=True)

    async def proceed(self, posted: Posted) -> None:
        self.bench.performer.proceed(posted.number("turn"))

    async def diagnose(self, posted: Posted) -> None:
        if not (case := self.bench.mission.case(posted.text("case"))):
            raise Refused("Choose a diagnosis first.")
        self.bench.diagnose(case)


class MissionConsumer(PanelConsumer):
    async def open_bench(self, visitor: Visitor) -> Bench:
        missions = await asyncio.to_thread(lambda: library.current().missions)
        if not (found := missions.get(self.scope["url_route"]["kwargs"]["id"])):
            raise Refused("This mission is no longer in the course; reload the page.")
        mission = found[1]
        record = await in_database(lambda: Record.objects.find(visitor, mission))
        key = trace_key(mission, record.round)
        await benches.discard(visitor, trace_key(mission, record.round - 1))
        await in_database(lambda: record.drop_traces(but=key))
        live = benches.find(visitor, key)
        if isinstance(live, MissionBench) and live.mission is not mission:
            await benches.discard(visitor, key)  # Its lesson has been edited.
        build = partial(MissionBench, mission, record)
        bench = await benches.attach(visitor, key, own_url(self.scope), self._wake, build)
        assert isinstance(bench, MissionBench)
        try:
            await bench.open()
        except BaseException:
            benches.detach(bench, self._wake)
            raise
        return bench

    def equip(self, bench: Bench, site: str) -> Controls:
        return MissionControls(MissionScreen(bench, site, self._wake))
