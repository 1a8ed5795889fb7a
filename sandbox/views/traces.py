"""Stored traces, read by their learner or through a shared link."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from asgiref.sync import async_to_sync
from cachetools import TTLCache, cached
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from learners.identity import visitor_of
from sandbox.addresses import public_url
from sandbox.display.inspection import Inspection
from sandbox.display.rows import LEVELS, Row, Rows, gravest_first
from sandbox.htmx import by_htmx
from sandbox.models import Share, StoredTrace, StoredTraceQuerySet
from sandbox.panel.benches import benches
from sandbox.panel.storage import saver
from sandbox.wire import codec
from sandbox.wire.diagram import to_mermaid, trace_svg
from sandbox.wire.exports import to_har
from sandbox.wire.masking import masked_trace
from sandbox.wire.trace import Message, Trace

PAGE = 500

EXPORTS: dict[str, tuple[str, Callable[[Trace], str]]] = {
    "svg": ("image/svg+xml", trace_svg),
    "mmd": ("text/plain; charset=utf-8", to_mermaid),
    "har": ("application/json", to_har),
}


@dataclass(frozen=True)
class Reading:
    trace: Trace
    head: str
    rows: list[Row]


# Stepping through a trace asks for it once for each arrow.
@cached(
    TTLCache(maxsize=8, ttl=120),
    key=lambda stored, through: (stored.id, stored.learner_id, through),
    lock=threading.Lock(),
)
def _read(stored: StoredTrace, through: int) -> Reading:
    """Masked even for its own learner: this page is the preview of what they would share."""
    trace = masked_trace(stored.load(through))
    rows = Rows(trace.entries)
    return Reading(trace, rows.head, list(rows))


def _stored(request: HttpRequest) -> StoredTraceQuerySet:
    """The learner's traces, with whatever their open sandboxes have just drawn."""
    async_to_sync(saver.flush)()
    return StoredTrace.objects.open_to(visitor_of(request))


def _own(request: HttpRequest, key: str) -> StoredTrace:
    return get_object_or_404(_stored(request), key=key)


def _viewer(
    request: HttpRequest,
    stored: StoredTrace,
    through: int,
    *,
    own: bool,
    page: str = "sandbox/viewer.html",
    **more: object,
) -> HttpResponse:
    reading = _read(stored, through)
    rows = reading.rows
    findings = gravest_first(finding for row in rows for finding in row.findings)
    places = {str(row.seq): place for place, row in enumerate(rows)}
    place = places.get(request.GET.get("at", str(findings[0].seq) if findings else ""), 0)
    context: dict[str, object] = {"stored": stored, "own": own, "total": len(rows)}
    if rows:
        row = rows[place]
        context |= {
            "place": place + 1,
            "before": rows[place - 1] if place else None,
            "after": rows[place + 1] if place + 1 < len(rows) else None,
            "inspection": Inspection(reading.trace, reading.trace[row.seq], row.findings),
        }
    if by_htmx(request):
        return render(request, "sandbox/viewer.html#step", context)
    first = place // PAGE * PAGE
    counts = Counter(finding.level for finding in findings)
    context |= {
        "head": reading.head,
        "rows": rows[first : first + PAGE],
        "findings": findings[:200],
        "counts": [(level, counts[level]) for level in LEVELS if counts[level]],
        "shares": stored.shares.order_by("created") if own else (),
        "site": public_url(request.get_host()),
    }
    return render(request, page, context | more)


def _export(stored: StoredTrace, through: int, suffix: str) -> HttpResponse:
    if suffix not in EXPORTS:
        raise Http404
    content_type, write = EXPORTS[suffix]
    return _download(write(_read(stored, through).trace), content_type, f"trace.{suffix}")


def read_only(
    request: HttpRequest, stored: StoredTrace, suffix: str, page: str, context: dict[str, object]
) -> HttpResponse:
    """For an app that has its own rule on who may look. `page` extends the viewer's template."""
    if suffix:
        return _export(stored, stored.length, suffix)
    return _viewer(request, stored, stored.length, own=False, page=page, **context)


def _download(content: str | bytes, content_type: str, name: str) -> HttpResponse:
    disposition = str(content_disposition_header(True, name))
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})


@require_safe
def traces(request: HttpRequest) -> HttpResponse:
    pages = Paginator(_stored(request).annotate(links=Count("shares")).order_by("-updated"), 50)
    return render(request, "sandbox/traces.html", {"page": pages.get_page(request.GET.get("page"))})


@require_safe
def trace(request: HttpRequest, key: str) -> HttpResponse:
    stored = _stored(request).filter(key=key).first()
    if stored is None:
        return render(request, "sandbox/no_trace.html", status=404)
    return _viewer(request, stored, stored.length, own=True)


@require_safe
def export(request: HttpRequest, key: str, suffix: str) -> HttpResponse:
    stored = _own(request, key)
    return _export(stored, stored.length, suffix)


@require_safe
def body(request: HttpRequest, key: str, seq: int) -> HttpResponse:
    entry = codec.decode(get_object_or_404(_own(request, key).entries, seq=seq).record)
    if not isinstance(entry, Message):
        raise Http404
    return _download(entry.raw, "application/octet-stream", f"message-{seq}.bin")


@require_POST
def delete(request: HttpRequest, key: str) -> HttpResponse:
    # A live bench would only write it all back.
    async_to_sync(benches.discard)(visitor_of(request), key)
    StoredTrace.objects.open_to(visitor_of(request)).filter(key=key).delete()
    return redirect("sandbox:traces")


@require_POST
def share(request: HttpRequest, key: str) -> HttpResponse:
    stored = _own(request, key)
    through = request.POST.get("through", "")
    # Only as much as the learner was looking at.
    seen = min(int(through[:9]), stored.length) if through.isdecimal() else stored.length
    stored.shares.get_or_create(through=seen)
    return redirect("sandbox:trace", key)


@require_POST
def withdraw(request: HttpRequest, key: str, token: str) -> HttpResponse:
    _own(request, key).shares.filter(token=token).delete()
    return redirect("sandbox:trace", key)


@require_safe
def shared(request: HttpRequest, token: str, suffix: str = "") -> HttpResponse:
    link = get_object_or_404(Share.objects.select_related("trace"), token=token)
    if suffix:
        return _export(link.trace, link.through, suffix)
    return _viewer(request, link.trace, link.through, own=False)
