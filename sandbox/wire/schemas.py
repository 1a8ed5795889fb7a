"""Checks with a stranger's JSON Schema: nothing is fetched, and all of it ends.

A check that is too much work raises `Abandoned`. A schema that is unusable in itself (broken, in an
unknown dialect, or with a remote `$ref`) finds nothing, since the linter reports it where it is
listed.
"""

import json
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice
from typing import Any

import attrs
import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from sandbox.wire.subschemas import subschemas
from sandbox.wire.values import MASK, is_number, show, string

#: Processor time for one check.
MAX_SECONDS = 0.25
MAX_PROBLEMS = 10
MAX_PATTERN = 2_000
#: Compiling `a{1000}` writes it out 1,000 times, and no timeout covers that.
MAX_REPEATS = 100_000

_PLAIN = frozenset({"type", "title", "description", "default", "examples"})
_deadline: ContextVar[float] = ContextVar("deadline")
Errors = Iterator[ValidationError]


class Abandoned(Exception):
    """The check was given up. The message says why, as a clause that can follow "because"."""


def _time_left() -> float:
    left = _deadline.get() - time.thread_time()
    if left <= 0:
        raise Abandoned(f"following its subschemas and `$ref`s took over {MAX_SECONDS} seconds")
    return left


def _matches(pattern: str, text: str, flags: int = 0) -> bool:
    counts = (int(count) or 1 for count in regex.findall(r"\{\s*(\d+)", pattern))
    if len(pattern) > MAX_PATTERN or math.prod(counts) > MAX_REPEATS:
        raise Abandoned(f"the pattern {show(pattern)} is too large to compile")
    seconds = _time_left()
    try:
        return bool(regex.search(pattern, text, flags, timeout=seconds))
    except TimeoutError:
        raise Abandoned(f"the pattern {show(pattern)} ran past {MAX_SECONDS} seconds") from None
    except regex.error:
        raise Abandoned(f"the pattern {show(pattern)} can't be read") from None


# jsonschema's own versions of the next keywords use `re`, which can't be interrupted, or compare
# every pair of items.


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Errors:
    # `\w` and `\d` are ASCII in JavaScript and Unicode in Python, and either reading will do.
    if isinstance(value, str) and not (
        _matches(pattern, value) or _matches(pattern, value, regex.ASCII)
    ):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, patterns: Any, value: Any, schema: Any) -> Errors:
    for key in value if isinstance(value, dict) else ():
        for pattern, subschema in patterns.items():
            if _matches(pattern, key):
                yield from validator.descend(value[key], subschema, path=key)


def _additional_properties(validator: Any, allowed: Any, value: Any, schema: Any) -> Errors:
    named, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    for key in value if isinstance(value, dict) else ():
        if key in named or any(_matches(pattern, key) for pattern in patterns):
            continue
        if allowed is False:
            yield ValidationError(f"{key!r} is not an allowed property")
        else:
            yield from validator.descend(value[key], allowed, path=key)


def _unique_items(validator: Any, wanted: bool, value: Any, schema: Any) -> Errors:
    items = value if wanted and isinstance(value, list) else []
    if len({json.dumps(item, sort_keys=True) for item in items}) < len(items):
        yield ValidationError("the same item appears twice")


def _multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Errors:
    # In decimal, as the numbers were written: in binary, 19.99 is no multiple of 0.01.
    if is_number(value) and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step!r}")


_BOUNDED = {
    "multipleOf": _multiple_of,
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "uniqueItems": _unique_items,
}


