"""Picks out of a capture the OAuth exchanges that belong to its MCP servers.

A browser's capture may hold other sign-ins, which MCP's rules do not govern. Sign-in forms are
never picked, because they hold passwords.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from sandbox.wire import oauth
from sandbox.wire.trace import Message
from sandbox.wire.values import array, string


def oauth_lanes(
    exchanges: Iterable[tuple[Message, Callable[[], Message]]], endpoints: Collection[str]
) -> Iterable[str | None]:
    """For each exchange, in order: the address whose lifeline it is on, or None.

    Responses come as functions, so that the bodies of a page's images are never decoded.
    """
    documents: dict[str, str] = {}
    issuers: list[Any] = []
    known: set[str] = set()
    for request, response in exchanges:
        assert request.http
        url, step = oauth.endpoint(request.http.url), oauth.step_of(request)
        fields = oauth.parameters(request)
        origin = "/".join(url.split("/")[:3])
        if url in endpoints and (address := oauth.challenge(response()).get("resource_metadata")):
            documents[oauth.endpoint(address)] = url
        if request.http.method == "GET" and (step is oauth.RESOURCE_METADATA or url in documents):
            issuers += array(response().json, "authorization_servers")
            nearby = (each for each in sorted(endpoints) if oauth.covers(origin, each))
            yield documents.get(url) or next(nearby, origin)
        elif step is oauth.SERVER_METADATA and any(
            oauth.covers(origin, str(each)) for each in (*issuers, *endpoints)
        ):
            body = response().json
            known |= {oauth.endpoint(string(body, name)) for name in oauth.ENDPOINTS}
            yield origin
        elif step and (
            url in known or any(oauth.covers(fields.get("resource", "-"), e) for e in endpoints)
        ):
            known.add(oauth.endpoint(fields.get("redirect_uri", "")))
            yield origin
        else:
            yield None
