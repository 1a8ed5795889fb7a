"""Looks into what a step brought about, by dotted path, and compares it with what was expected."""

from dataclasses import dataclass
from typing import Any

from sandbox.host.steps import KeyPath
from sandbox.wire import jsontext


@dataclass(frozen=True)
class Unmet:
    sentence: str
    path: KeyPath

    def __str__(self) -> str:
        return self.sentence


def look_up(value: Any, dotted: str) -> Any:
    """The value at a path such as `result.content.0.text`, or None. Keys may hold dots."""
    if not dotted:
        return value
    if isinstance(value, list):
        first, _, rest = dotted.partition(".")
        if first == "length":
            return len(value)
        index = int(first) if first.removeprefix("-").isdecimal() else len(value)
        return look_up(value[index], rest) if -len(value) <= index < len(value) else None
    if isinstance(value, dict):
        keys = [key for key in value if f"{dotted}.".startswith(f"{key}.")]
        if keys:
            key = max(keys, key=len)
            return look_up(value[key], dotted[len(key) + 1 :])
    return None


def fact(facts: dict[str, Any], dotted: str) -> Any:
    return look_up(facts, dotted.lower() if dotted.startswith("headers.") else dotted)


def _show(value: Any) -> str:
    text = "nothing" if value is None else jsontext.dumps(value)
    return text if len(text) <= 200 else text[:200] + "…"


def disappointment(facts: dict[str, Any], dotted: str, wanted: Any) -> str | None:
    """A sentence, if the value at the path is not what was wanted."""
    found = fact(facts, dotted)
    match wanted:
        case {"exists": bool(exists)} if len(wanted) == 1:
            met, wish = (found is not None) == exists, "exist" if exists else "be absent"
        case {"contains": part} if len(wanted) == 1:
            whole = found if isinstance(found, str) else jsontext.dumps(found)
            met, wish = found is not None and str(part) in whole, f"contain {_show(part)}"
        case bool() if dotted == "failure":
            met, wish = (found is not None) == wanted, "exist" if wanted else "be absent"
        case False:
            # The protocol's flags, such as isError, are false when they are left out.
            parent = fact(facts, dotted.rpartition(".")[0])
            met, wish = found is False or (found is None and parent is not None), "be false"
        case _:
            met = found == wanted and isinstance(found, bool) == isinstance(wanted, bool)
            wish = "be absent" if wanted is None else f"be {_show(wanted)}"
    if met:
        return None
    sentence = f"Expected `{dotted}` to {wish}, but found {_show(found)}."
    if found is None and facts["error"]:
        return f"{sentence} The server answered with the error {_show(facts['error'])}."
    return f"{sentence} {facts['failure']}" if found is None and facts["failure"] else sentence
