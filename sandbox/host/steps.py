"""Reads the steps of a script from loaded YAML. `sandbox.host.script` documents the keys."""

import datetime
import difflib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, Literal

from sandbox.host.capabilities import CAPABILITIES, DEFAULT_CAPABILITIES
from sandbox.host.context import EraChoice
from sandbox.host.oauth.guide import REGISTRATIONS, Extent
from sandbox.host.oauth.spoils import SPOILS
from sandbox.host.sendable import HTTP_METHODS
from sandbox.host.user import Decision
from sandbox.wire import jsontext

KeyPath = tuple[str | int, ...]

#: What `expect` and `${…}` can look at.
FACTS = (
    "result",
    "error",
    "status",
    "headers",
    "request",
    "notifications",
    "failure",
    "denied",
    "era",
    "oauth",
)
#: The keys in which `${…}` stands for a value from an earlier step.
FILLABLE = ("params", "meta", "envelope", "headers", "raw", "answers", "expect")
REFERENCE = re.compile(r"\$\{([\w-]+)\.([^{}]+)\}")


class ScriptError(ValueError):
    """A mistake in a script. `path` leads from the top of the YAML to the key at fault."""

    def __init__(self, sentence: str, path: KeyPath = ()) -> None:
        super().__init__(sentence)
        self.path = path


@dataclass(frozen=True, kw_only=True)
class Step:
    #: Where the step is in the YAML: () for a lone step, or ("steps", 2).
    path: KeyPath = ()
    name: str = ""
    server: str = "demo"
    transport: Literal["http", "stdio"] = "http"
    era: EraChoice = "auto"
    user: str = "alice"
    fault: str | None = None
    capabilities: frozenset[str] = DEFAULT_CAPABILITIES
    say: str = ""
    method: str = ""
    params: dict[str, Any] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)
    envelope: dict[str, Any] = field(default_factory=dict)
    headers: dict[str, Any] = field(default_factory=dict)
    omit: tuple[str, ...] = ()
    http_method: str = "POST"
    raw: str | None = None
    consent: Decision | Literal["ask"] = "once"
    answers: list[Any] | dict[str, Any] = field(default_factory=list)
    oauth: Extent | Literal["ask"] = "all"
    registration: str = ""
    spoil: str = ""
    follow: bool = True
    cache: bool = False
    cancel_after: int | None = None
    background: bool = False
    expect: dict[str, Any] = field(default_factory=dict)

    @property
    def by_hand(self) -> bool:
        """Whether it is sent as raw mode would: once, as written, with no consent."""
        edited = self.envelope or self.headers or self.omit or self.http_method != "POST"
        return bool(edited) or self.raw is not None


