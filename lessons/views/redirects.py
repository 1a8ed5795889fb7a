"""Ending a form in a redirect, so that reloading sends nothing again."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse, HttpResponseRedirect


def see(address: str, **query: Any) -> HttpResponse:
    search = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return HttpResponseRedirect(f"{address}?{search}" if search else address, status=303)
