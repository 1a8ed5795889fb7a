"""Walking a JSON Schema without mistaking its data (defaults, examples, names) for keywords."""

from collections.abc import Iterator
from typing import Any

_NAMED = frozenset(
    {"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
)
_UNNAMED = frozenset(
    {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema"}
    | {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"}
    | {"additionalProperties", "unevaluatedProperties", "propertyNames"}
)


def subschemas(
    schema: Any, place: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """The schema and every schema within it, each with the keys that lead to it."""
    if not isinstance(schema, dict):
        return
    yield place, schema
    for keyword, value in schema.items():
        if keyword in _NAMED and isinstance(value, dict):
            for name, child in value.items():
                yield from subschemas(child, (*place, keyword, name))
        elif keyword in _UNNAMED and isinstance(value, list):
            for index, child in enumerate(value):
                yield from subschemas(child, (*place, keyword, str(index)))
        elif keyword in _UNNAMED:
            yield from subschemas(value, (*place, keyword))
