"""The list of lessons beside a lesson.

Few readers have learned the same lessons of the whole course, but many have of any one track. So
each track is a piece of its own.
"""

from functools import lru_cache

from lessons.course.model import Course, Lesson, Track
from lessons.pieces import Piece, cut

#: A longer course's sidebar lists this many lessons around the open one, so that the time to serve
#: a page does not grow with the course.
MAX_LESSONS = 48


@lru_cache(maxsize=512)
def _around(course: Course, lesson: Lesson) -> list[tuple[Track, tuple[Lesson, ...], set[str]]]:
    """Each track that is listed, with its listed lessons and the ids of all its lessons."""
    centred = course.lessons.index(lesson) - MAX_LESSONS // 2
    start = max(0, min(centred, len(course.lessons) - MAX_LESSONS))
    near = set(course.lessons[start : start + MAX_LESSONS])
    return [
        (track, listed, {each.id for each in track.lessons})
        for track in course.tracks
        if (listed := tuple(each for each in track.lessons if each in near))
    ]


@lru_cache(maxsize=2)
def _ids(course: Course) -> set[str]:
    return {lesson.id for lesson in course.lessons}


@lru_cache(maxsize=512)
def _frame(done: int, total: int) -> list[Piece]:
    context = {"done": done, "total": total, "shortened": total > MAX_LESSONS}
    return cut("lessons/sidebar.html", context)


@lru_cache(maxsize=2000)
def _track(
    track: Track, listed: tuple[Lesson, ...], current: Lesson | None, learned: frozenset[str]
) -> list[Piece]:
    context = {"track": track, "listed": listed, "current": current, "learned": learned}
    return cut("lessons/sidebar_track.html", context)


@lru_cache(maxsize=64)
def _references(course: Course, page: Lesson) -> list[Piece]:
    return cut("lessons/reference/sidebar.html", {"pages": course.references, "current": page})


def build(course: Course, lesson: Lesson, learned: frozenset[str]) -> list[Piece]:
    if lesson.reference:
        return _references(course, lesson)
    top, bottom = _frame(len(learned & _ids(course)), len(course.lessons))
    pieces = [top]
    for track, listed, ids in _around(course, lesson):
        pieces += _track(track, listed, lesson if lesson in listed else None, learned & ids)
    return [*pieces, bottom]
