import sys

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views import defaults

from sandbox.htmx import by_htmx
from wirelab.outages import BUSY, outages


def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


def server_error(request: HttpRequest) -> HttpResponse:
    if not isinstance(sys.exception(), outages()):
        return defaults.server_error(request)
    if by_htmx(request):
        return HttpResponse(BUSY, content_type="text/plain; charset=utf-8", status=503)
    return HttpResponse(render_to_string("503.html", {"sentence": BUSY}), status=503)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render(request, "403_csrf.html", status=403)