@cache
def _bounded(dialect: Any) -> Any:
    """A validator class like `dialect` that looks at the clock on entering each subschema."""
    bounded: Any = validators.extend(dialect, _BOUNDED)  # type: ignore[no-untyped-call]

    def evolve(self: Any, **changes: Any) -> Any:
        # The original would switch to an unbounded class wherever a subschema has `$schema`.
        _time_left()
        return attrs.evolve(self, **changes)

    def descend(self: Any, instance: Any, schema: Any, *more: Any, **named: Any) -> Any:
        # Most subschemas say only what type they want, which needs no validator of its own.
        plain = isinstance(schema, dict) and schema.keys() <= _PLAIN
        if plain and (kind := string(schema, "type")) and self.is_type(instance, kind):
            _time_left()
            return iter(())
        return descend_fully(self, instance, schema, *more, **named)

    descend_fully = bounded.descend
    bounded.evolve, bounded.descend = evolve, descend
    return bounded


def _dialect(schema: Any) -> Any:
    """jsonschema's class for the schema's dialect, or None if it has none."""
    if isinstance(schema, dict) and isinstance(schema.get("$schema"), str):
        return validators.validator_for(schema, default=None)  # type: ignore[arg-type]
    return Draft202012Validator


def _attempt(check: Callable[[], Iterable[str]]) -> list[str]:
    _deadline.set(time.thread_time() + MAX_SECONDS)
    try:
        return list(dict.fromkeys(islice(check(), MAX_PROBLEMS)))
    except Abandoned:
        raise
    except RecursionError:
        raise Abandoned("its `$ref`s go round in a circle, or it is nested too deeply") from None
    except Exception:
        # A schema is a program, and jsonschema lets out whatever running a bad one raises.
        return []


def _sentence(error: ValidationError) -> str:
    if error.validator == "anyOf":
        error = best_match([error])
    text = error.message
    if len(text) > 160:
        text = f"{text[:80]}…{text[-70:]}"
    place = "/".join(str(key)[:60] for key in error.absolute_path)
    return f"At /{place}, {text}." if place else f"{text[0].upper()}{text[1:]}."


@lru_cache(maxsize=256)
def _validator(text: str) -> Any:
    if '"unevaluatedProperties"' in text and '"patternProperties"' in text:
        # Together they reach `re` by a way that can't be replaced.
        raise Abandoned("`unevaluatedProperties` with `patternProperties` can't be run safely")
    schema = json.loads(text)
    return _bounded(_dialect(schema))(schema, registry=Registry())


def violations(schema: Any, value: Any) -> list[str]:
    """How the value is known to break the schema, a short sentence for each way."""

    def check() -> Iterator[str]:
        for error in _validator(json.dumps(schema)).iter_errors(value):
            # A masked string has lost its length and its spelling, but not its type.
            if error.validator == "type" or not MASK.search(string(error.instance)):
                yield _sentence(error)

    return _attempt(check)


def _dangling_references(schema: Any, dialect: Any) -> Iterator[str]:
    nodes = list(subschemas(schema))
    if any(place and "$id" in node for place, node in nodes):
        return  # Embedded documents each have a `#` of their own.
    resource = specification_with(dialect.ID_OF(dialect.META_SCHEMA)).create_resource(schema)
    resolver = Registry().resolver_with_root(resource)
    for _, node in nodes:
        _time_left()
        if str(reference := node.get("$ref")).startswith("#"):
            try:
                resolver.lookup(str(reference))
            except (Unresolvable, TypeError, ValueError):
                yield f"The $ref {str(reference)[:120]!r} points at nothing in the schema."


@lru_cache(maxsize=256)
def _problems(text: str) -> list[str]:
    def check() -> Iterable[str]:
        schema = json.loads(text)
        dialect = _dialect(schema)
        errors = _bounded(dialect)(dialect.META_SCHEMA, registry=Registry()).iter_errors(schema)
        found = [_sentence(error) for error in islice(errors, MAX_PROBLEMS)]
        return found or _dangling_references(schema, dialect)

    return _attempt(check)


def schema_problems(schema: Any) -> list[str]:
    """The ways in which the schema is known to be invalid in its own dialect."""
    return list(_problems(json.dumps(schema)))


def known_dialect(schema: Any) -> bool:
    return bool(_attempt(lambda: ["known"] if _dialect(schema) else []))
