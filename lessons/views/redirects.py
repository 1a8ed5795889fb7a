"""Ending a form in a redirect, so that reloading sends nothing again."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse, HttpResponseRedirect


def with_query(address: str, **query: Any) -> str:
    """Empty values are left out."""
    search = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{address}?{search}" if search else address


def see(address: str, *, anchor: str = "", **query: Any) -> HttpResponse:
    return HttpResponseRedirect(with_query(address, **query) + anchor, status=303)
