import urllib.request

import pytest

from sandbox.wire import schemas
from sandbox.wire.schemas import schema_problems, verdict, violations

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
SLOW, BAIT = "^(a|a)*$", "a" * 60 + "!"
FORKS = {
    f"d{n}": {"$schema": DRAFT_7, "anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(50)
}


def test_violations_say_where():
    schema = {"required": ["a"], "properties": {"b": {"items": {"type": "string"}}}}
    assert violations(schema, {"b": [1]}) == [
        "'a' is a required property.",
        "At /b/0, 1 is not of type 'string'.",
    ]


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"pattern": r"^\p{L}+$"}, "é", "1"),
        ({"uniqueItems": True}, [1, True, {"a": 1}], [{"a": 1, "b": 2}, {"b": 2, "a": 1}]),
        ({"patternProperties": {"^x": {"type": "null"}}}, {"x": None, "y": 1}, {"x": 1}),
        ({"patternProperties": {"^x": {}}, "additionalProperties": False}, {"x": 1}, {"y": 1}),
        ({"additionalProperties": {"type": "null"}}, {"x": None}, {"x": 1}),
        ({"$schema": DRAFT_7, "items": [{"type": "null"}]}, [None, 1], [1]),
    ],
)
def test_keywords_keep_their_meaning(schema, good, bad):
    assert verdict(schema, good) == []
    assert len(violations(schema, bad)) == 1


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": SLOW}, BAIT),
        ({"patternProperties": {SLOW: {}}}, {BAIT: 1}),
        ({"unevaluatedProperties": False, "patternProperties": {SLOW: {}}}, {BAIT: 1}),
        ({"pattern": "((a{9999}){9999}){9999}"}, "a"),
        ({"$defs": FORKS | {"d50": False}, "$ref": "#/$defs/d0"}, 1),
        ({"$ref": "#"}, 1),
        ({"pattern": "("}, "a"),
        ({"properties": []}, {}),
        ({"$schema": "urn:unknown", "type": "string"}, 1),
    ],
)
def test_a_check_that_cannot_finish_ends_and_blames_nobody(monkeypatch, schema, value):
    monkeypatch.setattr(schemas, "MAX_SECONDS", 0.02)
    assert verdict(schema, value) is None
    assert violations(schema, value) == []


def test_a_remote_reference_is_not_fetched(monkeypatch):
    fetched = []
    monkeypatch.setattr(urllib.request, "urlopen", fetched.append)
    schema = {"$ref": "http://schemas.invalid/jar.json"}
    assert (verdict(schema, 1), schema_problems(schema), fetched) == (None, [], [])


def test_a_schema_is_judged_by_its_own_dialect():
    assert schema_problems({"items": [{}]}) != []
    assert schema_problems({"items": [{}], "$schema": DRAFT_7}) == []


def test_only_real_references_can_dangle():
    assert schema_problems({"$ref": "#/$defs/a"}) == [
        "The $ref '#/$defs/a' points at nothing in the schema."
    ]
    assert schema_problems({"default": {"$ref": "#/a"}, "properties": {"$ref": {}}}) == []
    assert schema_problems({"$ref": "#a", "$defs": {"b": {"$anchor": "a"}}}) == []
