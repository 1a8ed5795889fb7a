"""Tool definitions, and calls checked against them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.memory import Call
from sandbox.wire.lint.rule import RESPONSES, Faults, Topic
from sandbox.wire.protocol import INVALID_PARAMS, METHOD_NOT_FOUND
from sandbox.wire.subschemas import subschemas
from sandbox.wire.values import mapping, objects, show, string

TOPIC = Topic("Tools", lesson="tool-schemas")
rule = TOPIC.rule

_LIST, _CALL = ("tools/list",), ("tools/call",)
_ALLOWED_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")


def _names(seen: Seen) -> list[str]:
    tools = objects(seen.result, "tools")
    return [tool["name"] for tool in tools if isinstance(tool.get("name"), str)]


def _schemas(seen: Seen) -> Iterator[tuple[str, dict[str, Any]]]:
    for tool in objects(seen.result, "tools"):
        for member in ("inputSchema", "outputSchema"):
            if isinstance(tool.get(member), dict):
                yield f"`{member}` of {show(tool.get('name'))}", tool[member]


def _definition(seen: Seen, call: Call | None) -> dict[str, Any]:
    return seen.peer.listed("tools/list", call) if call else {}


@rule(
    "must",
    "basic/index#schema-validation",
    "A tool's schemas are valid JSON Schema",
    "Mend the schema. With no `$schema`, it is read as JSON Schema 2020-12.",
    on="result",
    methods=_LIST,
)
def invalid_schema(seen: Seen) -> Faults:
    for label, schema in _schemas(seen):
        if label.startswith("`input") and schema.get("type") != "object":
            continue  # The result's shape is wrong, and has been reported.
        problems = seen.peer.schemas.problems(f"the {label}", schema)
        if problems and seen.era != "modern" and (seen.revision or "") < "2025-11-25":
            # No default dialect was fixed before then, and most servers meant draft 7.
            draft_7 = {"$schema": "http://json-schema.org/draft-07/schema#"} | schema
            problems = seen.peer.schemas.problems(f"the {label}", draft_7)
        if problems:
            yield f"The {label} is invalid. {problems[0]}"


@rule(
    "advice",
    "basic/index#ref-resolution",
    "A schema is complete in itself, in a common dialect",
    "Copy what the schema refers to into its `$defs`, and write it in JSON Schema 2020-12.",
    on="result",
    methods=_LIST,
)
def unusable_schema(seen: Seen) -> Faults:
    from sandbox.wire.schemas import known_dialect

    for label, schema in _schemas(seen):
        if not known_dialect(schema):
            yield f"The {label} is in the dialect {show(schema['$schema'])}, which few can read."
        nodes = [node for _, node in subschemas(schema)]
        if not any("$id" in node for node in nodes):
            for reference in (string(node, "$ref") for node in nodes):
                if reference and not reference.startswith("#"):
                    yield f"The {label} refers to {show(reference)}, which hosts must not fetch."


@rule(
    "should",
    "server/tools#tool-names",
    "Tool names are plain",
    "Use 1 to 128 ASCII letters, digits, underscores, hyphens and dots. Put the rest in `title`.",
    on="result",
    methods=_LIST,
)
def tool_name(seen: Seen) -> Faults:
    for name in _names(seen):
        if not 1 <= len(name) <= 128:
            yield f"The name {show(name)} is {len(name)} characters long."
        elif not _ALLOWED_NAME.fullmatch(name):
            yield f"The name {show(name)} contains {show(_ALLOWED_NAME.sub('', name)[0])}."


@rule(
    "advice",
    "server/tools#tool-names",
    "Tool names suit model APIs",
    "Keep to 64 letters, digits, underscores and hyphens.",
    on="result",
    methods=_LIST,
)
def unportable_tool_name(seen: Seen) -> Faults:
    for name in _names(seen):
        if _ALLOWED_NAME.fullmatch(name) and ("." in name or len(name) > 64):
            feature = "a dot" if "." in name else "over 64 characters"
            yield f"The name {show(name)} has {feature}: legal, but some model APIs refuse it."


@rule(
    "should",
    "server/tools#tool-names",
    "No two tools share a name",
    "Rename one of them. A call names its tool and nothing else.",
    on="result",
    methods=_LIST,
)
def duplicate_tool(seen: Seen) -> Faults:
    for name, count in Counter(_names(seen)).items():
        if count > 1:
            yield f"{count} tools are named {show(name)}."


@rule(
    "advice",
    "server/tools#calling-tools",
    "Arguments fit the tool's `inputSchema`",
    "Check the arguments before sending, or expect a result with `isError`.",
    on="request",
    methods=_CALL,
)
def invalid_arguments(seen: Seen) -> Faults:
    call, arguments = seen.as_call, seen.params.get("arguments", {})
    schema = mapping(_definition(seen, call), "inputSchema")
    if schema and isinstance(arguments, dict):
        subject = "the arguments against the tool's `inputSchema`"
        call.argument_faults = seen.peer.schemas.violations(subject, schema, arguments)
    if call.argument_faults:
        yield f"The arguments don't fit the tool's `inputSchema`. {call.argument_faults[0]}"


@rule(
    "should",
    "server/tools#error-handling",
    "Bad arguments get a result with `isError`",
    "Check the arguments, and say what is wrong in a result that the model can read.",
    on="result",
    methods=_CALL,
    lesson="two-kinds-of-failure",
)
def bad_arguments_served(seen: Seen) -> Faults:
    succeeded = "content" in seen.result and not seen.result.get("isError")
    if succeeded and seen.call and seen.call.argument_faults:
        yield f"The tool ran with arguments that break its schema. {seen.call.argument_faults[0]}"


@rule(
    "should",
    "server/tools#error-handling",
    "An unknown tool is error -32602",
    "Answer with JSON-RPC error -32602. `isError` is for a tool that ran and failed.",
    on=RESPONSES,
    methods=_CALL,
    lesson="two-kinds-of-failure",
)
def unknown_tool(seen: Seen) -> Faults:
    call, listing = seen.call, seen.peer.listings.get("tools/list")
    if not (call and listing and listing.complete and listing.caller == call.caller):
        return
    if (name := call.target[1]) in listing.items or not name:
        return
    if seen.result.get("isError") is True:
        yield f"The server listed no tool {show(name)}, yet answered as if it had run and failed."
    elif seen.code == METHOD_NOT_FOUND:
        yield f"The tool {show(name)} is unknown, not the method, so {INVALID_PARAMS} is due."


def output_faults(seen: Seen, call: Call | None, result: dict[str, Any]) -> Faults:
    schema = _definition(seen, call).get("outputSchema")
    if not isinstance(schema, dict) or "content" not in result or result.get("isError"):
        return
    subject = "`structuredContent` against the tool's `outputSchema`"
    if "structuredContent" not in result:
        yield "The tool declares an `outputSchema`, but the result has no `structuredContent`."
    elif faults := seen.peer.schemas.violations(subject, schema, result["structuredContent"]):
        yield f"`structuredContent` breaks the tool's `outputSchema`. {' '.join(faults[:3])}"


@rule(
    "must",
    "server/tools#output-schema",
    "Output fits the tool's `outputSchema`",
    "Return `structuredContent` that fits the schema, or change the schema.",
    on="result",
    methods=_CALL,
    lesson="tool-results",
)
def output_schema(seen: Seen) -> Faults:
    if seen.era == "modern" or (seen.revision or "2025-06-18") >= "2025-06-18":
        yield from output_faults(seen, seen.call, seen.result)


@rule(
    "should",
    "server/tools#structured-content",
    "Structured output comes as text too",
    "Add a text block that holds the same JSON. Some hosts show the model nothing else.",
    on="result",
    methods=_CALL,
    lesson="tool-results",
)
def structured_without_text(seen: Seen) -> Faults:
    if seen.result.get("structuredContent") is not None and seen.result.get("content") == []:
        yield "The result has `structuredContent`, and its `content` is empty."
