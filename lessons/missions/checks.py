"""Reads a mission's `checks`."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any, get_args

from lessons.missions import keys
from lessons.missions.model import Check, Pattern
from lessons.missions.moments import EVENT_FACTS, REQUEST_FACTS
from lessons.missions.patterns import OPERATORS, references
from sandbox.host.steps import KeyPath, ScriptError, suggest
from sandbox.wire.lint import RULES
from sandbox.wire.trace import EventKind

KEYS = ("text", "match", "never", "name", "after", "before", "count", "why")


class CheckReader:
    """A misspelt value is never met, which in a `never` would go unnoticed. So it is refused."""

    def __init__(
        self, servers: Collection[str], names: Collection[str], inline: Callable[[str], str]
    ) -> None:
        self._names, self._inline = ["start", *names], inline
        self._choices: dict[str, Collection[str]] = {
            "server": servers,
            "copied_from": [*servers, "the conversation"],
            "transport": ("http", "stdio", "http+sse"),
            "era": ("modern", "legacy", "sse"),
            "protocol": ("mcp", "oauth"),
            "event": get_args(EventKind),
            "decision": ("once", "always", "deny"),
            "findings": [rule.id for rule in RULES],
        }

    def read(self, value: Any, path: KeyPath) -> Check:
        data = keys.mapping(value, path, "A check", KEYS)
        if not (text := keys.text_at(data, "text", path)):
            raise ScriptError("A check needs a `text`: the sentence that the learner sees.", path)
        key = "never" if "never" in data else "match"
        patterns = tuple(self._pattern(*item) for item in keys.items(data, key, path))
        if not patterns or ("never" in data and "match" in data):
            raise ScriptError("A check needs either `match` or `never`.", path)
        if type(count := data.get("count", 1)) is not int or count < 1:
            raise ScriptError("`count` must be a whole number, 1 or more.", (*path, "count"))
        after, before = (
            tuple(self._earlier(*item) for item in keys.items(data, order, path))
            for order in ("after", "before")
        )
        if name := keys.text_at(data, "name", path):
            if key == "never" or name in self._names:
                problem = "A `never` has no moment to name" if key == "never" else "That is taken"
                raise ScriptError(f"{problem}. Remove or change the `name`.", (*path, "name"))
            self._names.append(name)
        return Check(
            html=self._inline(text),
            patterns=patterns,
            never=key == "never",
            name=name,
            after=after,
            before=before,
            count=count,
            why_html=self._inline(keys.text_at(data, "why", path)),
            path=path,
        )

    def _earlier(self, name: Any, path: KeyPath) -> str:
        return keys.one_of(name, path, "earlier check named", self._names)

    def _pattern(self, value: Any, path: KeyPath) -> Pattern:
        if not isinstance(value, dict) or not value:
            raise ScriptError("Say what to look for, such as {method: tools/list}.", path)
        for dotted, wanted in value.items():
            self._fact(dotted, (*path, dotted), event="event" in value)
            self._value(dotted, wanted, (*path, dotted))
            for name, inner in references(wanted):
                self._earlier(name, (*path, dotted))
                root = inner.partition(".")[0]
                keys.one_of(root, (*path, dotted), "fact", (*REQUEST_FACTS, *EVENT_FACTS))
        return value

    def _fact(self, dotted: str, path: KeyPath, *, event: bool) -> None:
        root, facts = dotted.partition(".")[0], EVENT_FACTS if event else REQUEST_FACTS
        if root not in facts:
            advice = "Add `event: consent`." if root == "decision" else suggest(root, facts)
            subject = "An event" if event else "A request"
            raise ScriptError(f"{subject} has no `{root}` to look at. {advice}", path)

    def _value(self, dotted: str, wanted: Any, path: KeyPath) -> None:
        if isinstance(wanted, str) and dotted in self._choices and not references(wanted):
            keys.one_of(wanted, path, f"`{dotted}` called", self._choices[dotted])
        if not isinstance(wanted, dict) or len(wanted) != 1:
            return
        [(key, operand)] = wanted.items()
        if key not in OPERATORS and (close := get_close_matches(key, OPERATORS, 1, 0.8)):
            raise ScriptError(f"There is no test `{key}`. Did you mean `{close[0]}`?", path)
        if key == "any" and not isinstance(operand, list):
            raise ScriptError("`any` takes a list, such as {any: [once, always]}.", path)
        for inner in {"any": operand, "not": [operand]}.get(key, ()):
            self._value(dotted, inner, path)
