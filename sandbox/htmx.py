from django.http import HttpRequest


def by_htmx(request: HttpRequest) -> bool:
    """Whether a part of a page will do. Without JavaScript, the same address gives a whole one."""
    return "HTTP_HX_REQUEST" in request.META
