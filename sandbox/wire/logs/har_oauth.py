"""Picks out of a capture the OAuth exchanges that belong to its MCP servers.

A browser's capture may hold other sign-ins, which MCP's rules do not govern. Sign-in forms are
never picked, because they hold passwords.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable

from sandbox.wire import oauth
from sandbox.wire.trace import Message
from sandbox.wire.values import array, string


def _site(url: object) -> str:
    return oauth.canonical(oauth.origin_of(str(url)))


def oauth_lanes(
    exchanges: Iterable[tuple[Message, Callable[[], Message]]], endpoints: Collection[str]
) -> Iterable[str | None]:
    """For each exchange, in order: the address whose lifeline it is on, or None.

    Responses come as functions, so that the bodies of a page's images are never decoded.
    """
    documents: dict[str, str] = {}
    known: set[str] = set()
    ordered = sorted((oauth.canonical(each), each) for each in endpoints)
    sites = set(map(_site, endpoints))

    def endpoint_within(resource: str) -> str | None:
        at = bisect_left(ordered, (oauth.canonical(resource),))
        return next((url for _, url in ordered[at : at + 1] if oauth.covers(resource, url)), None)

    for request, response in exchanges:
        assert request.http
        url, step = oauth.endpoint(request.http.url), oauth.step_of(request)
        fields = oauth.parameters(request)
        origin = oauth.origin_of(url)
        if url in endpoints and (address := oauth.challenge(response()).get("resource_metadata")):
            documents[oauth.endpoint(address)] = url
        if request.http.method == "GET" and (step is oauth.RESOURCE_METADATA or url in documents):
            sites.update(map(_site, array(response().json, "authorization_servers")))
            yield documents.get(url) or endpoint_within(origin) or origin
        elif step is oauth.SERVER_METADATA and _site(url) in sites:
            body = response().json
            known |= {oauth.endpoint(string(body, name)) for name in oauth.ENDPOINTS}
            yield origin
        elif step and (url in known or endpoint_within(fields.get("resource", "-"))):
            known.add(oauth.endpoint(fields.get("redirect_uri", "")))
            yield origin
        else:
            yield None
