from typing import Any

from django import template
from django.core.handlers.asgi import ASGIRequest
from django.template import Context
from django.utils.safestring import SafeString

from sandbox.addresses import own_url, public_url
from sandbox.display import text
from sandbox.display.inspection import Inspection
from sandbox.display.rows import Rows
from sandbox.wire.protocol import spec_url
from sandbox.wire.trace import Trace

register = template.Library()
register.filter("spec_url", spec_url)
register.filter("with_code", text.with_code)
register.filter("highlighted", text.highlighted)


@register.filter
def revealed(value: object) -> SafeString:
    return text.revealed(str(value))


@register.inclusion_tag("sandbox/recorded.html", takes_context=True)
def recorded_trace(
    context: Context, trace: Trace, open_last: bool = False, open_findings: bool = False
) -> dict[str, Any]:
    """A short, finished trace whose arrows open in place. It needs no script and no socket."""
    request = context.get("request")
    urls = ("", "")
    if isinstance(request, ASGIRequest):
        urls = (own_url(request.scope), public_url(request.get_host()))
    rows = Rows(trace.entries)
    # A session's closing DELETE comes later than the answer that the reader is after.
    last = max(
        ((message.kind != "empty", message.seq) for message in trace.messages()), default=(0, 0)
    )[1]
    flagged = (row.seq for row in rows if row.findings)
    return {
        "head": rows.head,
        "open": {last if open_last else 0, *(flagged if open_findings else ())},
        "rows": [(row, Inspection(trace, trace[row.seq], row.findings, *urls)) for row in rows],
    }
