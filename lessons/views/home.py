"""The home page."""

from collections.abc import Iterable
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from learners.identity import visitor_of
from lessons import authoring, outline
from lessons.course import library
from lessons.course.model import Exchange, Lesson
from lessons.models import Progress
from lessons.views import desk
from lessons.views.live import Live, respond
from sandbox.host.steps import Step

_WEATHER = Step(
    server="demo",
    say="Do I need a coat in Lisbon?",
    method="tools/call",
    params={"name": "get_weather", "arguments": {"location": "Lisbon"}},
)
HERO = Exchange("hero", "Ask a server for the weather", 0, (_WEATHER,))

#: The address of the lesson last read. lesson.js sets it, because reading creates no rows.
BOOKMARK = "wirelab_reading"


def _hero() -> Live:
    return Live(HERO, reverse("lessons:hero"), summarised=True)


def _bookmarked(request: HttpRequest, unlearned: Iterable[Lesson]) -> Lesson | None:
    address = unquote(request.COOKIES.get(BOOKMARK, ""))
    return next((lesson for lesson in unlearned if unquote(lesson.url) == address), None)


def _page(request: HttpRequest, hero: Live) -> HttpResponse:
    course = library.current()
    standing = Progress.objects.standing(visitor_of(request))
    upcoming = outline.next_lesson(course, standing)
    # Whichever has got further counts: the reading or the answers.
    ahead = course.lessons[course.lessons.index(upcoming) :] if upcoming else ()
    reading = _bookmarked(request, (each for each in ahead if each.id not in standing.learned))
    upcoming = reading or upcoming
    context = {
        "course": course,
        "hero": hero.html(request),
        "upcoming": upcoming,
        "reading": reading,
        "desk": desk.build(course, standing, upcoming),
        "done": sum(lesson.id in standing.learned for lesson in course.lessons),
        "minutes": sum(lesson.minutes for lesson in course.lessons),
        "map": outline.course_map(course, standing.learned, upcoming),
        "folder": library.roots()[0] if standing.owner else None,
        "problems": course.problems if standing.owner and authoring.in_progress() else (),
        "socket": authoring.socket_url(standing, course),
    }
    return render(request, "lessons/home.html", context)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return _page(request, _hero().awaited(request, patience=0))


@require_http_methods(["GET", "POST"])
def hero(request: HttpRequest) -> HttpResponse:
    return respond(request, _hero(), lambda live: _page(request, live))
