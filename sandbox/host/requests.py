"""What one asks of a host, and what comes of it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from sandbox.wire.trace import Headers, Message

#: What the trace shows in place of an operator's secret.
MASK = "[hidden]"

Cause = Literal[
    "connect",
    "died",
    "timeout",
    "limit",
    "nonsense",
    "redirect",
    "unauthorised",
    "status",
    "era",
    "capability",
    "refused",
    "task",
]


class Refused(ValueError):
    """The host will not send this. The message says why, in words fit to show."""


class Failure(Exception):
    """No usable answer came. The host turns it into a `failure` event."""

    def __init__(self, cause: Cause, sentence: str) -> None:
        super().__init__(sentence)
        self.cause = cause


@dataclass(frozen=True)
class Request:
    """A method and its parameters. The host adds the envelope, `_meta` and headers."""

    server: str
    method: str
    params: dict[str, Any] = field(default_factory=dict)
    #: The definition of the tool being called, for when the host has not listed it.
    tool: dict[str, Any] | None = None
    #: Whether to go on through pages, `input_required` rounds and task polls.
    follow: bool = True
    use_cache: bool = False


@dataclass(frozen=True)
class RawRequest:
    """Bytes to send as they are. stdio has no use for `headers` or `http_method`."""

    body: bytes
    headers: Headers = ()
    http_method: str = "POST"

    @classmethod
    def of(cls, message: Message) -> Self:
        """A past arrow, less the headers that sending adds again."""
        if message.http is None:
            return cls(message.raw)
        headers = tuple(
            (name, value)
            for name, value in message.http.headers
            if name.lower() not in ("host", "content-length") and value != MASK
        )
        return cls(message.raw, headers, message.http.method or "POST")

    def with_header(self, name: str, value: str | None) -> Self:
        """A copy with one header changed in its place, added or, given None, removed."""
        wanted = name.lower()
        kept = [header for header in self.headers if header[0].lower() != wanted]
        if value is not None:
            names = [key.lower() for key, _ in self.headers]
            kept.insert(names.index(wanted) if wanted in names else len(kept), (name, value))
        return replace(self, headers=tuple(kept))


@dataclass(frozen=True)
class Outcome:
    flow: int
    #: The last request sent, and its response.
    request: Message | None = None
    response: Message | None = None
    #: The final result, with pages merged and a task's result unwrapped.
    result: dict[str, Any] | None = None
    #: The JSON-RPC error, from a response or from a failed task.
    error: dict[str, Any] | None = None
    #: Why there is neither a result nor an error.
    failure: str | None = None
    denied: bool = False
