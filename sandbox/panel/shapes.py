"""Which form control a JSON Schema calls for. The schema is a stranger's, and may be junk."""

from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import unquote

from sandbox.wire import jsontext

Kind = Literal["string", "number", "choice", "choices", "array", "object", "json"]

MAX_DEPTH = 6
MAX_OPTIONS = 500
_COMPOSITIONS = ("anyOf", "oneOf", "allOf", "$ref", "prefixItems", "patternProperties")


@dataclass(frozen=True)
class Shape:
    kind: Kind
    #: With references followed and `null` alternatives taken out.
    schema: dict[str, Any]
    nullable: bool
    #: The references followed on the way here. Meeting one again means that the schema recurses.
    followed: frozenset[str]
    #: For a choice: each value as JSON text, and its label.
    options: dict[str, str] = field(default_factory=dict)


def _lookup(root: Any, reference: str) -> Any:
    if reference != "#" and not reference.startswith("#/"):
        return None
    steps = unquote(reference).split("/")[1:]
    return jsontext.dig(root, *(step.replace("~1", "/").replace("~0", "~") for step in steps))


def _without(schema: dict[str, Any], keyword: str) -> dict[str, Any]:
    return {key: value for key, value in schema.items() if key != keyword}


def _unwrap(
    schema: Any, root: Any, followed: frozenset[str]
) -> tuple[dict[str, Any], bool, frozenset[str]]:
    """Peel off `$ref`, `anyOf: [X, null]` and `allOf: [X]`. The outer keywords win."""
    schema = schema if isinstance(schema, dict) else {}
    nullable = False
    for _ in range(MAX_DEPTH * 2):
        keyword = next((word for word in _COMPOSITIONS[:4] if word in schema), "")
        inner = schema.get(keyword)
        if keyword == "$ref" and isinstance(inner, str) and inner not in followed:
            followed, inner = followed | {inner}, _lookup(root, inner)
        elif keyword != "$ref" and isinstance(inner, list):
            others = [branch for branch in inner if jsontext.dig(branch, "type") != "null"]
            nullable = nullable or len(others) < len(inner)
            inner = others[0] if len(others) == 1 else None
        if not isinstance(inner, dict) or ("properties" in inner and "properties" in schema):
            break
        schema = inner | _without(schema, keyword)
    if isinstance(types := schema.get("type"), list):
        others = [name for name in types if name != "null"]
        nullable = nullable or len(others) < len(types)
        schema = schema | {"type": others[0] if len(others) == 1 else None}
    return schema, nullable, followed


def _options(schema: dict[str, Any]) -> dict[str, str]:
    def label(value: Any, title: Any = None) -> str:
        return str(title or (value if isinstance(value, str) and value else jsontext.dumps(value)))

    branches = schema.get("oneOf") or schema.get("anyOf")
    if isinstance(branches, list) and all(isinstance(b, dict) and "const" in b for b in branches):
        return {jsontext.dumps(b["const"]): label(b["const"], b.get("title")) for b in branches}
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if not isinstance(values, list):
        values = [True, False] if schema.get("type") == "boolean" else []
    titles = schema.get("enumNames")
    if not isinstance(titles, list) or len(titles) != len(values):
        titles = [None] * len(values)
    return {jsontext.dumps(v): label(v, title) for v, title in zip(values, titles, strict=True)}


def _is_json(text: str) -> bool:
    try:
        jsontext.loads(text)
    except jsontext.NotJson:
        return False
    return True


def shape_of(schema: Any, root: Any, followed: frozenset[str], depth: int) -> Shape:
    schema, nullable, followed = _unwrap(schema, root, followed)

    def shape(kind: Kind, options: dict[str, str] | None = None) -> Shape:
        return Shape(kind, schema, nullable, followed, options or {})

    # A number such as 1e999 is read as infinity, which can't be written as JSON again.
    if 0 < len(options := _options(schema)) <= MAX_OPTIONS and all(map(_is_json, options)):
        return shape("choice", options)
    declared, properties = schema.get("type"), schema.get("properties")
    if declared == "string":
        return shape("string")
    if declared in ("integer", "number"):
        return shape("number")
    if depth >= MAX_DEPTH or any(keyword in schema for keyword in _COMPOSITIONS):
        return shape("json")
    if declared == "array" and isinstance(schema.get("items"), dict):
        item = shape_of(schema["items"], root, followed, depth + 1)
        few = item.kind == "choice" and len(item.options) <= 12 and "true" not in item.options
        return shape("choices", item.options) if few else shape("array")
    if declared in ("object", None) and isinstance(properties, dict) and properties:
        return shape("object")
    takes_nothing = properties == {} or schema.get("additionalProperties") is False
    if depth == 0 and takes_nothing and not properties and not schema.get("additionalProperties"):
        return shape("object")
    return shape("json")
