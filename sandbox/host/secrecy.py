"""Keeps a server's configured headers out of drafts, and an operator's secrets out of the trace."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import httpx

from sandbox.host.requests import MASK
from sandbox.host.servers import HttpServer, StdioServer
from sandbox.wire.trace import Headers, HttpHead

#: Shorter values are settings such as `eu` or `2026-07-28`, which turn up in honest answers.
_SHORTEST_SECRET = 12
_SHORTEST_CREDENTIAL = 4
_CREDENTIAL = re.compile("auth|key|token|secret|password|cookie", re.IGNORECASE)
#: For a child, whose `MAX_TOKENS=4096` is no secret.
_SHORTEST_SETTING = 8
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")

Scrub = Callable[[bytes], bytes]


class Secrecy:
    def __init__(self, server: HttpServer) -> None:
        self._masked = server.headers_from == "operator"
        self._secret = () if server.is_bundled else server.headers
        #: The headers that belong in a draft, where the learner may change or remove them.
        self.public = () if self._secret else server.headers
        self._query = httpx.URL(server.url).params if self._masked else httpx.QueryParams()
        words = {_secret_in(*pair) for pair in (*self._secret, *self._query.multi_items())} - {""}
        #: Servers quote a key back in their errors.
        self.scrub = _scrubber(words if self._masked else set())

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

    def head(self, response: httpx.Response) -> HttpHead:
        """As recorded. Latin-1 keeps every byte, where httpx would guess an encoding."""
        headers = tuple(
            (name.decode("latin-1"), self.scrub(value).decode("latin-1"))
            for name, value in response.headers.raw
        )
        return HttpHead(headers, status=response.status_code)


def _scrubber(words: set[str]) -> Scrub:
    pattern = "|".join(map(re.escape, sorted(words, key=len, reverse=True))).encode()
    return partial(re.compile(pattern).sub, MASK.encode()) if words else bytes


def child_scrubber(server: StdioServer) -> Scrub:
    """Hides the credentials that a child was started with, which it may log or quote."""
    options = [pair for pair in pairwise(server.command) if re.fullmatch(r"-[\w-]+", pair[0])]
    settings = [*server.env, *options, *(word.partition("=")[::2] for word in server.command)]
    named = {value.rpartition(" ")[2] for name, value in settings if _CREDENTIAL.search(name)}
    passwords = _PASSWORD_IN_URL.findall(" ".join([*server.command, *dict(server.env).values()]))
    return _scrubber({word for word in (*named, *passwords) if len(word) >= _SHORTEST_SETTING})


def _secret_in(name: str, value: str) -> str:
    """The part of a header or query value to look for in answers, if any."""
    word = value.rpartition(" ")[2]
    shortest = _SHORTEST_CREDENTIAL if _CREDENTIAL.search(name) else _SHORTEST_SECRET
    return word if len(word) >= shortest and name.lower() not in ("accept", "content-type") else ""
