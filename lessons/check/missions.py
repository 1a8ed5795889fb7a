"""Runs every mission: its solution must pass, and its pitfall and doing nothing must not."""

import asyncio
from collections.abc import Iterator, Sequence

from lessons.course.mistakes import suggest
from lessons.course.model import Lesson, Problem
from lessons.course.yamltext import line_of
from lessons.missions import rehearsal
from lessons.missions.model import Mission
from lessons.missions.patterns import references
from lessons.missions.rehearsal import Rehearsal
from sandbox.wire.values import string

Job = tuple[Lesson, Rehearsal]


def written(lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, Mission]]:
    return ((lesson, mission) for lesson in lessons for mission in lesson.body.as_written.missions)


def jobs(lessons: Sequence[Lesson]) -> Iterator[Job]:
    for lesson, mission in written(lessons):
        yield from ((lesson, each) for each in rehearsal.rehearsals(mission))


def check_tools(lessons: Sequence[Lesson]) -> Iterator[Problem]:
    """A `never` whose tool is misspelt can't be broken, so no run would show the slip."""
    for lesson, mission in written(lessons):
        cues = (*mission.prelude, *mission.model, *mission.solution, *mission.pitfall)
        called = sorted({string(cue.step.params, "name") for cue in cues})
        for check in (check for check in mission.checks if check.never):
            for tool in (pattern.get("tool") for pattern in check.patterns):
                if isinstance(tool, str) and tool not in called and not references(tool):
                    hint = suggest(tool, called, "Have the pitfall call it.")
                    message = f"No step calls `{tool}`, so this check is never tried. {hint}"
                    line = line_of(mission.lines, check.path)
                    yield Problem(lesson.path, line, message, "warning")


async def run(lesson: Lesson, job: Rehearsal, base_url: str, seconds: float) -> list[Problem]:
    lines = job.mission.lines
    try:
        async with asyncio.timeout(seconds):
            found = await rehearsal.faults(job, base_url)
    except TimeoutError:
        message = f"This ran for over {seconds} seconds. Shorten it."
        return [Problem(lesson.path, line_of(lines, (job.part,)), message)]
    return [Problem(lesson.path, line_of(lines, each.path), each.sentence) for each in found]
