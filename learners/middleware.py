from collections.abc import Callable
from datetime import timedelta
from functools import partial
from urllib.parse import quote

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_cache_control, patch_vary_headers

from learners import expiry
from learners.identity import COOKIE, SIGNED_IN, Visitor, become, visitor_of
from learners.models import Device

Handler = Callable[[HttpRequest], HttpResponseBase]

#: The longest life that browsers give a cookie. Each page renews it.
LIFETIME = timedelta(days=400)
#: Read by account.js, because a lesson's page is the same for every reader. It grants nothing.
WHO_COOKIE = "wirelab_who"


def _identify(request: HttpRequest) -> Visitor:
    if not (visitor := Visitor.from_cookies(request.COOKIES)):
        return Visitor.new()
    if visitor.cookie.startswith(SIGNED_IN):
        visitor = Device.objects.recognise(visitor)
    expiry.note(visitor)
    return visitor


def _give_cookies(request: HttpRequest, response: HttpResponseBase, visitor: Visitor) -> None:
    give = partial(
        response.set_cookie, max_age=LIFETIME, secure=settings.SESSION_COOKIE_SECURE, samesite="Lax"
    )
    give(COOKIE, visitor.cookie, httponly=True)
    who = f"{visitor.browser[:8]}:{quote(visitor.username)}"
    if request.COOKIES.get(WHO_COOKIE) != who:
        give(WHO_COOKIE, who)


def learner_middleware(get_response: Handler) -> Handler:
    """Give every request a `Visitor`, and every page its cookie."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        arrived = _identify(request)
        become(request, arrived)
        response = get_response(request)
        visitor = visitor_of(request)
        # Another site's form or frame arrives without the cookie. Answering it with a new one
        # would cut the learner off from their progress.
        own_page = request.headers.get("Sec-Fetch-Dest", "document") == "document"
        renewed = request.method == "GET" and own_page and response.status_code < 400
        if renewed or visitor is not arrived:
            _give_cookies(request, response, visitor)
        # The back button must not show one person's pages to the next.
        patch_vary_headers(response, ["Cookie"])
        patch_cache_control(response, private=True, no_cache=True)
        if visitor.sign_in:
            patch_cache_control(response, no_store=True)
        return response

    return middleware
