"""A class's reports as CSV."""

import csv
import html
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from django.utils.html import strip_tags

from classroom import questions
from classroom.work import Syllabus, Work

Line = Sequence[str | int]

# Where the list separator is a semicolon, Excel begins a cell after one even inside our quotes.
_INNER_CELL = re.compile(r'(?<=[;\r\n])(?=[ "]*[=+\-@])')
#: Such as a student number, which would lose its zeros, or what would be taken for a date.
_FIGURES = re.compile(r"\d[\d\W]*")


def _inert(value: str | int) -> str | int:
    """An apostrophe stops a spreadsheet from running text as a formula, or converting it."""
    if isinstance(value, int):
        return value
    start = unicodedata.normalize("NFKC", value).lstrip(" ")
    live = start.startswith(("=", "+", "-", "@", "\t", "\r", "\n")) or _FIGURES.fullmatch(start)
    return _INNER_CELL.sub("'", f"'{value}" if live else value)


def encode(lines: Iterable[Line]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, line) for line in lines)
    # Without the byte order mark, Excel reads accents in the system's old encoding.
    return text.getvalue().encode("utf-8-sig")


def _mission(work: Work, id: str) -> str:
    state = work.mission_state(id)
    return f"stuck on: {work.struggles[id].check}" if state == "stuck" else state


def progress(syllabus: Syllabus) -> Iterator[Line]:
    yield [
        "Name",
        "Lessons learned",
        "Missions solved",
        *(lesson.title for lesson in syllabus.lessons),
        *(f"Mission: {mission.title}" for mission in syllabus.missions.values()),
    ]
    for work in syllabus.work(syllabus.members):
        yield [
            work.member.name,
            len(work.learned),
            len(work.solved),
            *(work.lesson_state(lesson.id) for lesson in syllabus.lessons),
            *(_mission(work, id) for id in syllabus.missions),
        ]


def _text(markup: str) -> str:
    return html.unescape(strip_tags(markup)).strip()


def first_tries(syllabus: Syllabus) -> Iterator[Line]:
    yield [
        *("Lesson", "Question", "Answered", "Right first time (%)"),
        *("Answer", "Right or wrong", "Chosen by", "Chosen by (%)"),
    ]
    for result in questions.results(syllabus):
        asked = result.lesson.title, _text(result.question.prompt_html)
        for choice in result.choices:
            answer = _text(choice.html), "right" if choice.correct else "wrong"
            yield [*asked, result.answered, result.percent, *answer, choice.count, choice.percent]
