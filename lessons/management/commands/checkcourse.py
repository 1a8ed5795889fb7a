import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize

from lessons.check import check, coverage, missions, runs
from lessons.course import library
from lessons.course.loader import load
from lessons.course.model import Course, Problem


class Command(BaseCommand):
    help = "Check a course, and run its exchanges against the bundled servers."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folder", nargs="?", type=Path, metavar="DIR", help="default: the course that is served"
        )
        parser.add_argument("--strict", action="store_true", help="fail on warnings too")

    def handle(self, *args: Any, folder: Path | None, strict: bool, **options: Any) -> None:
        roots = [folder.expanduser()] if folder else library.roots()
        for root in roots:
            if not root.is_dir():
                raise CommandError(
                    f"{root} is not a folder. Name the folder that holds the course."
                )
        course = load(*roots)
        if not (course.files or course.problems):
            raise CommandError(f"{roots[0]} holds no lessons. `wirelab newlesson` writes one.")
        problems = check(course, self._progress)
        self._progress("")
        found = (str(replace(problem, path=_shortened(problem.path))) for problem in problems)
        sections = (found, coverage.report(course), [_summary(course, problems)])
        self.stdout.write("\n\n".join(map("\n".join, sections)).lstrip())
        if any(strict or problem.level != "warning" for problem in problems):
            sys.exit(1)

    def _progress(self, text: str) -> None:
        if self.stderr.isatty():
            self.stderr.write(f"\r{text:<40}\r", style_func=str, ending="")
            self.stderr.flush()


def _shortened(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _summary(course: Course, problems: list[Problem]) -> str:
    def count(number: int, noun: str) -> str:
        return f"{number} {noun}{pluralize(number)}"

    files = course.files
    questions = [question for file in files for question in file.body.as_written.questions]
    exchanges = len(list(runs.jobs(files)))
    tried = len(list(missions.written(files)))
    also = f", and {count(tried, 'mission')}" if tried else ""
    looked_up = len(course.references)
    pages = f"{count(looked_up, 'reference page')}, " if looked_up else ""
    warnings = sum(problem.level == "warning" for problem in problems)
    return (
        f"Checked {count(len(course.lessons), 'lesson')}, {pages}"
        f"{count(len(questions), 'question')} and {count(exchanges, 'exchange')}{also}: "
        f"{count(len(problems) - warnings, 'error')}, {count(warnings, 'warning')}."
    )
