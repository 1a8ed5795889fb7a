"""Creating a class and looking after it."""

import secrets

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from classroom.forms import ClassForm, request_id
from classroom.models import Appointment, Class
from classroom.views.common import explaining_absence, taught
from learners import codes
from learners.forms import status_of
from learners.identity import visitor_of
from learners.models import Learner
from learners.views import form_view
from lessons.course import library


@form_view
def create(request: HttpRequest) -> HttpResponse:
    visitor = visitor_of(request)
    if not Appointment.objects.may_teach(visitor):
        return render(request, "classroom/not_allowed.html", status=403)
    form = ClassForm(request, library.current())
    if not form.is_valid():
        return render(request, "classroom/create.html", {"form": form}, status=status_of(form))
    with transaction.atomic():
        learner = Learner.objects.enrol(visitor)
        if Learner.objects.is_owner(visitor):
            # So that their classes follow their account to browsers that are not the owner.
            own = {"name": visitor.username or "The owner", "token": secrets.token_hex(16)}
            Appointment.objects.get_or_create(learner=learner, defaults=own)
        chosen = form.cleaned_data | {"instructor": learner, "key": request_id(form)[:16]}
        group, _ = Class.objects.get_or_create(key=chosen["key"], defaults=chosen)
    return redirect(group.url)


@form_view
@explaining_absence
def edit(request: HttpRequest, key: str) -> HttpResponse:
    group = taught(request, key).group
    form = ClassForm(request, library.current(), group)
    if not form.is_valid():
        context = {"group": group, "form": form}
        return render(request, "classroom/settings.html", context, status=status_of(form))
    group.name, group.lesson_ids = form.cleaned_data["name"], form.cleaned_data["lesson_ids"]
    group.save(update_fields=["name", "lesson_ids"])
    return redirect(group.url)


@require_POST
def replace_code(request: HttpRequest, key: str) -> HttpResponse:
    """The form names the code that it replaces, so that a repeat leaves the new one alone."""
    group = taught(request, key).group
    Class.objects.filter(id=group.id, code=request.POST.get("code", "")).update(code=codes.new())
    return redirect(group.url)


@require_POST
def remove(request: HttpRequest, key: str, id: int) -> HttpResponse:
    group = taught(request, key).group
    group.members.filter(id=id).delete()
    return redirect(group.url)


@require_POST
def delete(request: HttpRequest, key: str) -> HttpResponse:
    Class.objects.taught_by(visitor_of(request)).filter(key=key).delete()
    return redirect("classes:home")
