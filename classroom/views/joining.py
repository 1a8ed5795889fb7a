"""Finding a class, joining it, and one's own place in it."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from classroom.forms import CodeForm, JoinForm
from classroom.models import Appointment, Class, Member, NotAdmitted
from classroom.transcript import transcript
from classroom.views.common import explaining_absence
from classroom.work import Syllabus
from learners.forms import status_of
from learners.identity import visitor_of
from learners.models import Learner
from learners.views import form_view
from lessons.course import library


def _home(request: HttpRequest, form: CodeForm) -> HttpResponse:
    visitor, course = visitor_of(request), library.current()
    taught = Class.objects.taught_by(visitor).annotate(size=Count("members"))
    context = {
        "form": form,
        "taught": [(each, each.lessons(course)) for each in taught.order_by("-created")],
        "joined": Member.objects.filter(learner_id=visitor.id).select_related("group"),
        "may_teach": Appointment.objects.may_teach(visitor),
        "owner": Learner.objects.is_owner(visitor),
        "visitor": visitor,
    }
    return render(request, "classroom/home.html", context, status=status_of(form))


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return _home(request, CodeForm(request))


@require_safe
def find(request: HttpRequest) -> HttpResponse:
    form = CodeForm(request, request.GET.get("code"))
    if not form.is_valid():
        return _home(request, form)
    return redirect(form.cleaned_data["code"].join_url)


@form_view
def join(request: HttpRequest, code: str) -> HttpResponse:
    found = CodeForm(request, code)
    if not found.is_valid():
        return _home(request, found)
    group, visitor = found.cleaned_data["code"], visitor_of(request)
    form = JoinForm(request.POST or None)
    if form.is_valid():
        try:
            group.admit(visitor, form.cleaned_data["name"])
        except NotAdmitted as why:
            form.add_error("name", str(why))
    if group.members.filter(learner_id=visitor.id).exists():
        return redirect("classes:mine", group.key)
    context = {"group": group, "form": form, "lessons": group.lessons(library.current())}
    return render(request, "classroom/join.html", context, status=status_of(form))


@require_safe
@never_cache
@explaining_absence
def mine(request: HttpRequest, key: str) -> HttpResponse:
    visitor = visitor_of(request)
    member = get_object_or_404(Member, group__key=key, learner_id=visitor.id)
    context = transcript(Syllabus(member.group, library.current()), member)
    return render(request, "classroom/mine.html", context | {"learner": member.learner})


@require_POST
def leave(request: HttpRequest, key: str) -> HttpResponse:
    Member.objects.filter(group__key=key, learner_id=visitor_of(request).id).delete()
    return redirect("classes:home")
