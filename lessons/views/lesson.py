"""A lesson's page, its exchanges and its files."""

import mimetypes
import threading
from collections.abc import Sequence

from cachetools import LRUCache, cached
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_safe

from learners.identity import visitor_of
from lessons import authoring, recordings, sidebar
from lessons.course import glossary, library
from lessons.course.model import Course, Lesson, Part
from lessons.models import Progress
from lessons.pieces import GAP, Piece, csrf_input, cut, joined
from lessons.quiz.sitting import Sitting
from lessons.recordings import Recording
from lessons.views import panel
from lessons.views.live import PATIENCE, Live, base_url, respond

#: An SVG file that is opened by itself is a page. It may style itself, and do nothing else.
FILE_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "sandbox allow-downloads"
)


def find(course: Course, slug: str) -> Lesson:
    if slug not in course.by_slug:
        raise Http404
    return course.by_slug[slug]


def _at(request: HttpRequest, course: Course, slug: str) -> Lesson:
    """A lesson or a reference page, each only under its own address."""
    page = course.pages.get(slug)
    if not page or not request.path_info.startswith(page.url):
        raise Http404
    return page


def _place(course: Course, lesson: Lesson) -> dict[str, object]:
    before, after = course.neighbours(lesson)
    track = next(track for track in course.tracks if lesson in track.lessons)
    number = track.lessons.index(lesson) + 1
    return {"track": track, "number": number, "before": before, "after": after}


# With a condition, so that a class which opens a lesson together waits for one rendering.
@cached(LRUCache(maxsize=512), condition=threading.Condition())
def _shared(
    course: Course, lesson: Lesson, drawings: tuple[str, ...], owner: bool, socket: str
) -> list[Piece]:
    drawn = dict(zip((each.id for each in lesson.exchanges), drawings, strict=True))
    parts: list[Part] = [*lesson.parts, GAP, *lesson.after_quiz]
    if not lesson.reference:
        parts = glossary.of(course).linked(parts)
    prose = "".join(part if isinstance(part, str) else drawn[part.id] for part in parts)
    text, after_quiz = prose.split(GAP)
    context = {
        "request": {"path": lesson.url},  # For the masthead.
        "lesson": lesson,
        "text": text,
        "after_quiz": after_quiz,
        "problems": lesson.problems if owner else (),
        "socket": socket,
    }
    if lesson.reference:
        return cut("lessons/reference/page.html", context)
    return cut("lessons/lesson.html", context | _place(course, lesson))


def _page(request: HttpRequest, course: Course, lesson: Lesson, ran: Live | None) -> HttpResponse:
    """`ran` is an exchange to show in place of its kept recording."""
    standing = Progress.objects.standing(visitor_of(request))
    exchanges = lesson.exchanges
    kept: Sequence[Recording | None] = [None] * len(exchanges)
    if exchanges and not recordings.servers_loading.is_set():
        kept = recordings.latest(exchanges, base_url(request), PATIENCE)
    lives = (
        ran if ran and ran.exchange is exchange else Live.within(lesson, exchange, recording)
        for exchange, recording in zip(exchanges, kept, strict=True)
    )
    drawings = tuple(live.html(request) for live in lives)
    socket = authoring.socket_url(standing, course, lesson)
    shared = _shared.__wrapped__ if ran else _shared  # Nobody else will see this run.
    top, prose, run_form, bottom = shared(course, lesson, drawings, standing.owner, socket)
    token, quiz = csrf_input(request), []
    if not lesson.reference:
        quiz = panel.build(request, course, standing, lesson, panel.Focus.of(request), token, ran)
    beside = sidebar.build(course, lesson, standing.learned)
    return joined(request, [top, *beside, prose, *quiz, run_form, token, bottom])


@require_safe
def lesson(request: HttpRequest, slug: str) -> HttpResponse:
    course = library.current()
    return _page(request, course, _at(request, course, slug), None)


@require_http_methods(["GET", "POST"])
def exchange(request: HttpRequest, slug: str, exchange_id: str) -> HttpResponse:
    course = library.current()
    lesson = _at(request, course, slug)
    found = [Live.within(lesson, each) for each in lesson.exchanges if each.id == exchange_id]
    if not found:
        sitting = Sitting.of(Progress.objects.standing(visitor_of(request)), lesson)
        predictions = (panel.prediction(sitting, question) for question in lesson.questions)
        found = [live for live in predictions if live and live.exchange.id == exchange_id]
    if not found:
        sentence = "This exchange has changed since the page was opened; reload the page."
        return HttpResponse(sentence, status=404, content_type="text/plain; charset=utf-8")
    return respond(request, found[0], lambda live: _page(request, course, lesson, live))


@require_safe
def course_file(request: HttpRequest, name: str) -> HttpResponse:
    try:
        file = library.current().assets[name]
        content = file.read_bytes()
    except (KeyError, OSError):
        raise Http404 from None
    kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    disposition = content_disposition_header(not kind.startswith("image/"), file.name)
    headers = {"Content-Disposition": disposition, "Content-Security-Policy": FILE_POLICY}
    return HttpResponse(content, content_type=kind, headers=headers)
