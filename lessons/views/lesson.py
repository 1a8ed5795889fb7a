"""A lesson's page, its exchanges and its files."""

import mimetypes
from collections.abc import Mapping
from functools import lru_cache

from csp.decorators import csp
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_safe

from learners.identity import visitor_of
from lessons import authoring, outline, recordings
from lessons.course import library
from lessons.course.model import Course, Lesson, Part
from lessons.models import Progress
from lessons.quiz.sitting import Sitting
from lessons.views import panel
from lessons.views.live import PATIENCE, Live, base_url, respond


def find(course: Course, slug: str) -> Lesson:
    if slug not in course.by_slug:
        raise Http404
    return course.by_slug[slug]


@lru_cache(maxsize=512)
def _furniture(course: Course, lesson: Lesson) -> Mapping[str, str]:
    """What surrounds a lesson's text, and is the same for every reader."""
    before, after = course.neighbours(lesson)
    track = next(track for track in course.tracks if lesson in track.lessons)
    context = {
        "lesson": lesson,
        "track": track,
        "number": track.lessons.index(lesson) + 1,
        "before": before,
        "after": after,
    }
    return {
        name: render_to_string(f"lessons/furniture.html#{name}", context)
        for name in ("head", "onward", "toc")
    }


def _page(request: HttpRequest, course: Course, lesson: Lesson, ran: Live | None) -> HttpResponse:
    """`ran` is an exchange to show in place of its kept recording."""
    standing = Progress.objects.standing(visitor_of(request))
    exchanges = lesson.exchanges
    kept = recordings.latest(exchanges, base_url(request), PATIENCE) if exchanges else ()
    lives = {
        exchange.id: Live.within(lesson, exchange, recording)
        for exchange, recording in zip(exchanges, kept, strict=True)
    }
    if ran:
        lives[ran.exchange.id] = ran

    def text(parts: tuple[Part, ...]) -> str:
        return "".join(p if isinstance(p, str) else lives[p.id].html(request) for p in parts)

    context = {
        **_furniture(course, lesson),
        "lesson": lesson,
        "sidebar": outline.sidebar(course, lesson, standing.learned),
        "text": text(lesson.parts),
        "after_quiz": text(lesson.after_quiz),
        "panel": panel.build(request, course, standing, Sitting.of(standing, lesson), ran),
        "owner": standing.owner,
        "problems": lesson.problems if standing.owner else (),
        "socket": authoring.socket_url(standing, course, lesson),
    }
    return render(request, "lessons/lesson.html", context)


@require_safe
def lesson(request: HttpRequest, slug: str) -> HttpResponse:
    course = library.current()
    return _page(request, course, find(course, slug), None)


@require_http_methods(["GET", "POST"])
def exchange(request: HttpRequest, slug: str, exchange_id: str) -> HttpResponse:
    course = library.current()
    lesson = find(course, slug)
    found = [Live.within(lesson, each) for each in lesson.exchanges if each.id == exchange_id]
    if not found:
        sitting = Sitting.of(Progress.objects.standing(visitor_of(request)), lesson)
        predictions = (panel.prediction(sitting, question) for question in lesson.questions)
        found = [live for live in predictions if live and live.exchange.id == exchange_id]
    if not found:
        sentence = "This exchange has changed since the page was opened; reload the page."
        return HttpResponse(sentence, status=404, content_type="text/plain; charset=utf-8")
    return respond(request, found[0], lambda live: _page(request, course, lesson, live))


# An SVG file that is opened by itself is a page. This one may style itself, and do nothing else.
@csp(
    {
        "default-src": ["'none'"],
        "style-src": ["'unsafe-inline'"],
        "img-src": ["data:"],
        "font-src": ["data:"],
        "sandbox": ["allow-downloads"],
    }
)
@require_safe
def course_file(request: HttpRequest, name: str) -> HttpResponse:
    try:
        file = library.current().assets[name]
        content = file.read_bytes()
    except (KeyError, OSError):
        raise Http404 from None
    kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    disposition = content_disposition_header(not kind.startswith("image/"), file.name)
    return HttpResponse(content, content_type=kind, headers={"Content-Disposition": disposition})
