"""The panel at the foot of a lesson: one question of its quiz, or where the learner stands."""

from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest

from lessons.course.model import Course, Question
from lessons.models import Standing
from lessons.quiz import card
from lessons.quiz.paper import Unanswered, seal
from lessons.quiz.sitting import Sitting
from lessons.views.live import PATIENCE, Live

#: Why what was sent was not graded. Addresses carry the name, so that they can't carry other words.
NOTICES = {
    "blank": "Give an answer first, then check it.",
    "edited": "This question was edited while you had it open, so your answer wasn’t counted; "
    "here is the new version.",
    "removed": "That question was removed while you had it open, so your answer wasn’t counted.",
    "restarted": "The quiz was started again in another tab, so your answer wasn’t counted.",
    "hurried": "That is too many answers in a minute; wait a moment, then try again.",
}


def prediction(sitting: Sitting, question: Question) -> Live | None:
    """A predict question's exchange, once the learner has committed to an answer."""
    version = sitting.paper(question).version
    earned = any(each.correct or each.version == version for each in sitting.tries(question))
    if not (question.exchange and earned):
        return None
    live = Live.within(sitting.lesson, question.exchange)
    return replace(live, url=f"{live.url}?{urlencode({'question': question.id})}")


def _card(request: HttpRequest, sitting: Sitting, question: Question) -> card.Card:
    paper, tries = sitting.paper(question), sitting.tries(question)
    if "order" in request.GET and question.kind == "order" and not sitting.solved(question):
        with suppress(Unanswered):
            return card.unanswered(paper, paper.read(request.GET.getlist("order")))
    return card.answered(paper, tries[-1], len(tries)) if tries else card.unanswered(paper)


def _asking(
    request: HttpRequest, sitting: Sitting, question: Question, ran: Live | None
) -> dict[str, Any]:
    shown, version = _card(request, sitting, question), sitting.paper(question).version
    live = prediction(sitting, question)
    if live:
        live = ran if ran and ran.url == live.url else live.awaited(request, PATIENCE)
    steps = [(each.id, sitting.solved(each)) for each in sitting.lesson.questions]
    return {
        "question": question,
        "number": sitting.lesson.questions.index(question) + 1,
        "steps": steps,
        "card": shown,
        "paper": sitting.paper(question),
        "result": live.html(request) if live else "",
        "next": sitting.next_question(after=question),
        # While this stays the same, a live update leaves the learner's half-made answer alone.
        "edition": seal(version, shown, steps),
    }


def build(
    request: HttpRequest,
    course: Course,
    standing: Standing,
    sitting: Sitting,
    ran: Live | None = None,
) -> dict[str, Any]:
    """The context for `quiz.html`. The address may name a question, a notice and an order."""
    question = sitting.question(request.GET.get("question", "")) or sitting.next_question()
    return {
        "sitting": sitting,
        "url": f"{sitting.lesson.url}quiz/",
        "notice": NOTICES.get(request.GET.get("notice", "")),
        "learned": sitting.lesson.id in standing.learned,
        "following": course.neighbours(sitting.lesson)[1],
        **(_asking(request, sitting, question, ran) if question else {}),
    }
