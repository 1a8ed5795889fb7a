"""Keeps open pages in step with the course's files."""

import asyncio
import logging
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.conf import settings
from django.template.loader import render_to_string

from lessons.course import library
from lessons.course.model import Course, Lesson
from lessons.models import Standing
from lessons.quiz.paper import seal

GROUP = "course"

logger = logging.getLogger(__name__)


def in_progress() -> bool:
    """Whether anyone is likely to edit the course while it is being served."""
    return bool(settings.COURSE_DIR or settings.EXTRA_COURSE_DIR or settings.DEBUG)


@lru_cache(maxsize=2)
def _outline(course: Course) -> str:
    return seal(
        [
            (track.title, [(lesson.slug, lesson.title) for lesson in track.lessons])
            for track in course.tracks
        ],
        [(page.slug, page.title, page.body.terms) for page in course.references],
    )


@lru_cache(maxsize=2)
def _everything(course: Course) -> str:
    """The home page lists every file's problems. Each of the site's processes gets the same."""
    return seal([file.digest for file in course.files], course.layout_problems, [*course.assets])


def _edition(course: Course, lesson: Lesson | None) -> str:
    """Changes when a page would. It is sealed because a lesson's digest covers its quiz's key."""
    return seal(_outline(course), lesson.digest if lesson else _everything(course))


def socket_url(standing: Standing, course: Course, lesson: Lesson | None = None) -> str:
    """Empty for learners of the bundled course, who would each hold a socket for nothing."""
    if not (standing.owner or in_progress()):
        return ""
    query = {"lesson": lesson.slug if lesson else "", "edition": _edition(course, lesson)}
    return f"/ws/course/?{urlencode(query)}"


class Edits(AsyncWebsocketConsumer):
    """Tells one page to fetch itself again. What its reader may see is left to the page's view."""

    groups = [GROUP]

    async def connect(self) -> None:
        query = dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
        self.slug, self.edition = query.get("lesson", ""), query.get("edition", "")
        await self.accept()
        await self.course_changed({})  # It may have changed while the page had no socket.

    async def course_changed(self, event: dict[str, Any]) -> None:
        course = library.current()
        lesson = course.pages.get(self.slug)
        edition = await asyncio.to_thread(_edition, course, lesson)
        if edition != self.edition:
            self.edition = edition
            context = {"lesson": lesson, "gone": self.slug and not lesson}
            await self.send(render_to_string("lessons/edited.html", context))


async def watch() -> None:
    layer = get_channel_layer()
    assert layer is not None
    try:
        async for _ in library.changes():
            await layer.group_send(GROUP, {"type": "course.changed"})
    except OSError as error:
        logger.warning("The course can't be watched (%s); restart Wirelab to see edits.", error)
