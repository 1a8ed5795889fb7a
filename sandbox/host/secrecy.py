"""Keeps a server's configured headers out of drafts, and an operator's out of the trace."""

import re

import httpx

from sandbox.host.requests import MASK
from sandbox.host.servers import HttpServer
from sandbox.wire.trace import Headers

#: Shorter values are settings such as `eu` or `2026-07-28`, which turn up in honest answers.
_SHORTEST_SECRET = 12


class Secrecy:
    def __init__(self, server: HttpServer) -> None:
        self._masked = server.headers_from == "operator"
        self._secret = () if server.headers_from == "learner" else server.headers
        #: The headers that belong in a draft, where the learner may change or remove them.
        self.public = () if self._secret else server.headers
        self._query = httpx.URL(server.url).params if self._masked else httpx.QueryParams()
        values = [value for name, value in self._secret if not _describes_content(name)]
        words = {word for value in (*values, *self._query.values()) for word in value.split()}
        long = sorted((w for w in words if len(w) >= _SHORTEST_SECRET), key=len, reverse=True)
        pattern = "|".join(map(re.escape, long)).encode()
        self._echo = re.compile(pattern) if long and self._masked else None

    def missing_from(self, headers: Headers) -> tuple[Headers, Headers]:
        """The secret headers to add to a request: as they are sent, and as they are recorded."""
        given = {name.lower() for name, _ in headers}
        added = tuple(header for header in self._secret if header[0].lower() not in given)
        return added, tuple((name, MASK) for name, _ in added) if self._masked else added

    def url(self, url: httpx.URL) -> str:
        for name in self._query:
            if name in url.params:
                url = url.copy_set_param(name, MASK)
        return str(url)

    def scrub(self, received: bytes) -> bytes:
        """Servers quote a key back in their errors."""
        return self._echo.sub(MASK.encode(), received) if self._echo else received


def _describes_content(name: str) -> bool:
    return name.lower() in ("accept", "content-type")
