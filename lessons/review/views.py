"""Review's pages: the next question that is due, and an answer explained."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from learners.identity import visitor_of
from lessons import teaching
from lessons.course import library
from lessons.history import History
from lessons.quiz import card
from lessons.quiz.grading import is_right
from lessons.quiz.paper import Paper, Unanswered, moved
from lessons.review.models import Review
from lessons.review.schedule import Entry, Schedule
from lessons.views import panel
from lessons.views.live import PATIENCE, Live, respond
from lessons.views.redirects import see
from sandbox.htmx import by_htmx

NOTICES = panel.NOTICES | {
    "gone": "That question stopped being due while you had it open, so your answer wasn’t counted."
}


def _due(schedule: Schedule, occasion: str) -> Entry | None:
    return next((entry for entry in schedule.due if entry.paper.seed == occasion), None)


def _answer(request: HttpRequest, schedule: Schedule) -> HttpResponse:
    form, learner_id = request.POST, visitor_of(request).id
    occasion = form.get("occasion", "")
    if entry := _due(schedule, occasion):
        paper, values = entry.paper, form.getlist("answer")
        if form.get("version") != paper.version:
            return see(request.path, occasion=occasion, notice="edited")
        try:
            chosen = paper.read(values)
        except Unanswered:
            return see(request.path, occasion=occasion, notice="blank")
        if "up" in form or "down" in form:
            order = moved(values, form.get("up", ""), form.get("down", ""))
            return see(request.path, occasion=occasion, order=order)
        answer = {
            "lesson_id": paper.question.lesson_id,
            "question_id": paper.question.id,
            "version": paper.version,
            "chosen": chosen,
            "correct": is_right(paper.question, chosen),
            "at": schedule.now,
        }
        Review.objects.get_or_create(learner_id=learner_id, occasion=occasion, defaults=answer)
    elif not (
        occasion.isalnum() and Review.objects.filter(learner_id=learner_id, occasion=occasion)
    ):
        return see(request.path, notice="gone")
    return see(reverse("review:answered", args=[occasion]))


def _asking(request: HttpRequest, entry: Entry) -> dict[str, Any]:
    paper, order = entry.paper, []
    if paper.question.kind == "order":
        with suppress(Unanswered):
            order = paper.read(request.GET.getlist("order"))
    return {"entry": entry, "paper": paper, "card": card.unanswered(paper, order)}


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def review(request: HttpRequest) -> HttpResponse:
    course = library.current()
    schedule = Schedule.of(History.of(visitor_of(request), course))
    if request.method == "POST":
        return _answer(request, schedule)
    context = {"schedule": schedule, "notice": NOTICES.get(request.GET.get("notice", ""))}
    if not schedule.due:
        return render(request, "lessons/review/rest.html", context | {"course": course})
    named = _due(schedule, request.GET["occasion"]) if "occasion" in request.GET else None
    asking = _asking(request, named or schedule.due[0])
    return render(request, "lessons/review/question.html", context | asking)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def answered(request: HttpRequest, occasion: str) -> HttpResponse:
    """A POST is the Run button of a predict question's exchange."""
    course, visitor = library.current(), visitor_of(request)
    given = get_object_or_404(Review, learner_id=visitor.id, occasion=occasion)
    schedule = Schedule.of(History.of(visitor, course))
    key = given.lesson_id, given.question_id
    entry = next((each for each in (*schedule.due, *schedule.later) if each.met.key == key), None)
    if not entry or entry.paper.version != given.version:
        return see(reverse("review:review"))
    paper: Paper = replace(entry.paper, seed=occasion)

    def page(live: Live | None) -> HttpResponse:
        context = {
            "schedule": schedule,
            "paper": paper,
            "card": card.explained(paper, given.chosen, given.correct),
            "place": teaching.place_of(course, paper.question),
            "returns": schedule.when(entry) if entry.due > schedule.now else "",
            "result": live.html(request) if live else "",
        }
        return render(request, "lessons/review/answered.html", context)

    if not paper.question.exchange:
        return page(None)
    live = Live(paper.question.exchange, request.path)
    if request.method == "POST" or by_htmx(request):
        return respond(request, live, page)
    return page(live.awaited(request, PATIENCE))
