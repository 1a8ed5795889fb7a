"""The site as an OAuth client of the owner's own server: its description, and the way back."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_safe

from learners.identity import visitor_of
from reference_server.authorization import lab
from sandbox.addresses import public_url
from sandbox.panel.benches import benches
from sandbox.panel.stepper import StepAsk, identity_at


@require_safe
def client_document(request: HttpRequest) -> HttpResponse:
    identity = identity_at(public_url(request.get_host()))
    if not identity.document_url:
        raise Http404
    # The SDK's name for the one path that all issuers share.
    redirect_uri = identity.redirect_uri.replace("{issuer_hash}", "cimd")
    return JsonResponse(lab.client_document(identity.document_url, [redirect_uri]))


@never_cache
@require_GET
async def callback(request: HttpRequest, issuer: str) -> HttpResponse:
    """Async, because benches live on the event loop. Only this browser's own are looked at."""
    asks = [ask for bench in benches.of(visitor_of(request)) for ask in bench.asks.open.values()]
    url = request.build_absolute_uri()
    taken = any(isinstance(ask, StepAsk) and ask.take_callback(url) for ask in asks)
    # Away from this address, so that the code stays in no history and no Referer.
    return redirect("sandbox:oauth-returned" if taken else "sandbox:oauth-unexpected")


@require_safe
def returned(request: HttpRequest, taken: bool) -> HttpResponse:
    context = {"taken": taken}
    return render(request, "sandbox/oauth_returned.html", context, status=200 if taken else 400)
