"""Which of the specification's pages, and which competencies, a course teaches."""

import textwrap
from collections.abc import Collection, Iterator

from lessons.course import spec
from lessons.course.competencies import COMPETENCIES
from lessons.course.model import Course


def report(course: Course) -> Iterator[str]:
    linked = {
        spec.short(spec.page_of(link.target.removeprefix("spec:")))
        for lesson in course.lessons
        for link in lesson.body.as_written.links
        if link.target.startswith("spec:")
    }
    taught = {competency for lesson in course.lessons for competency in lesson.competencies}
    yield from _section("Specification pages", [spec.short(page) for page in spec.pages()], linked)
    yield from _section("Competencies", COMPETENCIES, taught)


def _section(title: str, everything: Collection[str], found: set[str]) -> Iterator[str]:
    covered = [name for name in everything if name in found]
    missing = [name for name in everything if name not in found]
    yield f"{title} covered: {len(covered)} of {len(everything)}"
    for label, names in (("Covered", covered), ("Not covered", missing)):
        if names:
            text = f"  {label}: {', '.join(names)}"
            yield textwrap.fill(text, 100, subsequent_indent="    ", break_on_hyphens=False)
