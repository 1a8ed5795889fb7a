"""Reads the steps of a mission: those of an `mcp` block, with a few keys more."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from lessons.missions import keys
from lessons.missions.model import Cue
from sandbox.host.steps import KeyPath, ScriptError, Step, parse_steps

STEP_KEYS = [field.name for field in fields(Step) if field.name != "path"]
SERVER_KEYS = ("server", "transport", "era", "user", "fault")
USERS = ("alice", "bob")


def read_step(data: dict[str, Any], path: KeyPath, names: list[str]) -> Step:
    """One step, which may refer to earlier steps with these names."""
    earlier = [{"name": name, "method": "tools/list"} for name in names]
    try:
        step = parse_steps([*earlier, data])[-1]
    except ScriptError as error:
        raise ScriptError(str(error), (*path, *error.path[1:])) from None
    keys.one_of(step.user, (*path, "user"), "user", USERS)
    return replace(step, path=path)


class CueReader:
    def __init__(
        self,
        servers: dict[str, Step],
        capabilities: frozenset[str],
        form: bool,
        inline: Callable[[str], str],
    ) -> None:
        self._servers, self._capabilities = servers, capabilities
        self._form, self._inline = form, inline

    def _step(self, data: dict[str, Any], path: KeyPath, names: list[str]) -> Step:
        """A step goes to the mission's first server, and reaches it as the mission does."""
        name = data.get("server", next(iter(self._servers)))
        usual = self._servers[keys.one_of(name, (*path, "server"), "mission server", self._servers)]
        shared = {key: getattr(usual, key) for key in SERVER_KEYS}
        shared["capabilities"] = sorted(self._capabilities)
        own = {key: value for key, value in data.items() if key in STEP_KEYS}
        if own.keys() <= {"say"} and (own or "remark" in data):
            return replace(usual, path=path, say=keys.text_at(own, "say", path))
        return read_step(shared | own, path, names)

    def _cue(self, value: Any, path: KeyPath, earlier: list[Cue], *extra: str) -> Cue:
        data = keys.mapping(value, path, "A step", ["method", *STEP_KEYS, *extra])
        step = self._step(data, path, [cue.step.name for cue in earlier])
        return Cue(step=step, remark=keys.text_at(data, "remark", path))

    def start(self, data: dict[str, Any]) -> list[Cue]:
        cues: list[Cue] = []
        for value, path in keys.items(data, "start"):
            cues.append(self._cue(value, path, cues))
        return cues

    def model(self, data: dict[str, Any], prelude: list[Cue]) -> list[Cue]:
        cues: list[Cue] = []
        for value, path in keys.items(data, "model"):
            cue = self._cue(value, path, prelude + cues, "remark", "if_allowed", "if_denied")
            if cue.step.by_hand or "consent" in value:
                problem = "The model only proposes: the host writes the request, and the learner "
                raise ScriptError(problem + "decides. Keep to `method` and `params`.", path)
            if "previous" in cue.needs:
                advice = "Give that step a `name`, and refer to it by that."
                raise ScriptError(f"The model’s previous step may be passed over. {advice}", path)
            allowed, denied = (
                keys.one_of(value[key], (*path, key), "earlier call named", _calls(cues))
                if key in value
                else ""
                for key in ("if_allowed", "if_denied")
            )
            cues.append(replace(cue, by_model=True, if_allowed=allowed, if_denied=denied))
        return [*cues[:-1], *(replace(cue, last=True) for cue in cues[-1:])]

    def attempt(
        self, data: dict[str, Any], key: str, prelude: list[Cue], model: list[Cue]
    ) -> list[Cue]:
        """A solution or a pitfall: what a learner does."""
        cues: list[Cue] = []
        for value, path in keys.items(data, key):
            if isinstance(value, dict) and "model" in value:
                cues += _decided(keys.mapping(value, path, "This step", ["model"]), path, model)
                continue
            cue = self._cue(value, path, prelude + cues, "remark", "by_hand", "model")
            by_hand = keys.flag(value, "by_hand", path) or not self._form
            if by_hand and cue.sends and not cue.step.by_hand:
                # Any edit makes a step go as from the raw editor. This one changes nothing.
                cue = replace(cue, step=replace(cue.step, envelope={"jsonrpc": "2.0"}))
            cues.append(replace(cue, remark=self._inline(cue.remark)))
        return cues


def _calls(model: list[Cue]) -> list[str]:
    return [cue.step.name for cue in model if cue.step.name and cue.step.method == "tools/call"]


def _decided(data: dict[str, Any], path: KeyPath, model: list[Cue]) -> list[Cue]:
    """The model's cues, with the learner's decision on each call."""
    decisions, path = data["model"], (*path, "model")
    if not model:
        raise ScriptError("This mission has no `model` to play. Add one, or remove this.", path)
    if not isinstance(decisions, dict):
        raise ScriptError("Give decisions by name, as in {leak: deny}, or {} to allow all.", path)
    for name, decision in decisions.items():
        keys.one_of(name, (*path, name), "call of the model’s named", _calls(model))
        keys.one_of(decision, (*path, name), "decision", ("once", "always", "deny"))
    return [
        replace(cue, step=replace(cue.step, consent=decisions.get(cue.step.name, "once")))
        for cue in model
    ]
