"""The reference pages, and the page that leads to them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from lessons.course import library


@require_safe
def contents(request: HttpRequest) -> HttpResponse:
    context = {"pages": library.current().references}
    return render(request, "lessons/reference/contents.html", context)
