"""What a finished sitting shows: a breakdown by domain, and each question explained."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lessons import teaching
from lessons.course.competencies import DOMAINS
from lessons.course.model import Course
from lessons.exam.models import Item
from lessons.quiz import card
from lessons.quiz.lookup import Key
from lessons.quiz.paper import Paper
from lessons.readiness import Tally

_TITLES = {domain.id: domain.title for domain in DOMAINS} | {"": "Other questions"}


@dataclass(frozen=True)
class Marked:
    item: Item
    #: Why it is not shown as it was answered, if it is not.
    note: str = ""
    paper: Paper | None = None
    shown: card.Card | None = None
    place: teaching.Place | None = None

    @property
    def domain(self) -> str:
        return _TITLES.get(self.item.domain, "")


def breakdown(items: Sequence[Item]) -> list[tuple[str, Tally]]:
    counted = [item for item in items if item.correct is not None]
    tallies = (
        (title, Tally.of([bool(item.correct) for item in counted if item.domain == id]))
        for id, title in _TITLES.items()
    )
    return [(title, tally) for title, tally in tallies if tally.answered]


def marked(course: Course, item: Item, withheld: Collection[Key]) -> Marked:
    paper = item.paper(course)
    if not paper:
        return Marked(item, "This question has been removed from the course.")
    if item.key in withheld:
        return Marked(item, "This question is in the exam that you are sitting, so it is hidden.")
    edited = item.version != paper.version
    return Marked(
        item,
        "This question has been edited since; here is the new version." if edited else "",
        paper,
        card.explained(paper, item.answer_to(paper), bool(item.correct) and not edited),
        teaching.place_of(course, paper.question),
    )
