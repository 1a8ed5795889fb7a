"""What an instructor sees of their class."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from classroom import grid, questions, spreadsheets
from classroom.transcript import transcript
from classroom.views.common import address_for_others, explaining_absence, taught
from lessons.outline import sections
from sandbox.views.traces import read_only

_DOWNLOADS = {"progress": spreadsheets.progress, "questions": spreadsheets.first_tries}


@require_safe
@explaining_absence
def progress(request: HttpRequest, key: str) -> HttpResponse:
    syllabus = taught(request, key)
    works = syllabus.work(syllabus.members)
    context = {
        "group": syllabus.group,
        "lessons": syllabus.lessons,
        "sections": sections(syllabus.course, (), syllabus.lessons),
        "shape": grid.shape(syllabus),
        "rows": grid.rows(syllabus, works),
        **grid.summary(works),
        **address_for_others(request),
    }
    return render(request, "classroom/grid.html", context)


@require_safe
@explaining_absence
def first_tries(request: HttpRequest, key: str) -> HttpResponse:
    syllabus = taught(request, key)
    context = {"group": syllabus.group, "results": questions.results(syllabus)}
    return render(request, "classroom/questions.html", context)


@require_safe
def download(request: HttpRequest, key: str, name: str) -> HttpResponse:
    syllabus = taught(request, key)
    file = slugify(f"{syllabus.group.name} {name}", allow_unicode=True)
    return HttpResponse(
        spreadsheets.encode(_DOWNLOADS[name](syllabus)),
        "text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"{file}.csv")},
    )


@require_safe
def learner(request: HttpRequest, key: str, id: int) -> HttpResponse:
    syllabus = taught(request, key)
    member = get_object_or_404(syllabus.members, id=id)
    return render(request, "classroom/learner.html", transcript(syllabus, member))


@require_safe
def trace(
    request: HttpRequest, key: str, id: int, mission_id: str, suffix: str = ""
) -> HttpResponse:
    """The attempt that solved the mission, or else the one that is under way."""
    syllabus = taught(request, key)
    member = get_object_or_404(syllabus.members, id=id)
    if mission_id not in syllabus.missions:
        raise Http404
    record = syllabus.records(syllabus.members.filter(id=id)).filter(mission_id=mission_id).first()
    stored = record and record.traces().filter(key=record.solved_key or record.trace_key).first()
    context = {
        "group": syllabus.group,
        "member": member,
        "mission": syllabus.missions[mission_id],
        "record": record,
    }
    if not stored:
        return render(request, "classroom/no_trace.html", context, status=404)
    return read_only(request, stored, suffix, "classroom/trace.html", context)
