"""What the page shows of a question. Whatever has not been earned is left out here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lessons.course.model import Option
from lessons.models import Try
from lessons.quiz.paper import Paper

#: Typed answers and orders can't be found by elimination, so their key follows this many misses.
MISSES_BEFORE_KEY = 3

Verdict = Literal["", "right", "wrong"]


@dataclass(frozen=True)
class Row:
    token: str
    html: str
    chosen: bool
    verdict: Verdict = ""
    explanation_html: str = ""


@dataclass(frozen=True)
class Card:
    rows: Sequence[Row]
    typed: str = ""
    verdict: Verdict = ""
    #: After a miss, a sentence on how near it was.
    nudge: str = ""
    explanation_html: str = ""
    #: The accepted answer, or the steps in order as HTML, once it is due.
    key: tuple[str, ...] = ()
    #: It takes no further answer.
    closed: bool = False


def _nudge(paper: Paper, chosen: Sequence[str]) -> str:
    question = paper.question
    if question.kind == "order":
        placed = sum(option.id == id for option, id in zip(question.options, chosen, strict=True))
        verb = "is" if placed == 1 else "are"
        return f"{placed or 'None'} of the {len(chosen)} {verb} in the right place."
    right = {option.id for option in question.options if option.correct}
    if question.kind == "multiple" and right > set(chosen):
        return "What you chose is right, but there is more."
    return "Try again."


def _row(paper: Paper, option: Option, chosen: Sequence[str], solved: bool) -> Row:
    picked = option.id in chosen
    if paper.question.kind == "order" or not (picked or solved):
        return Row(paper.token(option), option.html, picked)
    verdict: Verdict = "right" if option.correct else "wrong"
    return Row(paper.token(option), option.html, picked, verdict, option.explanation_html)


def _rows(paper: Paper, chosen: Sequence[str], solved: bool = False) -> list[Row]:
    options = paper.options
    if paper.question.kind == "order" and chosen:
        options = tuple(sorted(options, key=lambda option: chosen.index(option.id)))
    return [_row(paper, option, chosen, solved) for option in options]


def _typed(paper: Paper, chosen: Sequence[str]) -> str:
    return "".join(chosen) if paper.question.kind == "short" else ""


def _key(paper: Paper) -> tuple[str, ...]:
    """For the kinds whose rows can't show it."""
    question = paper.question
    if question.kind == "order":
        return tuple(option.html for option in question.options)
    return question.answers[:1]


def unanswered(paper: Paper, chosen: Sequence[str] = ()) -> Card:
    """`chosen` is how far the learner has got, with nothing said about it."""
    rows = [Row(row.token, row.html, row.chosen) for row in _rows(paper, chosen)]
    return Card(rows, _typed(paper, chosen))


def explained(paper: Paper, chosen: Sequence[str], correct: bool) -> Card:
    """Everything, for a question that allows no further try."""
    return Card(
        _rows(paper, chosen, solved=True),
        _typed(paper, chosen),
        "right" if correct else "wrong",
        explanation_html=paper.question.explanation_html,
        key=() if correct else _key(paper),
        closed=True,
    )


def answered(paper: Paper, attempt: Try, tries: int) -> Card:
    question = paper.question
    chosen: Sequence[str] = attempt.chosen
    if attempt.version != paper.version:
        if not attempt.correct:
            return unanswered(paper)
        # The question was edited after it was solved, and stays solved.
        right = [o.id for o in question.options if o.correct or question.kind == "order"]
        chosen = right or question.answers
    if attempt.correct:
        return explained(paper, chosen, correct=True)
    key = _key(paper) if tries >= MISSES_BEFORE_KEY else ()
    return Card(
        _rows(paper, chosen), _typed(paper, chosen), "wrong", _nudge(paper, chosen), key=key
    )
