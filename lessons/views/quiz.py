"""Answering a quiz. Without htmx a POST ends in a redirect, so that reloading repeats nothing."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

from learners.identity import visitor_of
from lessons import recordings, sidebar
from lessons.course import library
from lessons.models import Progress
from lessons.pieces import csrf_input, joined
from lessons.quiz.paper import Unanswered, moved
from lessons.quiz.sitting import Sitting
from lessons.views import panel
from lessons.views.lesson import find
from lessons.views.live import RUNS, base_url
from lessons.views.panel import Focus
from lessons.views.redirects import see
from sandbox.htmx import by_htmx
from sandbox.throttle import Throttle

ANSWERS = Throttle(per_minute=240, name="answers")


def _answer(request: HttpRequest, sitting: Sitting) -> Focus:
    form = request.POST
    question = sitting.question(form.get("question", ""))
    if form.get("round") != str(sitting.round):
        return Focus(notice="restarted")
    if not question:
        return Focus(notice="removed")
    paper, values = sitting.paper(question), form.getlist("answer")
    if form.get("version") != paper.version:
        return Focus(question.id, "edited")
    try:
        chosen = paper.read(values)
    except Unanswered:
        return Focus(question.id, "blank")
    if "up" in form or "down" in form:
        return Focus(question.id, order=moved(values, form.get("up", ""), form.get("down", "")))
    if not ANSWERS.allow(sitting.visitor.id):
        return Focus(question.id, "hurried")
    if sitting.answer(question, chosen) and question.exchange and RUNS.allow(sitting.visitor.id):
        recordings.forget(question.exchange, base_url(request))
    return Focus(question.id)


def _act(request: HttpRequest, sitting: Sitting) -> Focus:
    match request.POST.get("do"):
        case "finish":
            sitting.finish()
        case "again" if request.POST.get("round") == str(sitting.round):
            sitting.start_again()
        case None:
            return _answer(request, sitting)
    return Focus()


@require_http_methods(["GET", "POST"])
def quiz(request: HttpRequest, slug: str) -> HttpResponse:
    course, visitor = library.current(), visitor_of(request)
    lesson, focus = find(course, slug), Focus.of(request)
    if request.method == "POST":
        focus = _act(request, Sitting.of(Progress.objects.standing(visitor), lesson))
    if not by_htmx(request):
        return see(lesson.url, anchor="#quiz-card", **vars(focus))
    standing = Progress.objects.standing(visitor)
    card = panel.build(request, course, standing, lesson, focus, csrf_input(request))
    return joined(request, [*card, *sidebar.build(course, lesson, standing.learned)])
