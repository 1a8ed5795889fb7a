"""What `wirelab checkcourse` finds beyond what loading does. It needs no database.

May import `lessons.course`, `sandbox.wire`, `sandbox.host` and `reference_server`.
"""

from collections.abc import Callable

from lessons.check import examples, guessing, links, missions, runs
from lessons.course.model import Course, Problem


def check(course: Course, progress: Callable[[str], None] = lambda _: None) -> list[Problem]:
    """Every problem, in order of file and line."""
    files = course.files
    problems = set()
    for number, lesson in enumerate(files, 1):
        progress(f"Reading file {number} of {len(files)}")
        problems |= {*examples.check(lesson), *links.check(lesson, course), *guessing.check(lesson)}
    problems |= {*course.problems, *guessing.check_course(files), *runs.check(files, progress)}
    return sorted({*problems, *missions.check_tools(files)})
