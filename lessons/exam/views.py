"""The exam's pages. Every form ends in a redirect, so that reloading sends nothing again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from learners.identity import visitor_of
from lessons.course import library
from lessons.course.competencies import DOMAINS
from lessons.course.model import Course
from lessons.exam import draw, results
from lessons.exam.models import Exam, Item, under_way
from lessons.history import History
from lessons.quiz import card
from lessons.quiz.paper import MAX_ANSWER_LENGTH, Paper, Unanswered, moved
from lessons.views.redirects import see
from sandbox.throttle import Throttle

STARTS = Throttle(per_minute=10, name="exams")
#: Where the page's script asks to go when it saves an answer that is being made.
SAVE_ONLY = "nowhere"

NOTICES = {
    "started": "No exam was started, because that page was out of date; choose again.",
    "hurried": "That is too many exams in a minute; wait a moment, then try again.",
    "edited": "This question was edited during your exam, so it needs a new answer.",
    "stale": "This answer was changed in another tab, so here it is as it was saved.",
    "unread": "That answer wasn’t saved; choose from those shown, or type at most "
    f"{MAX_ANSWER_LENGTH} characters.",
    "late": "The exam had already ended, so that last change wasn’t counted.",
}


def _notice(request: HttpRequest) -> str | None:
    return NOTICES.get(request.GET.get("notice", ""))


def _number(text: str) -> int:
    """A count from a form. Anything else is -1, which matches nothing."""
    return int(text) if text.isdecimal() and len(text) < 9 else -1


def _start(request: HttpRequest, course: Course, forms: Sequence[draw.Form]) -> HttpResponse:
    visitor = visitor_of(request)
    if not STARTS.allow(visitor.id):
        return see(request.path, notice="hurried")
    seen = {each.key: each.last.at for each in History.of(visitor, course).met}
    if form := next((each for each in forms if each.name == request.POST.get("form")), None):
        drawn = draw.draw(course.exam_questions, form.size, seen)
        Exam.objects.start(visitor, form, drawn, _number(request.POST.get("sat", "")))
    running = Exam.objects.filter(learner_id=visitor.id, finished=None).first()
    return see(running.url) if running else see(request.path, notice="started")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def lobby(request: HttpRequest) -> HttpResponse:
    course = library.current()
    forms = draw.forms(len(course.exam_questions))
    if request.method == "POST":
        return _start(request, course, forms)
    exams = Exam.objects.of(visitor_of(request), course)
    context = {
        "forms": forms,
        "available": len(course.exam_questions),
        "full": draw.FULL,
        "domains": DOMAINS,
        "sat": len(exams),
        "running": [exam for exam in exams if not exam.finished],
        "past": [exam for exam in exams if exam.finished],
        "notice": _notice(request),
    }
    return render(request, "lessons/exam/lobby.html", context)


def _find(request: HttpRequest, course: Course, key: str) -> Exam:
    for exam in Exam.objects.of(visitor_of(request), course):
        if exam.key == key:
            return exam
    raise Http404


@dataclass(frozen=True)
class Seat:
    """A question's square on the map of a sitting."""

    item: Item
    paper: Paper | None

    @property
    def answer(self) -> list[str]:
        return self.item.answer_to(self.paper) if self.paper else []

    @property
    def open(self) -> bool:
        return bool(self.paper) and not self.answer


def _progress(course: Course, exam: Exam) -> dict[str, Any]:
    seats = [Seat(item, item.paper(course)) for item in exam.items.all()]
    return {
        "exam": exam,
        "seats": seats,
        "answered": sum(bool(seat.answer) for seat in seats),
        "open": [seat.item.number for seat in seats if seat.open],
        "flagged": [seat.item.number for seat in seats if seat.item.flagged],
    }


def _results(request: HttpRequest, course: Course, exam: Exam) -> HttpResponse:
    items, withheld = list(exam.items.all()), under_way(visitor_of(request))
    marked = [results.marked(course, item, withheld) for item in items]
    context = {
        "exam": exam,
        "breakdown": results.breakdown(items),
        "missed": [each for each in marked if each.item.correct is False],
        "right": [each for each in marked if each.item.correct],
        "void": [each for each in marked if each.item.correct is None],
        "notice": _notice(request),
    }
    return render(request, "lessons/exam/results.html", context)


@never_cache
@require_http_methods(["GET", "HEAD"])
def sitting(request: HttpRequest, key: str) -> HttpResponse:
    """The results or, until there are any, the first question without an answer."""
    course = library.current()
    exam = _find(request, course, key)
    if exam.finished:
        return _results(request, course, exam)
    still_open = _progress(course, exam)["open"]
    return see(f"{exam.url}{still_open[0] if still_open else 'finish'}/")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def finish(request: HttpRequest, key: str) -> HttpResponse:
    course = library.current()
    exam = _find(request, course, key)
    if request.method == "POST":
        exam.finish(course)
    if exam.finished:
        return see(exam.url)
    return render(request, "lessons/exam/finish.html", _progress(course, exam))


def _chosen(paper: Paper, form: QueryDict) -> list[str]:
    values = moved(form.getlist("answer"), form.get("up", ""), form.get("down", ""))
    # Steps are never dealt in their right order, so steps that lie as dealt are no answer.
    dealt = paper.question.kind == "order" and values == list(map(paper.token, paper.options))
    return paper.read(values) if "".join(values).strip() and not dealt else []


def _keep(item: Item, paper: Paper | None, form: QueryDict) -> str:
    """The name of a notice, if what was sent is not what is now stored."""
    if not paper or "version" not in form:
        return ""
    if form["version"] != paper.version:
        return "edited"
    try:
        chosen = _chosen(paper, form)
    except Unanswered:
        return "unread"
    flagged = "flagged" in form
    kept = item.keep(paper, chosen, flagged, _number(form.get("revision", "")))
    # An old tab that is only passing through has lost nothing.
    if kept or not (chosen or flagged or form.get("go") == SAVE_ONLY):
        return ""
    return "stale" if item.exam.seconds_left and not item.exam.finished else "late"


def _answer(request: HttpRequest, course: Course, item: Item) -> HttpResponse:
    exam, go = item.exam, request.POST.get("go", "")
    notice = _keep(item, item.paper(course), request.POST)
    if exam.finished:
        return see(exam.url, notice="late" if notice else "")
    if notice:
        return see(request.path, notice=notice)
    if go == SAVE_ONLY:
        item.refresh_from_db(fields=["chosen", "flagged"])
        return JsonResponse({"answered": bool(item.chosen), "flagged": item.flagged})
    if go == "finish" or exam.items.filter(number=_number(go)).exists():
        return see(f"{exam.url}{go}/")
    return see(request.path)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def question(request: HttpRequest, key: str, number: int) -> HttpResponse:
    course = library.current()
    exam = _find(request, course, key)
    context = _progress(course, exam)
    if not 1 <= number <= len(context["seats"]):
        raise Http404
    seat: Seat = context["seats"][number - 1]
    if request.method == "POST":
        return _answer(request, course, seat.item)
    if exam.finished:
        return see(exam.url)
    outdated = seat.open and seat.item.chosen
    context |= {
        "item": seat.item,
        "paper": seat.paper,
        "card": card.unanswered(seat.paper, seat.answer) if seat.paper else None,
        "onward": number + 1 if number < len(context["seats"]) else "finish",
        "notice": NOTICES["edited"] if outdated else _notice(request),
    }
    return render(request, "lessons/exam/question.html", context)
