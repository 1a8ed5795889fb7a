"""Reads a `mission` block. docs/authoring.md documents its keys."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from lessons.course import yamltext
from lessons.course.mistakes import Mistake
from lessons.course.model import fingerprint
from lessons.missions import cases, keys
from lessons.missions.checks import CheckReader
from lessons.missions.cues import SERVER_KEYS, CueReader, read_step
from lessons.missions.model import DIFFICULTIES, KINDS, Case, Mission
from reference_server import catalog
from sandbox.host.steps import KeyPath, ScriptError, Step

KEYS = (
    *("id", "title", "goal", "kind", "difficulty", "servers", "capabilities", "form", "start"),
    *("model", "faults", "eras", "checks", "hints", "debrief", "solution", "pitfall"),
)
_NEEDS = {
    "id": "a name for its address, such as fix-the-header",
    "title": "a few words",
    "goal": "what the learner is to bring about",
    "solution": "steps that pass",
    "checks": "what the trace must hold",
    "pitfall": "a tempting attempt that must fail",
    "start": "the broken request",
}
#: What each kind needs besides an id, a title, a goal and a solution.
_KIND_NEEDS = {
    "do": ("checks", "pitfall"),
    "repair": ("checks", "pitfall", "start"),
    "diagnose": (),
    "defend": ("checks", "pitfall"),
}


def read(text: str, line: int, inline: Callable[[str], str]) -> Mission:
    """`line` is the fence's, and `inline` turns Markdown into HTML. Raises `Mistake`."""
    document = yamltext.read(text, line + 1)
    lines = {**document.lines, (): line}
    try:
        return _mission(keys.mapping(document.value, (), "A mission", KEYS), lines, inline)
    except ScriptError as error:
        raise Mistake(yamltext.line_of(lines, error.path), str(error)) from None


def _kind(data: dict[str, Any]) -> str:
    hides = "faults" in data or "eras" in data
    usual = "diagnose" if hides else "defend" if "model" in data else "do"
    kind = keys.one_of(data.get("kind", usual), ("kind",), "kind", KINDS)
    if hides != (kind == "diagnose"):
        raise ScriptError("`kind: diagnose` goes with `faults` or `eras` to hide.", ("kind",))
    for key in ("id", "title", "goal", "solution", *_KIND_NEEDS[kind]):
        if not data.get(key):
            raise ScriptError(f"This mission needs `{key}`: {_NEEDS[key]}.", (key,))
    return kind


def _cases(data: dict[str, Any]) -> tuple[Case, ...]:
    if "faults" in data and "eras" in data:
        raise ScriptError("A mission hides either `faults` or `eras`. Remove one.", ("eras",))
    key, known = ("eras", cases.ERAS) if "eras" in data else ("faults", cases.FAULTS)
    names = {keys.one_of(*item, key[:-1], known): None for item in keys.items(data, key)}
    if key in data and len(names) < 2:
        raise ScriptError(f"`{key}` needs two or more to draw from.", (key,))
    return tuple(known[name] for name in names)


def _server(value: Any, path: KeyPath) -> Step:
    data = {"server": value} if isinstance(value, str) else value
    data = keys.mapping(data, path, "A server", SERVER_KEYS)
    step = read_step(data | {"method": "tools/list"}, path, [])
    keys.one_of(step.server, (*path, "server"), "bundled server", catalog.BUNDLED)
    if step.transport == "stdio" and not catalog.BUNDLED[step.server].stdio:
        raise ScriptError(f"`{step.server}` does not run over stdio. Use http.", path)
    return replace(step, method="")


def _servers(data: dict[str, Any], hidden: tuple[Case, ...]) -> dict[str, Step]:
    listed = list(keys.items(data, "servers")) or [(hidden[0].server if hidden else "demo", ())]
    servers = {step.server: step for step in (_server(*item) for item in listed)}
    for case in hidden:
        if case.server not in servers:
            raise ScriptError(f"`servers` must include `{case.server}`.", ("servers",))
        fault = catalog.FAULTS.get(case.name)
        if fault and servers[case.server].transport not in fault.transports:
            remedy = f"Write `servers: {{server: broken, transport: {fault.transports[0]}}}`"
            raise ScriptError(
                f"`{case.name}` shows only over {fault.transports[0]}. {remedy}, or leave it out.",
                ("faults", hidden.index(case)),
            )
    return servers


def _mission(
    data: dict[str, Any], lines: Mapping[KeyPath, int], inline: Callable[[str], str]
) -> Mission:
    kind, hidden = _kind(data), _cases(data)
    if not re.fullmatch(r"[\w-]+", id := keys.text_at(data, "id")):
        raise ScriptError("An `id` is letters and digits, in words joined by hyphens.", ("id",))
    servers = _servers(data, hidden)
    offered = {key: data[key] for key in data.keys() & {"capabilities"}}
    capabilities = read_step(offered | {"method": "tools/list"}, (), []).capabilities
    form = keys.flag(data, "form", default=kind != "repair")
    cues = CueReader(servers, capabilities, form, inline)
    start = cues.start(data)
    prelude = start[:-1]
    model = cues.model(data, prelude)
    checks = CheckReader(servers, [cue.step.name for cue in prelude if cue.step.name], inline)
    setting = ("servers", "capabilities", "start", "model", "faults", "eras")
    return Mission(
        id=id,
        title=keys.text_at(data, "title"),
        goal_html=inline(keys.text_at(data, "goal")),
        kind=kind,
        difficulty=keys.one_of(
            data.get("difficulty", "easy"), ("difficulty",), "difficulty", DIFFICULTIES
        ),
        servers=tuple(servers.values()),
        capabilities=capabilities,
        form=form,
        prelude=tuple(prelude),
        start=start[-1].step if start else None,
        model=tuple(model),
        cases=hidden,
        checks=tuple(checks.read(*item) for item in keys.items(data, "checks")),
        hints_html=tuple(inline(keys.text(*item)) for item in keys.items(data, "hints")),
        debrief_html=inline(keys.text_at(data, "debrief")),
        solution=tuple(cues.attempt(data, "solution", prelude, model)),
        pitfall=tuple(cues.attempt(data, "pitfall", prelude, model)),
        version=fingerprint(repr([data.get(key) for key in setting])),
        lines=lines,
    )
