"""How the readers of a lesson say what is wrong with it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from lessons.course.model import Level, Problem


class Mistake(Exception):
    """Something that keeps a part of a lesson from being shown."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line
        self.message = message


@dataclass
class Report:
    """Gathers one file's problems, so that a single run can tell of them all."""

    path: Path
    problems: list[Problem] = field(default_factory=list)

    def add(self, line: int, message: str, level: Level = "error") -> None:
        self.problems.append(Problem(self.path, line, " ".join(message.split()), level))

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            self.add(mistake.line, mistake.message, "broken")

    @property
    def broken(self) -> bool:
        return any(problem.level == "broken" for problem in self.problems)


def suggest(wrong: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A sentence that offers the nearest choice, or else `otherwise`, or else all of them."""
    choices = list(choices)
    if close := get_close_matches(wrong, choices, n=1):
        return f"Did you mean `{close[0]}`?"
    return otherwise or f"Use one of: {', '.join(choices)}."
