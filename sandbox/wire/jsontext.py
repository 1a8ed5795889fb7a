"""JSON as text: strict reading, and re-indenting that changes no token.

Parsing and printing again would hide duplicate keys and respell numbers, so whatever is shown to a
person is laid out from the original tokens.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

MAX_DEPTH = 100

#: The pattern of a JSON string.
STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'

_NESTING = f"it is nested more than {MAX_DEPTH} levels deep"
_TOKEN = re.compile(STRING + r'|[{}\[\],:]|[^\s{}\[\],:"]+')
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class NotJson(ValueError):
    """The text is not one JSON value. The message says why, in words fit to show."""


class PastLimit(NotJson):
    """The text may well be JSON, but it is more than we read."""


def _refuse_constant(name: str) -> NoReturn:
    raise NotJson(f"{name} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [
            child
            for item in containers
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    return True


def without_surrogates(text: str) -> str:
    """No page, database or socket can carry half a surrogate pair, so each becomes U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)


def loads(text: str) -> Any:
    """Read one JSON value, or raise `NotJson`. Half a surrogate pair is read as U+FFFD."""
    if text.startswith("\ufeff"):
        raise NotJson("it starts with a byte-order mark")
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise NotJson(f"{error.msg} (line {error.lineno}, column {error.colno})") from None
    except RecursionError:
        raise PastLimit(_NESTING) from None
    except NotJson:
        raise
    except ValueError:
        raise PastLimit("it holds a number with thousands of digits") from None
    if text.count("{") + text.count("[") > MAX_DEPTH and _too_deep(value):
        raise PastLimit(_NESTING)
    if _ESCAPED_SURROGATE.search(text):
        return json.loads(without_surrogates(json.dumps(value, ensure_ascii=False)))
    return value


def dumps(value: Any, *, indent: int | None = None) -> str:
    """Write JSON as the host sends it: compact unless indented, with `crème` left as it is."""
    separators = None if indent else (",", ":")
    return json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)


TokenKind = Literal["key", "string", "number", "literal", "punctuation"]


@dataclass(frozen=True, slots=True)
class Token:
    kind: TokenKind
    text: str
    #: The white space that goes before it in indented form.
    space: str
    #: The keys that lead to it. A key's path ends with itself; array positions are left out.
    path: tuple[str, ...]


def tokens(text: str) -> Iterator[Token]:
    """The tokens of a text that `loads` accepts, spaced for reading."""
    parts = _TOKEN.findall(text)
    outer: list[tuple[str, ...]] = []
    path: tuple[str, ...] = ()
    previous = ""
    for part, following in zip(parts, [*parts[1:], ""], strict=True):
        kind: TokenKind = "punctuation"
        new_line = previous in ("{", "[", ",")
        if part in ("}", "]"):
            path = outer.pop()
            new_line = not new_line
        elif following == ":":
            kind, path = "key", (*outer[-1], loads(part))
        elif part[0] == '"':
            kind = "string"
        elif part not in ("{", "[", ",", ":"):
            kind = "literal" if part[0] in "tfn" else "number"
        space = "\n" + "  " * len(outer) if new_line else " " if previous == ":" else ""
        yield Token(kind, part, space, path)
        if part in ("{", "["):
            outer.append(path)
        previous = part


def pretty(text: str) -> str:
    """The same tokens, indented. Text that is not JSON comes back unchanged."""
    try:
        loads(text)
    except NotJson:
        return text
    return "".join(token.space + token.text for token in tokens(text))


def dig(value: Any, *keys: str) -> Any:
    """`value[key][key]…`, or None as soon as a step is missing or not an object."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value
