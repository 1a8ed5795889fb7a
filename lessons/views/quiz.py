"""Answering a quiz. Every POST ends in a redirect, so that reloading a page sends nothing again."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from learners.identity import visitor_of
from lessons import outline, recordings
from lessons.course import library
from lessons.models import Progress
from lessons.quiz.paper import Unanswered, moved
from lessons.quiz.sitting import Sitting
from lessons.views import panel
from lessons.views.lesson import find
from lessons.views.live import RUNS, base_url, by_htmx
from sandbox.throttle import Throttle

ANSWERS = Throttle(per_minute=240, name="answers")


def _answer(request: HttpRequest, sitting: Sitting) -> dict[str, Any]:
    """Returns the query that makes the panel show the outcome."""
    form = request.POST
    question = sitting.question(form.get("question", ""))
    if form.get("round") != str(sitting.round):
        return {"notice": "restarted"}
    if not question:
        return {"notice": "removed"}
    paper, values, here = sitting.paper(question), form.getlist("answer"), {"question": question.id}
    if form.get("version") != paper.version:
        return here | {"notice": "edited"}
    try:
        chosen = paper.read(values)
    except Unanswered:
        return here | {"notice": "blank"}
    if "up" in form or "down" in form:
        return {**here, "order": moved(values, form.get("up", ""), form.get("down", ""))}
    if not ANSWERS.allow(sitting.visitor.id):
        return here | {"notice": "hurried"}
    if sitting.answer(question, chosen) and question.exchange and RUNS.allow(sitting.visitor.id):
        recordings.forget(question.exchange, base_url(request))
    return here


def _act(request: HttpRequest, sitting: Sitting) -> dict[str, Any]:
    match request.POST.get("do"):
        case "finish":
            sitting.finish()
        case "again" if request.POST.get("round") == str(sitting.round):
            sitting.start_again()
        case None:
            return _answer(request, sitting)
    return {}


@require_http_methods(["GET", "POST"])
def quiz(request: HttpRequest, slug: str) -> HttpResponse:
    course = library.current()
    lesson = find(course, slug)
    standing = Progress.objects.standing(visitor_of(request))
    sitting = Sitting.of(standing, lesson)
    if request.method == "GET" and by_htmx(request):
        context = {
            "panel": panel.build(request, course, standing, sitting),
            "sidebar": outline.sidebar(course, lesson, standing.learned),
        }
        return render(request, "lessons/quiz_update.html", context)
    query = _act(request, sitting) if request.method == "POST" else {}
    address = request.path if by_htmx(request) else lesson.url
    search = f"?{urlencode(query, doseq=True)}" if query else ""
    return HttpResponseRedirect(f"{address}{search}#quiz-card", status=303)
