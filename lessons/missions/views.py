"""The list of missions, a mission's own page, and the state on its card."""

from csp.decorators import csp_replace
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from learners.identity import visitor_of
from lessons.course import library
from lessons.course.model import Lesson
from lessons.missions.model import KINDS, Mission
from lessons.missions.models import Record


def _find(id: str) -> tuple[Lesson, Mission]:
    if not (found := library.current().missions.get(id)):
        raise Http404
    return found


@require_safe
@never_cache
def missions(request: HttpRequest) -> HttpResponse:
    course = library.current()
    records = {record.mission_id: record for record in Record.objects.of(visitor_of(request))}
    rows = [
        (lesson, mission, records.get(mission.id)) for lesson, mission in course.missions.values()
    ]
    unsolved = [mission for _, mission, record in rows if not (record and record.solved)]
    tracks = [(track, [row for row in rows if row[0] in track.lessons]) for track in course.tracks]
    context = {
        "tracks": [(track, own) for track, own in tracks if own],
        "total": len(rows),
        "solved": len(rows) - len(unsolved),
        "next": unsolved[0] if unsolved else None,
        "kinds": KINDS,
    }
    return render(request, "lessons/missions/list.html", context)


@require_safe
@xframe_options_sameorigin
@csp_replace({"frame-ancestors": ["'self'"]})  # type: ignore[arg-type]  # Typed for bare views.
def mission(request: HttpRequest, id: str) -> HttpResponse:
    """A lesson shows this same page in a layer, for the panel's ids can be in a page only once."""
    lesson, found = _find(id)
    context = {
        "lesson": lesson,
        "mission": found,
        "socket": f"/missions/socket/{id}",
        "layered": "layer" in request.GET,
    }
    return render(request, "lessons/missions/mission.html", context)


@require_safe
@never_cache
def entry(request: HttpRequest, id: str) -> HttpResponse:
    """A lesson's page is the same for every reader, so its cards ask for this afterwards."""
    found = _find(id)[1]
    record = Record.objects.of(visitor_of(request)).filter(mission_id=id).first()
    return render(request, "lessons/missions/entry.html", {"mission": found, "record": record})
