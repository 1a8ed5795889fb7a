"""Reading JSON that may have any shape. What is missing or of the wrong type reads as empty."""

import re
from typing import Any, TypeGuard

from sandbox.wire.jsontext import dig, dumps

#: What `masking` leaves in place of a secret.
MASK = re.compile(r"masked-[0-9a-f]{8}")


def mapping(value: Any, *keys: str) -> dict[str, Any]:
    found = dig(value, *keys) if keys else value
    return found if isinstance(found, dict) else {}


def array(value: Any, *keys: str) -> list[Any]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def objects(value: Any, *keys: str) -> list[dict[str, Any]]:
    """The objects in an array."""
    return [item for item in array(value, *keys) if isinstance(item, dict)]


def string(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_integer(value: Any) -> TypeGuard[int]:
    """As JSON Schema sees it: 1.0 is one, and true is not."""
    return type(value) is int or (type(value) is float and value.is_integer())


def is_id(value: Any) -> bool:
    """Whether it can be a request's id or a progress token."""
    return isinstance(value, str) or is_integer(value)


def key_of(value: Any) -> str | float | tuple[str]:
    """A dictionary key that tells apart all that JSON does, such as 1, "1" and true."""
    return value if isinstance(value, str) or is_number(value) else (dumps(value),)


def show(value: Any) -> str:
    """The value as JSON, short enough for a sentence."""
    text = dumps(value[:80] if isinstance(value, str) else value)
    return text if len(text) <= 70 else f"{text[:69]}…"
