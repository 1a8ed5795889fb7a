"""Sections in an FTS5 table in memory, which is filled by the first search and follows edits."""

import sqlite3
import threading
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from urllib.parse import quote

from lessons.course.model import Course, Lesson
from lessons.search.query import Marked, Query, fold, stems
from lessons.search.sections import Section, markup, sections

MAX_HITS = 20
#: So that one long page cannot crowd out the rest.
MAX_HITS_A_PAGE = 3

_TABLE = """CREATE VIRTUAL TABLE sections USING fts5(
    heading, text, definition, tokenize='ascii', prefix='2 3'
)"""
# A glossary's entries are so short that a passing mention in one would outrank whole lessons.
_RANKED = "SELECT rowid FROM sections WHERE sections MATCH ? ORDER BY bm25(sections, 12, 1, 0.3)"


@dataclass(frozen=True)
class Hit:
    page: Lesson
    url: str
    heading: Marked
    excerpt: Marked


@dataclass(frozen=True)
class _Row:
    slug: str
    section: Section
    folded: str


class Index:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(_TABLE)
        self._course = Course()
        self._markup: dict[str, tuple[str, ...]] = {}
        self._rows: dict[int | None, _Row] = {}

    def search(self, course: Course, query: Query) -> list[Hit]:
        """The best first. A query of no words finds nothing, but readies the index."""
        with self._lock:
            if course is not self._course:
                self._follow(course)
            if not query.words:
                return []
            hits = self._hits(query)
            return hits if hits or not query.literals else self._hits(replace(query, exact=False))

    def _hits(self, query: Query) -> list[Hit]:
        hits: list[Hit] = []
        taken: Counter[str] = Counter()
        with closing(self._database.execute(_RANKED, [query.expression])) as ranked:
            for row in (self._rows[id] for (id,) in ranked):
                if len(hits) == MAX_HITS:
                    break
                as_typed = all(literal in row.folded for literal in query.literals)
                if as_typed and taken[row.slug] < MAX_HITS_A_PAGE:
                    taken[row.slug] += 1
                    page, section = self._course.pages[row.slug], row.section
                    url = page.url + (f"#{quote(section.anchor)}" if section.anchor else "")
                    hits.append(
                        Hit(page, url, query.marked(section.heading), query.excerpt(section.text))
                    )
        return hits

    def _follow(self, course: Course) -> None:
        """Indexes again only the pages that have changed."""
        wanted = {slug: markup(page) for slug, page in course.pages.items()}
        changed = {slug for slug in wanted if wanted[slug] != self._markup.get(slug)}
        with self._database:
            for id, row in list(self._rows.items()):
                if row.slug in changed or row.slug not in wanted:
                    self._database.execute("DELETE FROM sections WHERE rowid = ?", [id])
                    del self._rows[id]
            for slug in (slug for slug in wanted if slug in changed):
                for section in sections(*wanted[slug]):
                    self._add(course.pages[slug], section)
        self._course, self._markup = course, wanted

    def _add(self, page: Lesson, section: Section) -> None:
        folded = fold(section.heading), fold(section.text)
        heading, text = (" ".join(stems(each)) for each in folded)
        columns = (heading, "", text) if page.reference == "glossary" else (heading, text, "")
        added = self._database.execute("INSERT INTO sections VALUES (?, ?, ?)", columns)
        self._rows[added.lastrowid] = _Row(page.slug, section, " ".join(folded))
