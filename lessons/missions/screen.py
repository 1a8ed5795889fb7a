"""What a mission adds to the panel: its checklist, hints, diagnosis and scene."""

from collections.abc import Hashable, Iterator
from typing import Any

from django.template.loader import render_to_string

from lessons.missions.bench import MissionBench
from lessons.missions.performer import label
from lessons.missions.stage import REMARK
from sandbox.panel.screen import Screen
from sandbox.wire.trace import Event


class MissionScreen(Screen):
    bench: MissionBench

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        #: The talk in the first `_read` entries, which are slow to fetch again for every update.
        self._said: list[tuple[str, str]] = []
        self._read = 0

    def updates(self) -> Iterator[str]:
        # First, so that the panel's own news, such as a consent prompt, has the last word on focus.
        yield "".join(self._mission())
        yield from super().updates()

    def _part(self, name: str, state: Hashable, **context: Any) -> Iterator[str]:
        bench = self.bench
        context |= {"bench": bench, "mission": bench.mission, "grade": bench.grade}
        return self._region(
            f"mission-{name}",
            state,
            lambda: render_to_string(f"lessons/missions/{name}.html", context).strip(),
        )

    def _mission(self) -> Iterator[str]:
        bench, grade, performer = self.bench, self.bench.grade, self.bench.performer
        marks = tuple((mark.state, mark.seen) for mark in grade.marks)
        yield from self._part("round", bench.superseded)
        yield from self._part("score", (marks, bench.won))
        yield from self._part("checks", marks)
        yield from self._part("diagnosis", bench.veiled)
        yield from self._part("hints", bench.hints, hints=bench.mission.hints_html[: bench.hints])
        broken = grade.broken and grade.broken.seq
        given = bench.mission.case(grade.answer)
        yield from self._part("ending", (bench.won, broken, grade.answer), given=given)
        talk = self._talk() if bench.mission.model else []
        turn = bench.attempt.turn
        played = [cue for cue in performer.cues[:turn] if cue.remark and not cue.by_model]
        coming = performer.cues[turn] if turn < len(performer.cues) else None
        yield from self._part(
            "scene",
            (turn, performer.busy, len(talk), bench.won, broken),
            performer=performer,
            turn=turn,
            talk=talk,
            remarks=[cue.remark for cue in played],
            coming=label(coming) if coming and coming.sends else "",
        )

    def _talk(self) -> list[tuple[str, str]]:
        said, unread = self._said, self.bench.trace.entries[self._read :]
        self._read += len(unread)
        for entry in unread:
            if isinstance(entry, Event) and entry.kind == "say":
                said.append(("user", entry.text))
            elif isinstance(entry, Event) and entry.data.get("topic") == REMARK:
                said.append(("model", entry.data["words"]))
        return said
