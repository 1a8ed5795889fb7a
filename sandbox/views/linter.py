"""The linter's own pages: one to give it a log, and one that lists its rules."""

from collections import defaultdict

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from learners.identity import visitor_of
from learners.models import Learner
from sandbox import quota
from sandbox.models import StoredTrace
from sandbox.throttle import Throttle
from sandbox.wire.lint import RULES, Rule, examples
from sandbox.wire.logs import UnreadableLog, read_log
from sandbox.wire.masking import masked_trace
from sandbox.wire.trace import Trace

MAX_BYTES = 10 * 1024 * 1024
MAX_ENTRIES = 20_000
UPLOADS_A_MINUTE = 60
_uploads = Throttle(UPLOADS_A_MINUTE, name="uploads")

_TOO_LARGE = (
    f"This page takes up to {MAX_BYTES >> 20} MB and {MAX_ENTRIES:,} messages. "
    "`wirelab lint` takes more."
)


def _given_log(request: HttpRequest) -> tuple[str, Trace]:
    text, file = request.POST.get("text", ""), request.FILES.get("file")
    if not _uploads.allow(visitor_of(request).id):
        raise UnreadableLog(f"That is over {UPLOADS_A_MINUTE} logs a minute; wait a moment.")
    if refusal := quota.refusal(visitor_of(request)):
        raise UnreadableLog(refusal)
    if file is not None and text.strip():
        raise UnreadableLog("There is both pasted text and a file. Give one or the other.")
    if file is None and not text.strip():
        raise UnreadableLog("Paste a log into the box, or choose a file.")
    if file is not None and (file.size or 0) > MAX_BYTES:
        raise UnreadableLog(_TOO_LARGE)
    trace = read_log(text.encode() if file is None else file.read())
    if len(trace) > MAX_ENTRIES:
        raise UnreadableLog(_TOO_LARGE)
    return ("A pasted log" if file is None else str(file.name)[:200]), trace


@require_http_methods(["GET", "HEAD", "POST"])
def lint(request: HttpRequest) -> HttpResponse:
    context: dict[str, object] = {"rule_count": len(RULES)}
    if request.method != "POST":
        return render(request, "sandbox/lint.html", context)
    try:
        title, trace = _given_log(request)
    except UnreadableLog as error:
        context |= {"error": str(error), "text": request.POST.get("text", "")}
        return render(request, "sandbox/lint.html", context, status=400)
    # A log holds real credentials, which we have no business keeping.
    entries = masked_trace(trace).entries
    with transaction.atomic():
        learner = Learner.objects.enrol(visitor_of(request))
        stored = StoredTrace.objects.create(learner=learner, title=title, imported=True)
        StoredTrace.objects.extend({stored: entries})
    return redirect("sandbox:trace", stored.key)


@require_safe
def rules(request: HttpRequest) -> HttpResponse:
    topics: dict[str, list[Rule]] = defaultdict(list)
    for each in RULES:
        topics[each.topic].append(each)
    return render(request, "sandbox/rules.html", {"topics": dict(topics), "count": len(RULES)})


@require_safe
def rule(request: HttpRequest, rule_id: str) -> HttpResponse:
    found = next((each for each in RULES if each.id == rule_id), None)
    if found is None:
        raise Http404
    failing, passing = examples(found)
    context = {"rule": found, "failing": failing, "passing": passing}
    return render(request, "sandbox/rule.html", context)
