"""Runs every mission: its solution must pass, and its pitfall and doing nothing must not."""

import asyncio
from collections.abc import Iterator, Sequence

from lessons.course.model import Lesson, Problem
from lessons.course.yamltext import line_of
from lessons.missions import rehearsal
from lessons.missions.model import Mission
from lessons.missions.rehearsal import Rehearsal

Job = tuple[Lesson, Rehearsal]


def written(lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, Mission]]:
    return ((lesson, mission) for lesson in lessons for mission in lesson.body.as_written.missions)


def jobs(lessons: Sequence[Lesson]) -> Iterator[Job]:
    for lesson, mission in written(lessons):
        yield from ((lesson, each) for each in rehearsal.rehearsals(mission))


def check_ids(lessons: Sequence[Lesson]) -> Iterator[Problem]:
    first: dict[str, tuple[Lesson, Mission]] = {}
    for lesson, mission in written(lessons):
        owner, earlier = first.setdefault(mission.id, (lesson, mission))
        if earlier is not mission:
            message = f"A mission in `{owner.path.name}` has the id `{mission.id}`. Change one."
            yield Problem(lesson.path, mission.lines["id",], message)


async def run(lesson: Lesson, job: Rehearsal, base_url: str, seconds: float) -> list[Problem]:
    lines = job.mission.lines
    try:
        async with asyncio.timeout(seconds):
            found = await rehearsal.faults(job, base_url)
    except TimeoutError:
        message = f"This ran for over {seconds} seconds. Shorten it."
        return [Problem(lesson.path, line_of(lines, (job.part,)), message)]
    return [Problem(lesson.path, line_of(lines, each.path), each.sentence) for each in found]
