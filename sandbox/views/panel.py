import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from learners.identity import visitor_of
from learners.models import Learner
from reference_server import catalog
from sandbox.models import new_key
from sandbox.panel import connections
from sandbox.panel.watching import WATCHABLE


@require_safe
def panel(request: HttpRequest) -> HttpResponse:
    """Each visit gets a trace of its own. The page puts its key in the address, for reloads."""
    key = request.GET.get("trace", "")
    key = key if re.fullmatch(r"[0-9a-f]{16}", key) else new_key()
    owner = Learner.objects.is_owner(visitor_of(request))
    context = {
        "key": key,
        "socket": f"/sandbox/socket/{key}",
        "query": request.GET.urlencode(),
        "owner": owner,
        "bundled": [server for server in catalog.BUNDLED.values() if server.name != "mystery"],
        "listed": connections.listed(owner=owner),
        "watchable": WATCHABLE,
    }
    return render(request, "sandbox/sandbox.html", context)
