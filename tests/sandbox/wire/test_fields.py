from dataclasses import replace

import pytest

from sandbox.wire import jsontext
from sandbox.wire.fields import explain_field, explain_header, explain_status
from sandbox.wire.lint import RULES, examples
from sandbox.wire.lint.samples.kit import answer, call, result

FORM = call(inputResponses={"k": {"action": "accept", "content": {"text": "x"}}})
#: The names that the examples' authors chose, as a user would.
CHOSEN = {"jar", "lot", "grams", "unit", "address", "email", "shelf", "com.example/shelf"}


def explain(dotted, message=None, method="tools/call"):
    return explain_field(tuple(dotted.split(".")), message or call(), method)


def test_every_protocol_field_in_the_passing_examples_is_explained():
    unexplained = set()
    for trace in (examples(rule)[1] for rule in RULES):
        for message in (each for each in trace if each.json):
            method = (trace.request_of(message) or message).method
            unexplained |= {
                token.path[-1]
                for token in jsontext.tokens(message.text)
                if token.kind == "key" and not explain_field(token.path, message, method)
            }
    assert unexplained <= CHOSEN


@pytest.mark.parametrize(
    "path",
    [
        "params.arguments.name",
        "params.arguments.a._meta",
        "result.structuredContent.content",
        "result.result.structuredContent.status",
        "params.data.level",
        "error.data.message",
        "params._meta.name",
        "result.tools.inputSchema.properties.type",
        "result.tools.inputSchema.properties.a.default.type",
        "params.inputResponses.k.content.text",
    ],
)
def test_user_data_is_not_explained_as_protocol(path):
    assert explain(path, FORM) is None


def test_one_name_is_explained_by_where_it_stands():
    assert "tool to call" in explain("params.name")
    assert "prompt" in explain("params.name", answer(), "prompts/get")
    assert "JSON type" in explain("result.tools.inputSchema.properties.type.type")
    assert "fresh" in explain("result.ttlMs", answer())
    assert "task" in explain("result.ttlMs", result(taskId="t"))
    assert "consent" in explain("code", replace(call(), protocol="oauth"))


def test_headers_and_statuses():
    assert "x-mcp-header" in explain_header("MCP-PARAM-Region")
    assert "gateway" in explain_header("Mcp-Method")
    assert "token" in explain_status(401)
    assert explain_header("X-Mine") is explain_status(299) is None
