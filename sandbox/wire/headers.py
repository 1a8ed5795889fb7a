"""The HTTP headers that mirror a request's body, so that a gateway can route without parsing it."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sandbox.wire.jsontext import dig
from sandbox.wire.protocol import VERSION_KEY
from sandbox.wire.subschemas import subschemas

VERSION_HEADER = "MCP-Protocol-Version"
METHOD_HEADER = "Mcp-Method"
NAME_HEADER = "Mcp-Name"
PARAM_PREFIX = "Mcp-Param-"
SESSION_HEADER = "Mcp-Session-Id"

#: The parameter that `Mcp-Name` repeats, by method.
NAME_SOURCES = {
    "tools/call": "name",
    "prompts/get": "name",
    "resources/read": "uri",
    "tasks/get": "taskId",
    "tasks/update": "taskId",
    "tasks/cancel": "taskId",
}

_ANNOTATION = "x-mcp-header"
_SENTINEL = re.compile(r"=\?base64\?(.*)\?=", re.DOTALL)
_PRINTABLE = re.compile(r"[ -~]*")
_TOKEN = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")


def encode_value(value: str | float) -> str:
    """A string, integer or boolean as a header's value, in Base64 if it can't travel as it is."""
    if isinstance(value, bool):
        return str(value).lower()
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if _PRINTABLE.fullmatch(text) and text == text.strip() and not _SENTINEL.fullmatch(text):
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def decode_value(value: str) -> str | None:
    """The text that a header's value stands for. None if its Base64 or UTF-8 is broken."""
    if not (encoded := _SENTINEL.fullmatch(value)):
        return value
    try:
        return base64.b64decode(encoded[1], validate=True).decode()
    except ValueError:
        return None


@dataclass(frozen=True, slots=True)
class MirroredParameter:
    header: str
    #: The keys that lead to the value within a call's `arguments`.
    path: tuple[str, ...]


def _annotated(schema: Any) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    return ((place, node) for place, node in subschemas(schema) if _ANNOTATION in node)


def _reachable(place: tuple[str, ...]) -> bool:
    return len(place) % 2 == 0 and set(place[::2]) == {"properties"}


def is_token(name: Any) -> bool:
    """Whether HTTP allows it as a header's name or as a method."""
    return isinstance(name, str) and bool(_TOKEN.fullmatch(name))


def mirrored_parameters(schema: Any) -> list[MirroredParameter]:
    """The parameters that an `inputSchema` wants repeated in headers."""
    return [
        MirroredParameter(PARAM_PREFIX + node[_ANNOTATION], place[1::2])
        for place, node in _annotated(schema)
        if _reachable(place) and is_token(node[_ANNOTATION])
    ]


def mirrored_headers(body: dict[str, Any], tool: dict[str, Any] | None = None) -> dict[str, str]:
    """The headers that a 2026-07-28 request needs. What the body lacks is left out."""
    method, params = body.get("method"), body.get("params")
    sources = {VERSION_HEADER: dig(params, "_meta", VERSION_KEY), METHOD_HEADER: method}
    if isinstance(method, str) and method in NAME_SOURCES:
        sources[NAME_HEADER] = dig(params, NAME_SOURCES[method])
    if method == "tools/call":
        for parameter in mirrored_parameters(dig(tool, "inputSchema")):
            sources[parameter.header] = dig(params, "arguments", *parameter.path)
    return {
        name: encode_value(value)
        for name, value in sources.items()
        if isinstance(value, str | int | float)
    }


def header_annotation_problems(schema: Any) -> list[str]:
    """Why a client must drop the tool that has this `inputSchema`, if it must."""
    problems = []
    seen = set()
    for place, node in _annotated(schema):
        name, declared = node[_ANNOTATION], node.get("type", [])
        subject = f"The {_ANNOTATION} at /{'/'.join(place)}"
        types = declared if isinstance(declared, list) else [declared]
        # A parameter that may also be null is fine: the header is then left out.
        types = [kind for kind in types if kind != "null"] or types
        if not is_token(name):
            problems.append(f"{subject} is {name!r}, which can't be part of a header's name.")
            continue
        if not _reachable(place):
            problems.append(f"{subject} is not reached through `properties` alone.")
        elif wrong := [t for t in types if t not in ("string", "integer", "boolean")]:
            problems.append(
                f"{subject} is on a parameter of type {wrong[0]}, "
                "but only a string, an integer or a boolean can be mirrored."
            )
        elif name.lower() in seen:
            problems.append(f"{subject} repeats the name {name!r}; header names ignore case.")
        seen.add(name.lower())
    return problems
