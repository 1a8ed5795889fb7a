from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from learners.identity import visitor_of
from learners.models import Learner, OwnerLink


@require_GET
def become_owner(request: HttpRequest, token: str) -> HttpResponse:
    visitor = visitor_of(request)
    if OwnerLink.objects.redeem(token, visitor) or Learner.objects.is_owner(visitor):
        return redirect("/")
    return render(request, "learners/link_spent.html", status=403)
