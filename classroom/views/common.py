from collections.abc import Callable
from functools import wraps
from urllib.parse import urlsplit

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from classroom.models import Class
from classroom.work import Syllabus
from learners.identity import visitor_of
from lessons.course import library
from sandbox.addresses import public_url

_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]", "::1")


def taught(request: HttpRequest, key: str) -> Syllabus:
    """To everyone but its instructor, a class does not exist."""
    group = get_object_or_404(Class.objects.taught_by(visitor_of(request)), key=key)
    return Syllabus(group, library.current())


def explaining_absence(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For pages that people bookmark or pass on. It does not say whether the class exists."""

    @wraps(view)
    def explained(request: HttpRequest, key: str) -> HttpResponse:
        try:
            return view(request, key)
        except Http404:
            return render(request, "classroom/absent.html", status=404)

    return explained


def address_for_others(request: HttpRequest) -> dict[str, object]:
    """An instructor often browses by an address that works only on their own computer."""
    site = public_url(request.get_host())
    local = urlsplit(site).hostname in _THIS_MACHINE
    others = [host for host in settings.ALLOWED_HOSTS if host not in _THIS_MACHINE]
    if local and others:
        return {"site": f"http://{others[0]}:{request.get_port()}"}
    return {"site": site, "local_only": local}
