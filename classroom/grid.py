"""The grid of learners by lessons, and the list of who is held up where."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.template.loader import render_to_string

from classroom.work import Struggle, Syllabus, Work
from lessons.course.model import fingerprint

#: Of a lesson's missions, the state that comes first here is the one that its cell shows.
_URGENCY = ("stuck", "working", "", "solved")

#: The id of each lesson, with those of its missions.
Columns = Sequence[tuple[str, Sequence[str]]]


@dataclass(frozen=True)
class Row:
    #: Its member's.
    id: str
    #: All that is inside the `<tr>`.
    html: str

    @property
    def version(self) -> str:
        return f"{zlib.crc32(self.html.encode()):x}"


@lru_cache(maxsize=4096)
def _head(id: str, name: str, learned: int) -> str:
    return render_to_string("classroom/row_head.html", {"id": id, "name": name, "learned": learned})


# A large class has 20,000 cells, but few that differ.
@lru_cache(maxsize=4096)
def _cell(lesson: str, mission: str | None, check: str) -> str:
    context = {"lesson": lesson, "mission": mission, "check": check}
    return render_to_string("classroom/cell.html", context).strip()


def _cells(work: Work, columns: Columns) -> Iterable[str]:
    for lesson_id, mission_ids in columns:
        state, check = None, ""
        for id in mission_ids:
            own = work.mission_state(id)
            if state is None or _URGENCY.index(own) < _URGENCY.index(state):
                state, check = own, work.struggles[id].check if id in work.struggles else ""
        if state == "" and any(id in work.solved for id in mission_ids):
            state = "working"
        yield _cell(work.lesson_state(lesson_id), state, check)


def _columns(syllabus: Syllabus) -> Columns:
    return [(each.id, [mission.id for mission in each.body.missions]) for each in syllabus.lessons]


def shape(syllabus: Syllabus) -> str:
    """Changes when a row would no longer fit under the heads that a page has."""
    return fingerprint(repr(_columns(syllabus)))


def _row(work: Work, columns: Columns) -> Row:
    id = str(work.member.id)
    head = _head(id, work.member.name, len(work.learned))
    return Row(id, head + "".join(_cells(work, columns)))


def rows(syllabus: Syllabus, works: Iterable[Work]) -> list[Row]:
    columns = _columns(syllabus)
    return [_row(work, columns) for work in works]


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
