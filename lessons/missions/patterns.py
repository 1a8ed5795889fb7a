"""Whether a moment fits a pattern. Values mean what they do in an `expect`, and a little more."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from lessons.missions.model import Pattern
from sandbox.host.expectations import disappointment, fact, look_up
from sandbox.host.steps import REFERENCE
from sandbox.wire import jsontext

OPERATORS = ("exists", "contains", "not", "any", "at_least", "at_most")

#: The facts of the moments that `${name.…}` can refer to.
Named = Mapping[str, dict[str, Any]]


class _Unknown(Exception):
    """A reference leads nowhere."""


def references(value: Any) -> list[tuple[str, str]]:
    return REFERENCE.findall(jsontext.dumps(value))


def find(facts: dict[str, Any], dotted: str) -> Any:
    lower = dotted.startswith("request_headers.")
    return look_up(facts, dotted.lower()) if lower else fact(facts, dotted)


def _filled(value: Any, named: Named) -> Any:
    def earlier(reference: re.Match[str]) -> Any:
        found = find(named.get(reference[1], {}), reference[2])
        if found is None:
            raise _Unknown
        return found

    if isinstance(value, dict):
        return {key: _filled(item, named) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, named) for item in value]
    if not isinstance(value, str):
        return value
    if whole := REFERENCE.fullmatch(value):
        return earlier(whole)
    return REFERENCE.sub(lambda reference: str(earlier(reference)), value)


def _says(text: str, words: Any) -> bool:
    """Whole words only, or 900 would be found in a random handle now and then."""
    phrase = r"\s+".join(map(re.escape, str(words).split()))
    return re.search(rf"(?<![\w-]){phrase}(?![\w-])", text, re.IGNORECASE) is not None


def holds(facts: dict[str, Any], dotted: str, wanted: Any) -> bool:
    found = find(facts, dotted)
    match wanted:
        case {"not": other} if len(wanted) == 1:
            return found is not None and not holds(facts, dotted, other)
        case {"any": list(choices)} if len(wanted) == 1:
            return any(holds(facts, dotted, choice) for choice in choices)
        case {"at_least": int() | float() as least} if len(wanted) == 1:
            return type(found) in (int, float) and found >= least
        case {"at_most": int() | float() as most} if len(wanted) == 1:
            return type(found) in (int, float) and found <= most
        case list() if dotted == "words":
            return any(_says(found or "", words) for words in wanted)
        case str() | int() if dotted == "words":
            return _says(found or "", wanted)
        case str() if dotted in ("findings", "server_findings", "copied_from"):
            return wanted in (found or ())
        case str() | int() | None if not isinstance(wanted, bool):
            return bool(found == wanted) and not isinstance(found, bool)
        case False if "." not in dotted and dotted != "failure":
            return found is False
    lower = dotted.startswith("request_headers.")
    return disappointment(facts, dotted.lower() if lower else dotted, wanted) is None


def fits(facts: dict[str, Any], pattern: Pattern) -> bool:
    """For a pattern that has been `filled`."""
    # A pattern is about an event only if it says so.
    if ("event" in pattern) != ("event" in facts):
        return False
    return all(holds(facts, path, value) for path, value in pattern.items())


def filled(patterns: Iterable[Pattern], named: Named) -> Iterator[Pattern]:
    """With the values that they refer to. One that refers to nothing can never be met."""
    for pattern in patterns:
        with suppress(_Unknown):
            yield _filled(pattern, named)


def without_references(pattern: Pattern) -> Pattern:
    return {path: value for path, value in pattern.items() if not references(value)}
