"""The bundled servers, with their source."""

from functools import cache

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from reference_server import catalog
from sandbox.addresses import public_url
from sandbox.wire import jsontext


@cache
def _source(server: catalog.Bundled) -> SafeString:
    text = server.source.read_text(encoding="utf-8")
    return mark_safe(highlight(text, PythonLexer(), HtmlFormatter(nowrap=True)))


@require_safe
def server(request: HttpRequest, name: str = "demo") -> HttpResponse:
    if name not in catalog.BUNDLED:
        raise Http404
    shown = catalog.BUNDLED[name]
    url = public_url(request.get_host()) + shown.path
    local = {"command": "wirelab", "args": ["refserver", name, "--stdio"]}
    context = {
        "servers": catalog.BUNDLED.values(),
        "server": shown,
        "url": url,
        "configuration": jsontext.dumps(
            {"mcpServers": {name: local if shown.stdio else {"url": url}}}
        ),
        "source": _source(shown),
    }
    return render(request, "sandbox/server.html", context)
