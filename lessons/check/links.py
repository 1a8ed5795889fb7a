"""Follows links to headings, to the site's other pages and to the specification."""

import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote

from django.urls import is_valid_path

from lessons.course import library, spec
from lessons.course.loader import load
from lessons.course.mistakes import suggest
from lessons.course.model import Course, Lesson, Problem


def check(lesson: Lesson, course: Course) -> Iterator[Problem]:
    for link in lesson.body.as_written.links:
        if message := _fault(link.target, lesson, course):
            yield Problem(lesson.path, link.line, message)
    for question in lesson.body.as_written.questions:
        if (slug := question.taught_in) and slug not in course.by_slug:
            hint = suggest(slug, course.by_slug, "Name it as its address does.")
            yield Problem(lesson.path, question.line, f"There is no lesson `{slug}`. {hint}")


@cache
def _bundled() -> Course:
    return load(library.BUNDLED)


def _fault(target: str, lesson: Lesson, course: Course) -> str | None:
    if target.startswith("spec:"):
        return spec.fault(target.removeprefix("spec:"))
    path, _, anchor = map(unquote, target.partition("#"))
    path = path.partition("?")[0]
    if address := re.fullmatch(r"/(lessons|reference)/(.+?)/?", path):
        slug = address[2]
        # Tracks that are added to the bundled course may link to its lessons.
        found = course.pages.get(slug) or _bundled().pages.get(slug)
        if not found:
            hint = suggest(slug, course.pages, "Link to its file, such as `02-tools.md`.")
            return f"There is no lesson `{slug}`. {hint}"
        if not found.url.startswith(f"/{address[1]}/"):
            return f"That page is at `{found.url}`. Correct the address."
        lesson = found
    elif path:
        known = is_valid_path(path) or is_valid_path(f"{path}/")
        return None if known else f"The site has no page `{path}`. Correct the address."
    anchors = lesson.body.as_written.anchors
    if anchor and anchor != "top" and anchor not in anchors:
        hint = suggest(anchor, sorted(anchors), "Copy the link from the heading on its page.")
        return f"`{lesson.path.name}` has no heading `#{anchor}`. {hint}"
    return None
