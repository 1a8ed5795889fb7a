"""The grid of learners by lessons, and the list of who is held up where."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.template.loader import get_template, render_to_string

from classroom.work import Struggle, Syllabus, Work
from lessons.course.model import fingerprint

#: Of a lesson's missions, the state that comes first here is the one that its cell shows.
_URGENCY = ("stuck", "working", "", "solved")


@dataclass(frozen=True)
class Row:
    id: int
    #: All that is inside the `<tr>`.
    html: str

    @property
    def version(self) -> str:
        return f"{zlib.crc32(self.html.encode()):x}"


# A large class has 20,000 cells, but few that differ.
@lru_cache(maxsize=4096)
def _cell(lesson: str, mission: str | None, check: str) -> str:
    context = {"lesson": lesson, "mission": mission, "check": check}
    return render_to_string("classroom/cell.html", context).strip()


def _cells(work: Work, columns: Sequence[tuple[str, list[str]]]) -> Iterable[str]:
    for lesson_id, mission_ids in columns:
        state, check = None, ""
        for id in mission_ids:
            own = work.mission_state(id)
            if state is None or _URGENCY.index(own) < _URGENCY.index(state):
                state, check = own, work.struggles[id].check if id in work.struggles else ""
        if state == "" and any(id in work.solved for id in mission_ids):
            state = "working"
        yield _cell(work.lesson_state(lesson_id), state, check)


def _columns(syllabus: Syllabus) -> list[tuple[str, list[str]]]:
    return [(each.id, [mission.id for mission in each.body.missions]) for each in syllabus.lessons]


def shape(syllabus: Syllabus) -> str:
    """Changes when a row would no longer fit under the heads that a page has."""
    return fingerprint(repr(_columns(syllabus)))


def rows(syllabus: Syllabus, works: Iterable[Work]) -> list[Row]:
    columns, head = _columns(syllabus), get_template("classroom/row_head.html")
    return [
        Row(work.member.id, head.render({"work": work}) + "".join(_cells(work, columns)))
        for work in works
    ]


@dataclass(frozen=True)
class Hurdle:
    """One check of one mission, and those who are at it."""

    struggles: Sequence[Struggle]

    @property
    def stuck(self) -> int:
        return sum(struggle.stuck for struggle in self.struggles)


def hurdles(works: Iterable[Work]) -> list[Hurdle]:
    """Each learner is counted once, at the mission that they tried last. The worst comes first."""
    found = defaultdict(list)
    for work in works:
        if held := [struggle for struggle in work.struggles.values() if struggle.check]:
            latest = min(held, key=lambda struggle: struggle.waited)
            found[latest.mission.id, latest.check].append(latest)
    listed = (
        Hurdle(sorted(own, key=lambda struggle: (not struggle.stuck, -struggle.waited)))
        for own in found.values()
    )
    return sorted(listed, key=lambda hurdle: (-hurdle.stuck, -len(hurdle.struggles)))


def summary(works: Sequence[Work]) -> dict[str, object]:
    """What the page shows around the grid."""
    listed = hurdles(works)
    return {"hurdles": listed, "size": len(works), "stuck": sum(each.stuck for each in listed)}
