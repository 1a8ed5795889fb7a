"""A page to print of what a learner has done. The name that they type for it is never stored."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from learners.identity import visitor_of
from lessons import outline
from lessons.course import library
from lessons.history import History
from lessons.missions.models import Record
from lessons.models import Progress
from lessons.readiness import Tally

MAX_NAME_LENGTH = 100


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def record(request: HttpRequest) -> HttpResponse:
    course, visitor = library.current(), visitor_of(request)
    history, learned = History.of(visitor, course), Progress.objects.standing(visitor).learned
    done = [lesson for lesson in course.lessons if lesson.id in learned]
    solved = Record.objects.of(visitor).filter(
        mission_id__in=list(course.missions), solved__isnull=False
    )
    firsts = (met.answers[0] for met in history.met)
    name = " ".join(request.POST.get("name", "").split())
    context = {
        "course": course,
        "name": name,
        "too_long": len(name) > MAX_NAME_LENGTH,
        "max_length": MAX_NAME_LENGTH,
        "today": history.now,
        "done": len(done),
        "complete": bool(done) and len(done) == len(course.lessons),
        "self_marked": sum(not lesson.questions for lesson in done),
        "sections": outline.sections(course, learned, done),
        "solved": len(solved),
        "helped": sum(each.solution_seen for each in solved),
        "first_tries": Tally.of([first.correct for first in firsts if first.source == "quiz"]),
        "exams": history.finished,
    }
    return render(request, "lessons/study/record.html", context)
