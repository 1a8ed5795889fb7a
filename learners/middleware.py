from collections.abc import Awaitable, Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_cache_control
from django.utils.decorators import async_only_middleware

from learners.identity import COOKIE, Visitor, visitor_of

Handler = Callable[[HttpRequest], Awaitable[HttpResponseBase]]

#: The longest life that browsers give a cookie. Each page renews it.
LIFETIME = timedelta(days=400)


@async_only_middleware
def learner_middleware(get_response: Handler) -> Handler:
    """Give every request a `Visitor`, and every page its cookie."""

    async def middleware(request: HttpRequest) -> HttpResponseBase:
        request.META["wirelab.visitor"] = Visitor.from_cookies(request.COOKIES) or Visitor.new()
        response = await get_response(request)
        # Another site's form or frame arrives without the cookie. Answering it with a new one
        # would cut the learner off from their progress.
        own_page = request.headers.get("Sec-Fetch-Dest", "document") == "document"
        if request.method == "GET" and own_page and response.status_code < 400:
            response.set_cookie(
                COOKIE,
                visitor_of(request).cookie,
                max_age=LIFETIME,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        patch_cache_control(response, private=True, no_cache=True)
        return response

    return middleware
