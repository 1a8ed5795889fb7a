import urllib.request

import pytest

from sandbox.wire import schemas
from sandbox.wire.schemas import Abandoned, schema_problems, violations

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
    assert violations(schema, good) == []
    assert len(violations(schema, bad)) == 1


@pytest.mark.parametrize(
    ("schema", "value", "reason"),
    [
        ({"pattern": SLOW}, BAIT, "pattern .* ran past"),
        ({"patternProperties": {SLOW: {}}}, {BAIT: 1}, "pattern .* ran past"),
        ({"unevaluatedProperties": False, "patternProperties": {SLOW: {}}}, {BAIT: 1}, "safely"),
        ({"pattern": "((a{9999}){9999}){9999}"}, "a", "too large"),
        ({"$defs": FORKS | {"d50": False}, "$ref": "#/$defs/d0"}, 1, "ref`s took over"),
        ({"$ref": "#"}, 1, "circle|took over"),
        ({"pattern": "("}, "a", "can't be read"),
    ],
)
def test_a_check_that_cannot_finish_ends_and_says_why(monkeypatch, schema, value, reason):
    monkeypatch.setattr(schemas, "MAX_SECONDS", 0.05)
    with pytest.raises(Abandoned, match=reason):
        violations(schema, value)


@pytest.mark.parametrize("schema", [{"properties": []}, {"$schema": "urn:x", "type": "string"}])
def test_an_unusable_schema_blames_no_value(schema):
    assert violations(schema, {}) == []


def test_a_remote_reference_is_not_fetched(monkeypatch):
    fetched = []
    monkeypatch.setattr(urllib.request, "urlopen", fetched.append)
    schema = {"$ref": "http://schemas.invalid/jar.json"}
    assert (violations(schema, 1), schema_problems(schema), fetched) == ([], [], [])


def test_a_schema_is_judged_by_its_own_dialect():
    assert schema_problems({"items": [{}]}) != []
    assert schema_problems({"items": [{}], "$schema": DRAFT_7}) == []


def test_only_real_references_can_dangle():
    assert schema_problems({"$ref": "#/$defs/a"}) == [
        "The $ref '#/$defs/a' points at nothing in the schema."
    ]
    assert schema_problems({"default": {"$ref": "#/a"}, "properties": {"$ref": {}}}) == []
    assert schema_problems({"$ref": "#a", "$defs": {"b": {"$anchor": "a"}}}) == []
