"""YAML read as the JSON that it stands for, with the line of every key.

PyYAML's own constructors would make a date of `2026-07-28`, false of `no` and 750 of `12:30`, and
would let a repeated key win in silence.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from lessons.course.mistakes import Mistake
from sandbox.wire.jsontext import MAX_DEPTH

KeyPath = tuple[str | int, ...]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
#: What a word processor makes of a space that YAML needs, and of quotes around a value.
_HARD_SPACES = re.compile(r"(?m)^[ \xa0]+|(?<=[:,-])\xa0")
_CURLY = re.compile(r"“([^“”]*)”|‘([^‘’]*)’")
_CUT_SHORT = re.compile(r" #[^\s#]")
_QUOTE_IT = (
    "Check the indents and brackets, and put quotes around a value that holds `: ` or starts "
    "with punctuation."
)


@dataclass
class Document:
    value: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)


def line_of(lines: Mapping[KeyPath, int], path: KeyPath) -> int:
    """The line of a key or, if it was left out, of the nearest one that encloses it."""
    return next(lines[path[:end]] for end in range(len(path), -1, -1) if path[:end] in lines)


def read(text: str, first_line: int, *, typed: bool = True) -> Document:
    """Raises `Mistake`. Unless `typed`, every scalar is a string."""
    text = _HARD_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)
    document = Document(lines={(): first_line})
    last_line = first_line + text.rstrip().count("\n")

    def line(event: Any) -> int:
        return min(first_line + int(event.start_mark.line), last_line)

    def build(event: Any, path: KeyPath) -> Any:
        document.lines.setdefault(path, line(event))
        if len(path) > MAX_DEPTH:
            raise Mistake(line(event), f"This is nested over {MAX_DEPTH} levels deep. Flatten it.")
        if isinstance(event, yaml.ScalarEvent):
            return event.value if event.style else unquoted(event)
        if isinstance(event, yaml.SequenceStartEvent):
            return [build(item, (*path, n)) for n, item in enumerate(until(yaml.SequenceEndEvent))]
        if not isinstance(event, yaml.MappingStartEvent):
            raise Mistake(line(event), "YAML aliases are not read. Write the value out, in quotes.")
        mapping = {}
        for key in until(yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise Mistake(line(key), f"A key must be text. {_QUOTE_IT}")
            if key.value in mapping:
                raise Mistake(line(key), f"The key `{key.value}` is given twice. Remove one.")
            document.lines[*path, key.value] = line(key)
            mapping[key.value] = build(next(events), (*path, key.value))
        return mapping

    def unquoted(event: Any) -> Any:
        if event.value and _CUT_SHORT.match(text, event.end_mark.index):
            raise Mistake(
                line(event),
                "YAML drops all that follows ` #`. Put quotes around the value or, for a comment, "
                "a space after the `#`.",
            )
        if curly := _CURLY.fullmatch(event.value):
            return curly[1] or curly[2] or ""
        return _scalar(event.value) if typed else event.value

    def until(end: type) -> Iterator[Any]:
        while not isinstance(event := next(events), end):
            yield event

    try:
        events = yaml.parse(text, _LOADER)
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        if next(starts, None):
            document.value = build(next(events), ())
        if another := next(starts, None):
            raise Mistake(line(another), "A second YAML document starts here. Remove the `---`.")
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it holds a control character"
        if re.search("expected ['\",:]|end of stream", problem):
            # Something was left open, and where it opened is the place to look.
            mark = getattr(error, "context_mark", None) or mark
        remedy = "Indent with spaces, not tabs." if re.search(r"(?m)^ *\t", text) else _QUOTE_IT
        if problem.startswith("mapping values"):
            remedy = "Put straight quotes around a value that holds `: `, or mend this indent."
        at = min(first_line + (mark.line if mark else 0), last_line)
        raise Mistake(at, f"This is not valid YAML ({problem}). {remedy}") from None
    return document


def _scalar(text: str) -> Any:
    return json.loads(text) if _NUMBER.fullmatch(text) else _WORDS.get(text.lower(), text)
