"""Reads the values of a `mission` block's keys. Every reader raises `ScriptError` at a path."""

from collections.abc import Collection, Iterator
from typing import Any

from sandbox.host.steps import KeyPath, ScriptError, suggest


def mapping(value: Any, path: KeyPath, what: str, keys: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ScriptError(f"{what} is a mapping, with keys such as `{next(iter(keys))}`.", path)
    for key in value:
        if key not in keys:
            raise ScriptError(f"{what} has no key `{key}`. {suggest(key, keys)}", (*path, key))
    return value


def items(data: dict[str, Any], key: str, path: KeyPath = ()) -> Iterator[tuple[Any, KeyPath]]:
    """Each item of a list, with its path. One item needs no list around it."""
    value = data.get(key)
    if isinstance(value, list):
        yield from ((item, (*path, key, index)) for index, item in enumerate(value))
    elif value is not None:
        yield value, (*path, key)


def text(value: Any, path: KeyPath) -> str:
    if not isinstance(value, str):
        key = next(part for part in reversed(path) if isinstance(part, str))
        raise ScriptError(f"`{key}` must be text. Put quotes around it.", path)
    return value.strip()


def text_at(data: dict[str, Any], key: str, path: KeyPath = ()) -> str:
    return text(data.get(key, ""), (*path, key))


def flag(data: dict[str, Any], key: str, path: KeyPath = (), *, default: bool = False) -> bool:
    if not isinstance(value := data.get(key, default), bool):
        raise ScriptError(f"`{key}` must be true or false.", (*path, key))
    return value


def one_of(value: Any, path: KeyPath, what: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        advice = suggest(value, choices) if choices else "Give one a `name` first."
        raise ScriptError(f"There is no {what} `{value}`. {advice}", path)
    return value
