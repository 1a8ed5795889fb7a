"""The owner's choice of who may teach."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from classroom.forms import InvitationForm, request_id
from classroom.models import Appointment
from classroom.views.common import address_for_others
from learners.forms import status_of
from learners.identity import visitor_of
from learners.models import Learner
from learners.views import form_view


def _refusal(request: HttpRequest) -> HttpResponse:
    return render(request, "classroom/not_allowed.html", {"appointing": True}, status=403)


@form_view
def instructors(request: HttpRequest) -> HttpResponse:
    visitor = visitor_of(request)
    if not Learner.objects.is_owner(visitor):
        return _refusal(request)
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        named = {"name": form.cleaned_data["name"]}
        Appointment.objects.get_or_create(token=request_id(form), defaults=named)
        return redirect("classes:instructors")
    others = Appointment.objects.exclude(learner_id=visitor.id).order_by("-created")
    context = {
        "form": form,
        "appointments": others.annotate(classes=Count("learner__classes")),
        **address_for_others(request),
    }
    return render(request, "classroom/instructors.html", context, status=status_of(form))


@require_POST
def withdraw(request: HttpRequest, id: int) -> HttpResponse:
    if not Learner.objects.is_owner(visitor_of(request)):
        return _refusal(request)
    Appointment.objects.filter(id=id).delete()
    return redirect("classes:instructors")


@form_view
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link spends nothing, because chat programs open links to preview them."""
    visitor = visitor_of(request)
    if request.method == "POST":
        Appointment.objects.accept(token, visitor)
    if Appointment.objects.may_teach(visitor):
        return redirect("classes:home")
    found = Appointment.objects.filter(token=token, learner=None).first()
    context = {"invitation": found}
    return render(request, "classroom/invitation.html", context, status=200 if found else 404)
