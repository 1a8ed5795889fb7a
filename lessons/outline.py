"""The course as a list with ticks: the home page's map, and the record of study."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.template.loader import render_to_string

from lessons.course.model import Course, Lesson, Track
from lessons.models import Standing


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


@lru_cache(maxsize=64)
def course_map(course: Course, learned: frozenset[str], upcoming: Lesson | None) -> str:
    context = {
        "sections": sections(course, learned, course.lessons),
        "learned": learned,
        "upcoming": upcoming,
    }
    return render_to_string("lessons/map.html", context)
