"""A live exchange in a page, and its Run button."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from learners.identity import visitor_of
from lessons import recordings
from lessons.course.model import Exchange, Lesson
from lessons.recordings import Recording
from sandbox.addresses import own_url
from sandbox.htmx import by_htmx
from sandbox.throttle import Throttle

#: Seconds that a page waits for an exchange's first recording, before it goes out without it.
PATIENCE = 1.0
#: Of one recording. Lessons may share it, and each review that shows it has its own address.
MAX_DRAWINGS = 16

RUNS = Throttle(per_minute=60, name="runs")
TOO_MANY = f"You can press Run {RUNS.per_minute} times a minute; wait a moment, then try again."


def base_url(request: HttpRequest) -> str:
    return own_url(cast(ASGIRequest, request).scope)


@dataclass(frozen=True)
class Live:
    exchange: Exchange
    #: POST runs it again; GET gives the kept recording.
    url: str
    #: None until its first run has finished.
    recording: Recording | None = None
    #: The reader has just pressed Run.
    fresh: bool = False
    #: Its arrows stay closed, and the last call's arguments and result are shown beneath them.
    summarised: bool = False

    @classmethod
    def within(cls, lesson: Lesson, exchange: Exchange, kept: Recording | None = None) -> "Live":
        return cls(exchange, f"{lesson.url}exchanges/{exchange.id}/", kept)

    @property
    def opened(self) -> bool:
        """A longer exchange is read as a whole first, so its last response starts closed."""
        return len(self.exchange.steps) == 1 and not self.summarised

    def render(self, request: HttpRequest, part: str = "") -> str:
        return render_to_string(f"lessons/live.html{part}", {"live": self}, request)

    def html(self, request: HttpRequest) -> str:
        if not self.recording or self.fresh:
            return self.render(request)
        # A curl command names the site as its reader knows it, so that is part of the drawing.
        key = self.url, self.exchange.title, request.META.get("HTTP_HOST")
        drawn = self.recording.drawn
        with self.recording.drawing:
            if key not in drawn:
                if len(drawn) >= MAX_DRAWINGS:
                    drawn.clear()
                drawn[key] = self.render(request)
            return drawn[key]

    def run_again(self, request: HttpRequest) -> "Live":
        recording = Recording(trouble=TOO_MANY)
        if RUNS.allow(visitor_of(request).id):
            recording = recordings.waited_for(recordings.run)(self.exchange, base_url(request))
        return replace(self, recording=recording, fresh=True)

    def awaited(self, request: HttpRequest, patience: float) -> "Live":
        [recording] = recordings.latest([self.exchange], base_url(request), patience)
        return replace(self, recording=recording)


def respond(request: HttpRequest, live: Live, page: Callable[[Live], HttpResponse]) -> HttpResponse:
    """Answer at an exchange's own address. Without htmx, that takes the whole `page`."""
    if request.method == "POST":
        live = live.run_again(request)
    else:
        live = live.awaited(request, recordings.RUN_LIMIT + 1)
    return HttpResponse(live.render(request, "#update")) if by_htmx(request) else page(live)
