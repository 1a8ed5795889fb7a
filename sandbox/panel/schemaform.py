"""A form made from a JSON Schema, and the value that it holds.

A blank control means "left out". The values that a blank could be mistaken for (`""`, `[]`, `{}`
and `null`) are chosen by name from a small menu beside it, so that none is ever sent by accident.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from typing import Any, Final
from urllib.parse import quote

from sandbox.panel.shapes import Kind, Shape, shape_of
from sandbox.wire import jsontext

ABSENT: Final = object()

#: Past this many controls, the rest of a schema gets JSON editors.
MAX_FIELDS = 300
MAX_ITEMS = 100
MAX_HINT = 2000

_EMPTY = {"string": '""', "choices": "[]", "array": "[]", "object": "{}"}


@dataclass
class Field:
    #: Unique within the form, and safe as an HTML name or id.
    name: str
    key: str
    kind: Kind
    required: bool
    schema: dict[str, Any]
    options: dict[str, str]
    #: What the menu offers in place of a typed value, as JSON text, and what is picked from it.
    specials: list[str]
    special: str = ""
    text: str = ""
    ticked: list[str] = field(default_factory=list)
    children: list["Field"] = field(default_factory=list)
    value: Any = ABSENT
    error: str = ""

    @property
    def title(self) -> str:
        return str(self.schema.get("title") or self.key)[:MAX_HINT]

    @property
    def description(self) -> str:
        text = str(self.schema.get("description", ""))
        return text[:MAX_HINT] + "…" * (len(text) > MAX_HINT)

    @property
    def placeholder(self) -> str:
        if "default" in self.schema:
            return f"default: {jsontext.dumps(self.schema['default'])}"
        examples = self.schema.get("examples")
        if isinstance(examples, list) and examples:
            return f"such as {jsontext.dumps(examples[0])}"
        hints = {"date": "YYYY-MM-DD", "date-time": "YYYY-MM-DDThh:mm:ssZ"}
        return hints.get(str(self.schema.get("format")), "")

    @property
    def multiline(self) -> bool:
        return "\n" in self.text or "\r" in self.text

    @property
    def full(self) -> bool:
        return len(self.children) >= MAX_ITEMS

    @property
    def type_name(self) -> str:
        declared = self.schema.get("type")
        return declared if isinstance(declared, str) else "JSON" if self.kind == "json" else ""

    def walk(self) -> Iterator["Field"]:
        yield self
        for child in () if self.special else self.children:
            yield from child.walk()


def _exact(number: str) -> None:
    # A float keeps any 15 digits, and a list of numbers would take long to check one by one.
    if len(number) <= 15 and "e" not in number and "E" not in number:
        return
    with suppress(InvalidOperation):
        written = repr(float(number))
        if number == written or Decimal(number) == Decimal(written):
            return
    raise jsontext.NotJson(f"{number[:40]} would be rounded; the Raw tab sends it exactly")


def _distinct(members: list[tuple[str, Any]]) -> None:
    if len(dict(members)) < len(members):
        raise jsontext.NotJson("an object has the same key twice; the Raw tab sends that exactly")


def _read_json(text: str) -> Any:
    """Refuses what would be changed by reading it and writing it out again."""
    value = jsontext.loads(text)
    json.loads(text, parse_float=_exact, object_pairs_hook=_distinct)
    return value


class SchemaForm:
    """With nothing posted, it holds `initial`, or else the schema's defaults.

    A posted `edit` of `add NAME` or `remove NAME` changes the length of an array.
    """

    def __init__(
        self, schema: Any, posted: Mapping[str, Any], *, prefix: str = "f", initial: Any = ABSENT
    ) -> None:
        self.schema, self.posted = schema, posted
        self._count = 0
        self.root = self._field(
            schema, prefix, "", True, initial, frozenset(), 0, initial is ABSENT
        )

    @property
    def value(self) -> Any:
        return {} if self.root.value is ABSENT else self.root.value

    @property
    def unreadable(self) -> bool:
        return any(field.error for field in self.root.walk())

    def violations(self) -> list[str]:
        from sandbox.wire import schemas  # It is slow to import, and no page needs it.

        try:
            return schemas.violations(self.schema, self.value)
        except schemas.Abandoned as reason:
            return [f"The check was abandoned, because {reason}."]

    def _field(
        self,
        schema: Any,
        name: str,
        key: str,
        required: bool,
        initial: Any,
        followed: frozenset[str],
        depth: int,
        use_default: bool,
    ) -> Field:
        self._count += 1
        shape = shape_of(schema, self.schema, followed, depth)
        whole_as_json = depth == 0 and self.posted.get("as_json")
        if whole_as_json or self._too_large(shape):
            shape = replace(shape, kind="json")
        # An empty default is what leaving the field out gives, and would only hide its control.
        default = shape.schema.get("default")
        if initial is ABSENT and use_default and default not in (None, "", [], {}):
            initial = default

        specials = [_EMPTY[shape.kind]] if shape.kind in _EMPTY and depth else []
        specials += ["null"] * shape.nullable
        made = Field(name, key, shape.kind, required, shape.schema, shape.options, specials)
        special = self.posted.get(
            f"{name}:is", "" if initial is ABSENT else jsontext.dumps(initial)
        )
        made.special = special if special in specials else ""
        if made.special:
            initial = ABSENT

        if shape.kind == "object":
            # A default inside an optional object would make the object present unasked.
            self._object(made, shape, initial, depth, use_default and required)
        elif shape.kind == "array":
            self._array(made, shape, initial, depth)
        elif shape.kind == "choices":
            self._choices(made, initial)
        else:
            self._single(made, initial)
        if made.special:
            made.value, made.error = jsontext.loads(made.special), ""
        return made

    def _too_large(self, shape: Shape) -> bool:
        if shape.kind == "object":
            return self._count + len(shape.schema.get("properties") or ()) > MAX_FIELDS
        if shape.kind == "array":
            default = shape.schema.get("default")
            return self._count > MAX_FIELDS or (
                isinstance(default, list) and len(default) > MAX_ITEMS
            )
        return False

    def _single(self, made: Field, initial: Any) -> None:
        if made.name in self.posted:
            made.text = str(self.posted[made.name])
        elif made.kind == "string" and isinstance(initial, str):
            made.text = initial
        elif initial is not ABSENT:
            made.text = jsontext.dumps(initial, indent=2 if made.kind == "json" else None)

        if made.kind == "string":
            made.value = made.text or ABSENT
        elif made.kind == "choice" and made.text and made.text not in made.options:
            # Its menu would show "left out", and the value would be lost on the way back.
            made.options = made.options | {made.text: made.text}
            self._single(made, initial)
        elif made.text.strip():
            try:
                made.value = _read_json(made.text.strip())
            except jsontext.NotJson as error:
                made.error = f"This can’t be read as JSON: {error}."
            is_number = type(made.value) in (int, float)
            if made.kind == "number" and not is_number and "rounded" not in made.error:
                made.error = "Write a number in digits, such as 42 or 1.5."

    def _choices(self, made: Field, initial: Any) -> None:
        ticked = [jsontext.dumps(item) for item in initial] if isinstance(initial, list) else []
        if f"{made.name}:is" in self.posted:
            posted = self.posted.get(made.name, [])
            ticked = posted if isinstance(posted, list) else [posted]
        made.ticked = [option for option in made.options if option in ticked]
        made.value = [jsontext.loads(option) for option in made.ticked] or ABSENT

    def _object(
        self, made: Field, shape: Shape, initial: Any, depth: int, use_default: bool
    ) -> None:
        required = shape.schema.get("required")
        for key, schema in (shape.schema.get("properties") or {}).items():
            child = self._field(
                schema,
                f"{made.name}/{quote(key, safe='')}",
                key,
                isinstance(required, list) and key in required,
                initial.get(key, ABSENT) if isinstance(initial, dict) else ABSENT,
                shape.followed,
                depth + 1,
                use_default,
            )
            made.children.append(child)
        filled = {child.key: child.value for child in made.children if child.value is not ABSENT}
        made.value = filled if filled or made.required else ABSENT

    def _array(self, made: Field, shape: Shape, initial: Any, depth: int) -> None:
        given = dict(enumerate(initial)) if isinstance(initial, list) else {}
        slots = list(given) or [0] * made.required
        if f"{made.name}:slots" in self.posted:
            posted = str(self.posted[f"{made.name}:slots"]).split()
            slots, given = [int(slot[:9]) for slot in posted if slot.isdecimal()], {}
        if self.posted.get("edit") == f"add {made.name}":
            slots.append(max(slots, default=-1) + 1)
            made.special = ""
        for slot in slots[:MAX_ITEMS]:
            name = f"{made.name}/{slot}"
            if self.posted.get("edit") != f"remove {name}":
                item, value = shape.schema["items"], given.get(slot, ABSENT)
                made.children.append(
                    self._field(
                        item,
                        name,
                        str(slot),
                        True,
                        value,
                        shape.followed,
                        depth + 1,
                        value is ABSENT,
                    )
                )
        made.value = [item.value for item in made.children if item.value is not ABSENT] or ABSENT
