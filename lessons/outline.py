"""The course as a list with ticks: the home page's map, and a lesson's sidebar."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.template.loader import render_to_string

from lessons.course.model import Course, Lesson, Track
from lessons.models import Standing

#: A longer course's sidebar lists this many lessons around the open one, so that the time to serve
#: a page does not grow with the course.
SIDEBAR_LESSONS = 48


@dataclass(frozen=True)
class Section:
    number: int
    track: Track
    lessons: Sequence[Lesson]
    #: How many of the whole track's lessons are learned.
    learned: int

    @property
    def minutes(self) -> int:
        return sum(lesson.minutes for lesson in self.track.lessons)


def sections(course: Course, learned: Collection[str], listed: Sequence[Lesson]) -> list[Section]:
    """The tracks that hold any of the `listed` lessons."""
    wanted = set(listed)
    found = (
        Section(
            number,
            track,
            [lesson for lesson in track.lessons if lesson in wanted],
            sum(lesson.id in learned for lesson in track.lessons),
        )
        for number, track in enumerate(course.tracks, 1)
    )
    return [section for section in found if section.lessons]


def next_lesson(course: Course, standing: Standing) -> Lesson | None:
    """The first that is not learned, counting from where the learner last worked."""
    positions = {lesson.id: position for position, lesson in enumerate(course.lessons)}
    start = next((positions[id] for id in standing.rounds if id in positions), 0)
    in_turn = course.lessons[start:] + course.lessons[:start]
    return next((lesson for lesson in in_turn if lesson.id not in standing.learned), None)


@lru_cache(maxsize=512)
def sidebar(course: Course, lesson: Lesson, learned: frozenset[str]) -> str:
    if lesson.reference:
        pages = {"pages": course.references, "current": lesson}
        return render_to_string("lessons/reference/sidebar.html", pages)
    centred = course.lessons.index(lesson) - SIDEBAR_LESSONS // 2
    start = max(0, min(centred, len(course.lessons) - SIDEBAR_LESSONS))
    listed = course.lessons[start : start + SIDEBAR_LESSONS]
    context = {
        "sections": sections(course, learned, listed),
        "current": lesson,
        "learned": learned,
        "done": sum(each.id in learned for each in course.lessons),
        "total": len(course.lessons),
        "shortened": len(listed) < len(course.lessons),
    }
    return render_to_string("lessons/sidebar.html", context)


@lru_cache(maxsize=64)
def course_map(course: Course, learned: frozenset[str], upcoming: Lesson | None) -> str:
    context = {
        "sections": sections(course, learned, course.lessons),
        "learned": learned,
        "upcoming": upcoming,
    }
    return render_to_string("lessons/map.html", context)
