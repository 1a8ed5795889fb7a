"""The panel at the foot of a lesson: one question of its quiz, or where the learner stands.

Readers who have got equally far are sent the same pieces, with the options in each one's order.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from django.http import HttpRequest

from lessons.course.model import Course, Lesson, Question
from lessons.models import Standing
from lessons.pieces import Piece, cut
from lessons.quiz import card
from lessons.quiz.paper import Paper, Unanswered, seal
from lessons.quiz.sitting import Sitting
from lessons.views.live import PATIENCE, Live
from lessons.views.redirects import with_query

#: Why what was sent was not graded. Addresses carry the name, so that they can't carry other words.
NOTICES = {
    "blank": "Give an answer first, then check it.",
    "edited": "This question was edited while you had it open, so your answer wasn’t counted; "
    "here is the new version.",
    "removed": "That question was removed while you had it open, so your answer wasn’t counted.",
    "restarted": "The quiz was started again in another tab, so your answer wasn’t counted.",
    "hurried": "That is too many answers in a minute; wait a moment, then try again.",
}


@dataclass(frozen=True)
class Focus:
    """What the panel is asked to show. Without a question, it shows the next to be solved."""

    question: str = ""
    notice: str = ""
    #: The tokens of an ordering question's steps, as the learner has moved them so far.
    order: Sequence[str] = ()

    @classmethod
    def of(cls, request: HttpRequest) -> "Focus":
        query = request.GET
        return cls(query.get("question", ""), query.get("notice", ""), query.getlist("order"))


@dataclass(frozen=True)
class Panel:
    """All that `quiz.html` shows. Nothing in it names a reader."""

    lesson: Lesson
    following: Lesson | None
    learned: bool
    round: int
    notice: str
    #: Each question's id, and whether it is solved.
    steps: tuple[tuple[str, bool], ...]
    #: Of the question shown, from 1. With none left to solve, it is 0.
    number: int = 0
    shown: card.Card | None = None
    next_id: str = ""
    right_first_time: int = 0


@lru_cache(maxsize=2000)
def _pieces(panel: Panel) -> list[Piece]:
    context: dict[str, object] = {"panel": panel, "lesson": panel.lesson, "card": panel.shown}
    if panel.number:
        question = panel.lesson.questions[panel.number - 1]
        paper, written = Paper(question, ""), [option.id for option in question.options]
        # While this stays the same, a live update leaves the learner's half-made answer alone.
        edition = seal(paper.version, written, question.pinned, panel.shown, panel.steps)
        context |= {"question": question, "paper": paper, "edition": edition}
    return cut("lessons/quiz.html", context)


def prediction(sitting: Sitting, question: Question) -> Live | None:
    """A predict question's exchange, once the learner has committed to an answer."""
    if not question.exchange:
        return None
    version = sitting.paper(question).version
    if not any(each.correct or each.version == version for each in sitting.tries(question)):
        return None
    live = Live.within(sitting.lesson, question.exchange)
    return replace(live, url=with_query(live.url, question=question.id))


def _result(request: HttpRequest, live: Live | None, ran: Live | None) -> Piece:
    if not live:
        return Piece.of("")
    live = ran if ran and ran.url == live.url else live.awaited(request, PATIENCE)
    return Piece.of(live.html(request))


def _card(sitting: Sitting, question: Question, order: Sequence[str]) -> card.Card:
    paper, tries = sitting.paper(question), sitting.tries(question)
    if order and question.kind == "order" and not sitting.solved(question):
        with suppress(Unanswered):
            return card.unanswered(paper, paper.read(order))
    return card.answered(paper, tries[-1], len(tries)) if tries else card.unanswered(paper)


def build(
    request: HttpRequest,
    course: Course,
    standing: Standing,
    lesson: Lesson,
    focus: Focus,
    token: Piece,
    ran: Live | None = None,
) -> list[Piece]:
    """`ran` is a prediction's exchange, to show in place of its kept recording."""
    sitting = Sitting.of(standing, lesson)
    panel = Panel(
        lesson,
        course.neighbours(lesson)[1],
        lesson.id in standing.learned,
        sitting.round,
        NOTICES.get(focus.notice, ""),
        tuple((each.id, sitting.solved(each)) for each in lesson.questions),
    )
    question = sitting.question(focus.question) or sitting.next_question()
    if not question:
        opening, rest = _pieces(replace(panel, right_first_time=sitting.right_first_time))
        return [opening, token, rest]

    own, after = _card(sitting, question, focus.order), sitting.next_question(after=question)
    rows = sorted(own.rows, key=lambda row: row.token)
    opening, head, *options, verdict, actions = _pieces(
        replace(
            panel,
            number=lesson.questions.index(question) + 1,
            shown=replace(own, rows=tuple(rows)),
            next_id=after.id if after else "",
        )
    )
    options = [options[rows.index(row)] for row in own.rows]
    result = _result(request, prediction(sitting, question), ran)
    return [opening, token, head, *options, verdict, result, actions]
