import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.wire.headers import (
    decode_value,
    encode_value,
    header_annotation_problems,
    mirrored_headers,
)
from sandbox.wire.lint.samples.kit import call, request, taking, tool


def marked(name, kind="string"):
    return {"type": kind, "x-mcp-header": name}


@pytest.mark.parametrize(
    ("value", "encoded"),
    [
        ("a b", "a b"),
        (True, "true"),
        (-7, "-7"),
        (7.0, "7"),
        (" a", "=?base64?IGE=?="),
        ("é", "=?base64?w6k=?="),
    ],
)
def test_values_are_encoded_only_when_they_must_be(value, encoded):
    assert encode_value(value) == encoded


@given(st.text() | st.text().map("=?base64?{}?=".format))
def test_any_text_survives_a_header(text):
    encoded = encode_value(text)
    assert encoded.isascii()
    assert encoded.isprintable()
    assert decode_value(encoded) == text


@pytest.mark.parametrize("value", ["=?base64?a?=", "=?base64?/w==?=", "=?base64?é?="])
def test_broken_base64_stands_for_nothing(value):
    assert decode_value(value) is None


def test_a_call_mirrors_the_marked_arguments_that_have_values():
    schema = taking(a=taking(b=marked("B", "boolean")), c=marked("C"), d=marked("D"))
    body = call(arguments={"a": {"b": False}, "c": None}).json
    assert mirrored_headers(body, tool(inputSchema=schema)) == {
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": "tools/call",
        "Mcp-Name": "weigh",
        "Mcp-Param-B": "false",
    }


def test_a_task_is_named_by_its_id():
    assert mirrored_headers(request("tasks/get", taskId="t1").json)["Mcp-Name"] == "t1"


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        (taking(a=marked("")), "can't be part"),
        (taking(a=marked("A\r\nB")), "can't be part"),
        (taking(a=marked("A"), b=marked("a")), "repeats"),
        (taking(a=marked("A", "number")), "type number"),
        (taking(a=marked("A", "null"), b=marked("B", ["string", "null"])), "type null"),
        (taking(a={"items": marked("A")}), "not reached"),
        ({"$defs": {"a": marked("A")}}, "not reached"),
        (marked("A"), "not reached"),
    ],
)
def test_a_misplaced_annotation_is_named(schema, words):
    [problem] = header_annotation_problems(schema)
    assert words in problem


def test_data_that_looks_like_an_annotation_is_not_one():
    schema = taking(**{"x-mcp-header": {"type": "object", "default": {"x-mcp-header": ""}}})
    assert header_annotation_problems(schema) == []
