"""The "Break it" menu: classic mistakes, each made by changing a request that was right."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sandbox.host.envelope import encode
from sandbox.host.requests import RawRequest, Refused
from sandbox.wire import jsontext
from sandbox.wire.headers import METHOD_HEADER, NAME_HEADER, VERSION_HEADER
from sandbox.wire.protocol import VERSION_KEY

UNKNOWN_VERSION = "1999-01-01"


@dataclass(frozen=True)
class Mistake:
    key: str
    title: str
    #: Raises `Refused` if the request is already too broken to take this mistake.
    apply: Callable[[RawRequest], RawRequest]
    needs_http: bool = False


def _body(raw: RawRequest) -> dict[str, Any]:
    try:
        body = jsontext.loads(raw.body.decode(errors="replace"))
    except jsontext.NotJson:
        body = None
    if not isinstance(body, dict):
        raise Refused("This mistake needs a body that is one JSON object. Start from a new draft.")
    return body


def _with_body(raw: RawRequest, body: Any) -> RawRequest:
    # A stdio message must stay on one line.
    return replace(raw, body=encode(body, indent=2 if b"\n" in raw.body.strip() else None))


def _object(parent: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(parent.get(key), dict):
        parent[key] = {}
    child: dict[str, Any] = parent[key]
    return child


def _no_meta(raw: RawRequest) -> RawRequest:
    body = _body(raw)
    _object(body, "params").pop("_meta", None)
    return _with_body(raw, body)


def _unknown_version(raw: RawRequest) -> RawRequest:
    body = _body(raw)
    _object(_object(body, "params"), "_meta")[VERSION_KEY] = UNKNOWN_VERSION
    raw = _with_body(raw, body)
    return raw.with_header(VERSION_HEADER, UNKNOWN_VERSION) if raw.headers else raw


def _wrong_name(raw: RawRequest) -> RawRequest:
    if not any(name.lower() == NAME_HEADER.lower() for name, _ in raw.headers):
        raise Refused(
            f"This request has no {NAME_HEADER} to get wrong. Draft a tool call, a resource read "
            "or a prompt first."
        )
    return raw.with_header(NAME_HEADER, "something_else")


MISTAKES = {
    mistake.key: mistake
    for mistake in (
        Mistake("no-meta", "Leave out _meta", _no_meta),
        Mistake("wrong-name", f"Wrong {NAME_HEADER}", _wrong_name, needs_http=True),
        Mistake(
            "no-method-header",
            f"Leave out {METHOD_HEADER}",
            lambda raw: raw.with_header(METHOD_HEADER, None),
            needs_http=True,
        ),
        Mistake("unknown-version", "Unknown version", _unknown_version),
        Mistake("null-id", "Null id", lambda raw: _with_body(raw, _body(raw) | {"id": None})),
        Mistake("batch", "Send a batch", lambda raw: _with_body(raw, [_body(raw)])),
        Mistake(
            "wrong-accept",
            "Wrong Accept",
            lambda raw: raw.with_header("Accept", "text/html"),
            needs_http=True,
        ),
        Mistake(
            "not-json", "Cut the JSON short", lambda raw: replace(raw, body=raw.body.rstrip()[:-1])
        ),
    )
}
