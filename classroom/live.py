"""Keeping one open grid up to date, by sending only the rows that differ from those it has."""

from collections.abc import Collection, Iterator, Mapping

from django.template.loader import render_to_string

from classroom import grid
from classroom.models import Class
from classroom.work import Syllabus, Work
from learners.identity import Visitor
from lessons.course import library


class Outdated(Exception):
    """The page can't be brought up to date. The message is a whole sentence for its reader."""


class LiveGrid:
    def __init__(self, visitor: Visitor, key: str, shape: str, versions: Mapping[str, str]) -> None:
        self.visitor, self.key, self.shape = visitor, key, shape
        #: Of each row in the page, by its member's id.
        self.versions = dict(versions)
        self._works: dict[int, Work] = {}
        self._summary = ""

    def updates(self, learner_ids: Collection[str] | None) -> list[str]:
        """HTML for htmx to swap in, after these learners have worked. None stands for everyone."""
        group = Class.objects.taught_by(self.visitor).filter(key=self.key).first()
        if not group:
            raise Outdated("You no longer teach this class.")
        syllabus = Syllabus(group, library.current())
        if grid.shape(syllabus) != self.shape:
            raise Outdated("This class’s lessons have changed; reload the page.")
        if learner_ids is None:
            works = syllabus.work(syllabus.members)
            self._works.clear()
        else:
            works = syllabus.work(syllabus.members.filter(learner_id__in=learner_ids))
            if not works:
                return []
        self._works |= {work.member.id: work for work in works}
        return list(self._differences(grid.rows(syllabus, works)))

    def _differences(self, rows: list[grid.Row]) -> Iterator[str]:
        gone = self.versions.keys() - set(map(str, self._works))
        for id in gone:
            del self.versions[id]
        stale = [row for row in rows if self.versions.get(row.id) != row.version]
        changed = [row for row in stale if row.id in self.versions]
        joined = [row for row in stale if row.id not in self.versions]
        self.versions |= {row.id: row.version for row in stale}
        # Apart, because a browser parses rows, a table's body and other elements each its own way.
        if gone or changed:
            yield render_to_string("classroom/live.html#changed", {"rows": changed, "gone": gone})
        if joined:
            yield render_to_string("classroom/live.html#joined", {"rows": joined})
        context = grid.summary(list(self._works.values()))
        summary = render_to_string("classroom/live.html#summary", context)
        if summary != self._summary:
            self._summary = summary
            yield summary
