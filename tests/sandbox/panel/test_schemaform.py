import pytest
from django.template.loader import render_to_string
from hypothesis import given
from hypothesis import strategies as st

from sandbox.panel.schemaform import SchemaForm

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
LIST = {"type": "array", "items": TEXT}


def form_of(schema, required=False, **posted):
    """A form with one property, `x`. `x` and `x_is` stand for its controls' names."""
    root = {"properties": {"x": schema}, "required": ["x"] * required}
    names = {key: "f/" + key.replace("_", ":").replace("0", "/0") for key in posted}
    return SchemaForm(root, {names[key]: value for key, value in posted.items()})


@pytest.mark.parametrize(
    ("schema", "posted", "value"),
    [
        (TEXT, {"x": ""}, {}),
        (TEXT | {"default": "a"}, {}, {"x": "a"}),
        (TEXT | {"default": "a"}, {"x": "", "x_is": ""}, {}),
        (TEXT | {"default": ""}, {}, {}),
        (NUMBER | {"default": 0}, {}, {"x": 0}),
        (TEXT, {"x": " crème "}, {"x": " crème "}),
        (TEXT, {"x": "null"}, {"x": "null"}),
        (TEXT, {"x": "12"}, {"x": "12"}),
        (TEXT, {"x": "ignored", "x_is": '""'}, {"x": ""}),
        (TEXT, {"x": "", "x_is": "null"}, {}),
        ({"type": ["string", "null"]}, {"x": "", "x_is": "null"}, {"x": None}),
        ({"anyOf": [NUMBER, {"type": "null"}], "default": None}, {}, {}),
        ({"anyOf": [NUMBER, {"type": "null"}]}, {"x": "0"}, {"x": 0}),
        (NUMBER, {"x": " 12345678901234567891 "}, {"x": 12345678901234567891}),
        (NUMBER, {"x": "1.50"}, {"x": 1.5}),
        ({"type": "boolean"}, {"x": "false"}, {"x": False}),
        ({"enum": ["1", 1]}, {"x": '"1"'}, {"x": "1"}),
        ({"oneOf": [{"const": "r", "title": "Red"}, {"const": "g"}]}, {"x": '"r"'}, {"x": "r"}),
        (LIST, {"x_slots": ""}, {}),
        (LIST, {"x_slots": "", "x_is": "[]"}, {"x": []}),
        (LIST, {"x_slots": "0", "x0": "a"}, {"x": ["a"]}),
        (LIST | {"default": ["a", "b"]}, {}, {"x": ["a", "b"]}),
        ({"type": "array", "items": {"enum": ["a", "b"]}}, {"x": '"b"', "x_is": ""}, {"x": ["b"]}),
        ({"type": "object"}, {"x": '{"a": [1]}'}, {"x": {"a": [1]}}),
        ({"properties": {"y": TEXT | {"default": "d"}}}, {}, {}),
        ({"properties": {"y": TEXT}}, {"x_is": "{}"}, {"x": {}}),
    ],
)
def test_what_is_typed_is_what_is_sent(schema, posted, value):
    form = form_of(schema, **posted)
    assert not form.unreadable
    assert repr(form.value) == repr(value)


@pytest.mark.parametrize(
    ("schema", "text", "complaint"),
    [
        (NUMBER, "1,5", "number in digits"),
        (NUMBER, "true", "number in digits"),
        (NUMBER, "0.12345678901234567891", "would be rounded"),
        (NUMBER, "9007199254740993.0", "would be rounded"),
        (NUMBER, "1e999", "would be rounded"),
        (NUMBER, "1E-999", "would be rounded"),
        (NUMBER, "1e99999999999999999999", "would be rounded"),
        ({}, "{'a': 1}", "can’t be read as JSON"),
        ({}, '{"a": 1, "a": 2}', "same key twice"),
    ],
)
def test_what_cannot_be_sent_exactly_is_refused(schema, text, complaint):
    assert complaint in form_of(schema, x=text).root.children[0].error


def test_a_blank_required_field_is_a_violation_and_not_an_empty_string():
    assert form_of(TEXT, required=True, x="").violations() == ["'x' is a required property."]


def test_local_references_are_followed_until_they_recurse():
    node = {"type": "object", "properties": {"name": TEXT, "next": {"$ref": "#/$defs/a~1b"}}}
    schema = {"$defs": {"a/b": node}, "properties": {"x": {"$ref": "#/$defs/a~1b"}}}
    kinds = {field.name: field.kind for field in SchemaForm(schema, {}).root.walk()}
    assert kinds == {"f": "object", "f/x": "object", "f/x/name": "string", "f/x/next": "json"}


def test_awkward_keys_do_not_collide():
    schema = {"properties": {"a/b": TEXT, "a": {"properties": {"b": TEXT}}, "a:is": TEXT}}
    form = SchemaForm(schema, {"f/a%2Fb": "1", "f/a/b": "2", "f/a%3Ais": "3"})
    assert form.value == {"a/b": "1", "a": {"b": "2"}, "a:is": "3"}


def test_removing_an_item_keeps_the_others():
    posted = {
        "f/x:slots": "0 1 2",
        "f/x/0": "a",
        "f/x/1": "b",
        "f/x/2": "c",
        "edit": "remove f/x/1",
    }
    assert SchemaForm({"properties": {"x": LIST}}, posted).value == {"x": ["a", "c"]}


def test_a_schema_that_multiplies_by_reference_makes_a_bounded_form():
    levels = {
        f"d{n}": {"properties": {f"p{m}": {"$ref": f"#/$defs/d{n + 1}"} for m in range(30)}}
        for n in range(8)
    }
    assert len(list(SchemaForm({"$defs": levels, "$ref": "#/$defs/d0"}, {}).root.walk())) < 600


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {f"p{n}": TEXT for n in range(5000)}},
        {"type": "array", "items": {"enum": [1, float("inf")]}, "default": [1]},
        LIST | {"default": ["a"] * 101},
    ],
)
def test_what_fields_cannot_hold_is_left_to_json_and_kept_whole(schema):
    form = form_of(schema)
    assert list(form.root.walk())[-1].kind == "json"
    assert form.value.get("x") == schema.get("default")


KEYWORDS = "type properties items required enum const default anyOf oneOf allOf $ref title examples"
WORDS = "object array string number boolean null # #/properties/type <script>"
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYWORDS.split(), "<script>"]), inner, max_size=4)
    ),
)


@given(junk, st.sampled_from(["object", "array", "string", None]))
def test_any_schema_gives_a_form_in_which_its_text_is_text(schema, declared):
    inner = {"type": declared} | schema if isinstance(schema, dict) else schema
    for root in (schema, {"properties": {"x": inner}, "required": ["x"]}):
        form = SchemaForm(root, {})
        html = render_to_string("sandbox/panel/form.html", {"form": form, "titled": True})
        assert "<script" not in html
        assert isinstance(form.violations(), list)
