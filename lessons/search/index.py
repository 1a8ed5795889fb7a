"""Sections in an FTS5 table in memory, which each search first brings up to date."""

import math
import sqlite3
import threading
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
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
_SCORES = "SELECT rowid, -bm25(sections, 12, 1, 0.3) FROM sections WHERE sections MATCH ?"


@dataclass(frozen=True)
class Hit:
    page: Lesson
    url: str
    heading: Marked
    excerpt: Marked


@dataclass(frozen=True)
class _Row:
    slug: str
    in_lesson: bool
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

    def _ranked(self, query: Query) -> list[_Row]:
        matches = self._database.execute(_SCORES, [query.expression])
        found = [(self._rows[id], score) for id, score in matches]
        for literal in query.literals:
            found = [(row, score) for row, score in found if literal in row.folded]
        # A lesson that keeps returning to the words is about them; a reference page lists all.
        mentions = Counter(row.slug for row, _ in found if row.in_lesson)
        found.sort(key=lambda each: -each[1] * (1 + math.log(mentions[each[0].slug] or 1) / 5))
        return [row for row, _ in found]

    def _hits(self, query: Query) -> list[Hit]:
        hits: list[Hit] = []
        taken: Counter[str] = Counter()
        for row in self._ranked(query):
            taken[row.slug] += 1
            if taken[row.slug] <= MAX_HITS_A_PAGE:
                page, section = self._course.pages[row.slug], row.section
                url = page.url + (f"#{quote(section.anchor)}" if section.anchor else "")
                heading, excerpt = query.marked(section.heading), query.excerpt(section.text)
                hits.append(Hit(page, url, heading, excerpt))
            if len(hits) == MAX_HITS:
                break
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
        self._rows[added.lastrowid] = _Row(page.slug, not page.reference, section, " ".join(folded))


#: The site's one index.
shared = cache(Index)
