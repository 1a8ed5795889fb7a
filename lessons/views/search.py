"""Search: a page of its own, and the results that the dialog on every page asks for."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from lessons.course import library
from lessons.search.index import MAX_HITS, shared
from lessons.search.query import MAX_LENGTH, Query
from sandbox.htmx import by_htmx


@require_safe
@vary_on_headers("HX-Request")
def search(request: HttpRequest) -> HttpResponse:
    typed = request.GET.get("q", "").strip()
    too_long = len(typed) > MAX_LENGTH
    hits = [] if too_long else shared().search(library.current(), Query.of(typed))
    context = {
        "typed": typed,
        "limit": MAX_LENGTH if too_long else None,
        "hits": hits,
        "more": len(hits) == MAX_HITS,
    }
    part = "#results" if by_htmx(request) else ""
    return render(request, f"lessons/search.html{part}", context)
