"""Message shapes, checked strictly against the SDK's models and reported in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, get_args

from mcp_types import methods
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sandbox.wire.lint.task_shapes import TASK_SHAPES
from sandbox.wire.protocol import REVISION
from sandbox.wire.values import is_integer, show

Path = tuple[str | int, ...]
Located = tuple[Path, ErrorDetails]
Model = type[BaseModel]

_TABLES: dict[tuple[str, str], Mapping[tuple[str, str], Any]] = {
    ("client", "request"): methods.CLIENT_REQUESTS,
    ("client", "notification"): methods.CLIENT_NOTIFICATIONS,
    ("client", "result"): methods.CLIENT_RESULTS,
    ("server", "request"): methods.SERVER_REQUESTS,
    ("server", "notification"): methods.SERVER_NOTIFICATIONS,
    ("server", "result"): methods.SERVER_RESULTS,
}
_WANTED = {
    "string_type": "a string",
    "int_type": "an integer",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "an array",
    "dict_type": "an object",
    "model_type": "an object",
}
_LIMITS = {
    "literal_error": "{expected}",
    "greater_than_equal": "at least {ge}",
    "less_than_equal": "at most {le}",
    "too_long": "no longer than {max_length} items",
}
#: Members whose value says which arm of a union is meant.
_TAGS = (("type",), ("method",), ("mode",))


class Problem(NamedTuple):
    path: Path
    #: The rest of a sentence that starts with the path.
    words: str

    def sentence(self, root: str) -> str:
        steps = "".join(f"[{s}]" if isinstance(s, int) else f".{s[:60]}" for s in self.path)
        return f"`{(root + steps).lstrip('.')}` {self.words}."


@cache
def _arms(row: Any) -> tuple[Model, ...]:
    return get_args(row) or (row,)


def model_for(sender: str, kind: str, method: str, revision: str, result_type: Any) -> Model | None:
    """The one model that a message is held to. None for a method or result that we don't know."""
    if revision == REVISION and result_type == "input_required":
        return _arms(methods.SERVER_RESULTS["tools/call", REVISION])[1]
    if revision == REVISION and result_type == "task":
        return TASK_SHAPES["server", "result", "task"]
    if revision == REVISION and result_type != "complete":
        return None
    if row := _TABLES[sender, kind].get((method, revision)):
        return _arms(row)[0]
    return TASK_SHAPES.get((sender, kind, method)) if revision == REVISION else None


def _wanted(error: ErrorDetails) -> str:
    if template := _LIMITS.get(error["type"]):
        return template.format(**error["ctx"]).replace("'", '"')
    return _WANTED.get(error["type"], "something else")


def _mismatch(path: Path, errors: list[ErrorDetails]) -> Problem:
    if errors[0]["type"] == "missing":
        return Problem(path, "is missing")
    wanted = " or ".join(dict.fromkeys(map(_wanted, errors)))
    return Problem(path, f"is {show(errors[0]['input'])}, but must be {wanted}")


def _is_step(step: str | int, group: list[Located], value: Any) -> bool:
    """Pydantic's locations mix real keys with the names of a union's arms."""
    if isinstance(value, dict):
        return step in value or any(not rest and e["type"] == "missing" for rest, e in group)
    return isinstance(value, list) and isinstance(step, int)


def _explain(errors: list[Located], value: Any, path: Path) -> Iterator[Problem]:
    groups: dict[str | int, list[Located]] = defaultdict(list)
    for location, error in errors:
        if not location:
            if not (error["type"] == "int_type" and is_integer(value)):
                yield _mismatch(path, [error])
            return
        groups[location[0]].append((location[1:], error))
    arms = []
    for step, group in groups.items():
        if _is_step(step, group, value):
            child = value.get(step) if isinstance(value, dict) else value[step]
            yield from _explain(group, child, (*path, step))
        else:
            arms.append(group)
    if arms:
        yield from _explain_union(arms, value, path)


def _explain_union(arms: list[list[Located]], value: Any, path: Path) -> Iterator[Problem]:
    """Report only on the arm that the sender most plausibly meant."""
    entered = [arm for arm in arms if any(location for location, _ in arm)]
    if not entered:
        errors = [error for arm in arms for _, error in arm]
        if not (is_integer(value) and any(error["type"] == "int_type" for error in errors)):
            yield _mismatch(path, errors)
        return
    meant = [arm for arm in entered if not any(location in _TAGS for location, _ in arm)]
    if not meant:
        tags = [(location, e) for arm in entered for location, e in arm if location in _TAGS]
        yield _mismatch((*path, *tags[0][0]), [error for _, error in tags])
        return

    def distance(arm: list[Located]) -> tuple[int, bool]:
        missing = [place for place, e in arm if len(place) == 1 and e["type"] == "missing"]
        # Of the input responses, an elicitation's is by far the commonest.
        return len(missing), ("action",) not in missing

    yield from _explain(min(meant, key=distance), value, path)


@cache
def _never_null(model: Model) -> dict[str, str]:
    """The optional members, by field name. The models allow null for them; the schema doesn't."""
    return {
        name: field.alias or name
        for name, field in model.model_fields.items()
        if not field.is_required() and Any not in (field.annotation, *get_args(field.annotation))
    }


def _nulls(value: Any, path: Path) -> Iterator[Problem]:
    if isinstance(value, list | dict):
        for step, child in enumerate(value) if isinstance(value, list) else value.items():
            if isinstance(child, BaseModel):
                yield from _nulls(child, (*path, step))
    elif isinstance(value, BaseModel):
        model = type(value)
        for name, field in model.model_fields.items():
            child = getattr(value, name)
            if child is not None:
                yield from _nulls(child, (*path, field.alias or name))
            elif name in value.model_fields_set and (key := _never_null(model).get(name)):
                yield Problem((*path, key), "is null; a member with no value must be left out")


def problems(model: Model, value: Any, *, has_null: bool) -> list[Problem]:
    try:
        parsed = model.model_validate(value, strict=True, by_alias=True, by_name=False)
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
        return list(_explain([(error["loc"], error) for error in errors], value, ()))
    return list(_nulls(parsed, ())) if has_null else []
