"""What a step stands for: a request, raw bytes, and a user who answers as it says."""

from dataclasses import replace
from typing import Any

from sandbox.host.envelope import encode
from sandbox.host.host import Host
from sandbox.host.requests import RawRequest, Request
from sandbox.host.steps import ScriptError, Step, suggest
from sandbox.host.user import ConsentRequest, Decision, InputRequest, Unattended, User
from sandbox.wire import jsontext, protocol
from sandbox.wire.headers import METHOD_HEADER, NAME_HEADER

_META_KEYS = {
    key.partition("/")[2]: key
    for key in (
        protocol.VERSION_KEY,
        protocol.CLIENT_INFO_KEY,
        protocol.CAPABILITIES_KEY,
        protocol.LOG_LEVEL_KEY,
    )
}
_ACTIONS = ("accept", "decline", "cancel")


def request_of(step: Step) -> Request:
    params = step.params
    if step.meta:
        params = params | {"_meta": {_META_KEYS.get(k, k): v for k, v in step.meta.items()}}
    return Request(step.server, step.method, params, follow=step.follow, use_cache=step.cache)


def raw_request(host: Host, step: Step) -> RawRequest:
    """The host's draft, with the step's changes made to it."""
    if step.raw is None and step.method:
        raw = host.draft(request_of(step))
        body = jsontext.loads(raw.body.decode()) | step.envelope
    else:
        raw, body = _draft_around(host, step), {}
    for name in step.omit:
        raw = _omit(name, raw, body, step)
    if body:
        raw = replace(raw, body=encode(body, indent=None if step.transport == "stdio" else 2))
    for name, value in step.headers.items():
        text = value if isinstance(value, str | None) else jsontext.dumps(value)
        raw = raw.with_header(name, text)
    return replace(raw, http_method=step.http_method)


def _draft_around(host: Host, step: Step) -> RawRequest:
    """The step's own text, under the headers that suit as much of it as can be read."""
    text = step.raw or ""
    try:
        body = jsontext.loads(text)
    except jsontext.NotJson:
        body = None
    method, params = jsontext.dig(body, "method"), jsontext.dig(body, "params")
    method = method if isinstance(method, str) else step.method
    raw = host.draft(Request(step.server, method, params if isinstance(params, dict) else {}))
    if not method:
        raw = raw.with_header(METHOD_HEADER, None).with_header(NAME_HEADER, None)
    return replace(raw if text else raw.with_header("Content-Type", None), body=text.encode())


def _omit(name: str, raw: RawRequest, body: dict[str, Any], step: Step) -> RawRequest:
    params = jsontext.dig(body, "params")
    places = [p for p in (body, params, jsontext.dig(params, "_meta")) if isinstance(p, dict)]
    for place in places:
        if (key := name if name in place else _META_KEYS.get(name, name)) in place:
            del place[key]
            return raw
    without = raw.with_header(name, None)
    if without == raw:
        present = [key.rpartition("/")[2] for place in places for key in place]
        advice = suggest(name, present + [header for header, _ in raw.headers])
        raise ScriptError(f"The request has no `{name}` to omit. {advice}", (*step.path, "omit"))
    return without


class ScriptedUser:
    def __init__(self, step: Step, person: User) -> None:
        self._answers = step.answers.copy()
        self._otherwise = person if step.consent == "ask" else Unattended(step.consent)

    async def consent(self, ask: ConsentRequest) -> Decision:
        return await self._otherwise.consent(ask)

    async def answer(self, ask: InputRequest) -> dict[str, Any]:
        if isinstance(self._answers, dict):
            given = self._answers.get(ask.key)
        else:
            given = self._answers.pop(0) if self._answers else None
        match ask.method, given:
            case "elicitation/create", str():
                return {"action": given}
            case "elicitation/create", dict() if given.get("action") not in _ACTIONS:
                return {"action": "accept", "content": given}
            case "sampling/createMessage", str():
                content = {"type": "text", "text": given}
                return {"role": "assistant", "content": content, "model": "scripted"}
            case "roots/list", list():
                return {"roots": [{"uri": uri} for uri in given]}
            case _, dict():
                return given
        return await self._otherwise.answer(ask)