def suggest(word: Any, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(str(word), choices, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from {', '.join(choices)}."


Reader = Callable[[Any, KeyPath], Any]


def _typed(words: str, *kinds: type) -> Reader:
    def read(value: Any, path: KeyPath) -> Any:
        if type(value) not in kinds:
            raise ScriptError(f"`{path[-1]}` must be {words}.", path)
        return value

    return read


def _one_of(*choices: str) -> Reader:
    def read(value: Any, path: KeyPath) -> Any:
        if value not in choices:
            raise ScriptError(f"`{path[-1]}` can't be `{value}`. {suggest(value, choices)}", path)
        return value

    return read


_text = _typed("text; put it in quotes", str)
_flag = _typed("true or false", bool)
_mapping = _typed("a mapping, such as {name: value}", dict)


def _names(value: Any, path: KeyPath) -> tuple[str, ...]:
    names = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        raise ScriptError(f"`{path[-1]}` must be a list of names.", path)
    return tuple(names)


def _capabilities(value: Any, path: KeyPath) -> frozenset[str]:
    return frozenset(_one_of(*CAPABILITIES)(name, path) for name in _names(value, path))


def _count(value: Any, path: KeyPath) -> int:
    if type(value) is not int or value < 1:
        raise ScriptError(f"`{path[-1]}` must be a number of notifications, 1 or more.", path)
    return value


def _check_fact(dotted: str, path: KeyPath) -> None:
    if (root := dotted.partition(".")[0]) not in FACTS:
        raise ScriptError(f"A step has no `{root}` to look at. {suggest(root, FACTS)}", path)


def _expectations(value: Any, path: KeyPath) -> Any:
    for dotted in _mapping(value, path):
        _check_fact(dotted, (*path, dotted))
    return value


_READERS: dict[str, Reader] = {
    "name": _text,
    "server": _text,
    "transport": _one_of("http", "stdio"),
    "era": _one_of("auto", "modern", "legacy", "sse"),
    "user": _text,
    "fault": _typed("a fault's name", str, type(None)),
    "capabilities": _capabilities,
    "say": _text,
    "method": _text,
    "params": _mapping,
    "meta": _mapping,
    "envelope": _mapping,
    "headers": _mapping,
    "omit": _names,
    "http_method": _one_of(*HTTP_METHODS),
    "raw": _text,
    "consent": _one_of("once", "always", "deny", "ask"),
    "answers": _typed("a list, or a mapping by the server's keys", list, dict),
    "oauth": _one_of("none", "metadata", "deny", "all", "ask"),
    "registration": _one_of(*REGISTRATIONS),
    "spoil": _one_of(*SPOILS),
    "follow": _flag,
    "cache": _flag,
    "cancel_after": _count,
    "background": _flag,
    "expect": _expectations,
}


def _as_json(value: Any, path: KeyPath) -> Any:
    """YAML reads an unquoted 2026-07-28 as a date, where the author means the text."""
    if len(path) > jsontext.MAX_DEPTH:
        raise ScriptError("This is nested too deeply, or refers to itself.", path[:1])
    if isinstance(value, dict):
        return {str(key): _as_json(item, (*path, str(key))) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item, (*path, index)) for index, item in enumerate(value)]
    if isinstance(value, datetime.date):
        return value.isoformat().replace("+00:00", "Z")
    if not (isinstance(value, str | int | None) or (isinstance(value, float) and isfinite(value))):
        raise ScriptError("JSON has no such value. Put it in quotes.", path)
    return value


def _read(data: Any, path: KeyPath) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ScriptError("A step is a mapping of keys, such as `method: tools/list`.", path)
    for key in data:
        if key not in _READERS:
            advice = suggest(key, _READERS if path else [*_READERS, "steps"])
            raise ScriptError(f"A step has no key `{key}`. {advice}", (*path, key))
    return {key: _READERS[key](value, (*path, key)) for key, value in data.items()}


def _check(step: Step, earlier: list[Step]) -> None:
    if not step.method and step.raw is None and step.http_method == "POST":
        raise ScriptError("A step needs a `method`, such as tools/list, or `raw` text.", step.path)
    if step.raw is not None and (step.params or step.meta or step.envelope):
        raise ScriptError(
            "`raw` is the whole body, so it can't go with `params`, `meta` or `envelope`.",
            (*step.path, "raw"),
        )
    if step.transport == "stdio" and (step.headers or step.http_method != "POST"):
        raise ScriptError("stdio has no headers and no HTTP method.", step.path)
    if step.spoil and (step.by_hand or step.oauth != "all"):
        raise ScriptError(
            "`spoil` needs the whole flow, so it can't go with `oauth` or a request sent wrongly.",
            (*step.path, "spoil"),
        )
    names = [each.name for each in earlier if each.name] + (["previous"] if earlier else [])
    if step.name in names:
        raise ScriptError(f"The name `{step.name}` is taken.", (*step.path, "name"))
    for key in FILLABLE:
        for name, dotted in REFERENCE.findall(jsontext.dumps(getattr(step, key))):
            if name not in names:
                advice = suggest(name, names) if names else "This is the first step."
                raise ScriptError(f"No earlier step is named `{name}`. {advice}", (*step.path, key))
            _check_fact(dotted, (*step.path, key))


def parse_steps(data: Any) -> list[Step]:
    """One step, a list of steps, or `steps:` beside the keys that they share."""
    data = _as_json(data, ())
    shared: dict[str, Any] = {}
    listed: list[tuple[KeyPath, Any]] = [((), data)]
    if isinstance(data, list):
        listed = [((index,), each) for index, each in enumerate(data)]
    elif isinstance(data, dict) and "steps" in data:
        each_step = _typed("a list of steps", list)(data.pop("steps"), ("steps",))
        listed = [(("steps", index), each) for index, each in enumerate(each_step)]
        shared = _read(data, ())
    if not listed:
        raise ScriptError("There are no steps. Add one, such as `method: tools/list`.")
    steps: list[Step] = []
    for path, each in listed:
        keys = shared | _read(each, path)
        if keys.get("method") == "subscriptions/listen" and "cancel_after" not in keys:
            keys["background"] = True
        step = Step(path=path, **keys)
        _check(step, steps)
        steps.append(step)
    return steps
