"""The shape of each method's parameters and results."""

from typing import Any

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.methods import LISTS
from sandbox.wire.protocol import (
    CAPABILITIES_KEY,
    LEGACY_REVISIONS,
    REVISION,
    SERVER_INFO_KEY,
    SUBSCRIPTION_KEY,
    TASKS_EXTENSION,
    VERSION_KEY,
)
from sandbox.wire.values import mapping, objects, show

TOPIC = Topic("Parameters and results", lesson="json-rpc")
rule = TOPIC.rule

#: Members that rules of their own report on.
_ENVELOPE = {("jsonrpc",), ("id",), ("resultType",), ("ttlMs",), ("cacheScope",)}
_REQUIRED_META = {("params",), ("params", "_meta")} | {
    ("params", "_meta", key) for key in (VERSION_KEY, CAPABILITIES_KEY)
}
_CAMEL_CASE = {
    "is_error": "isError",
    "structured_content": "structuredContent",
    "next_cursor": "nextCursor",
    "output_schema": "outputSchema",
    "mime_type": "mimeType",
}


def shape_faults(
    seen: Seen, method: str, value: dict[str, Any], revision: str, root: str
) -> Faults:
    """How a request, a notification or (if `root` names it) a result departs from its model."""
    from sandbox.wire.lint import shapes

    kind = "result" if root else seen.kind
    result_type = value.get("resultType", "complete") if root else "complete"
    model = shapes.model_for(seen.sender, kind, method, revision, result_type)
    if model is None:
        return
    if root and revision == REVISION and "resultType" not in value:
        value = value | {"resultType": result_type}
    no_meta = kind == "request" and revision == REVISION and _lacks_meta(seen)
    for problem in shapes.problems(model, value, has_null=b"null" in seen.message.raw):
        in_task = problem.path == ("ttlMs",) and "taskId" in value
        reported = problem.path in _ENVELOPE or (no_meta and problem.path in _REQUIRED_META)
        if (in_task or not reported) and problem.path[-1:] != (SUBSCRIPTION_KEY,):
            yield problem.sentence(root)


def _lacks_meta(seen: Seen) -> bool:
    return any(seen.meta.get(key) is None for key in (VERSION_KEY, CAPABILITIES_KEY))


def _in_own_revision(seen: Seen, value: dict[str, Any], root: str) -> Faults:
    faults = list(
        shape_faults(seen, seen.method, value, seen.revision or LEGACY_REVISIONS[-1], root)
    )
    # When the revision can't be seen, a shape that either era allows is let through.
    if faults and (seen.revision or _wrong_if_modern(seen, value, root)):
        yield from faults


def _wrong_if_modern(seen: Seen, value: dict[str, Any], root: str) -> bool:
    return any(shape_faults(seen, seen.method, value, REVISION, root))


@rule(
    "must",
    "basic/index#schema",
    "Parameters have the shape that the method defines",
    "Compare the message with the method's definition in the schema.",
    on=("request", "notification"),
)
def params_shape(seen: Seen) -> Faults:
    yield from _in_own_revision(seen, seen.body, "")


@rule(
    "must",
    "basic/index#resulttype",
    "Every result has a `resultType`",
    'Add `"resultType": "complete"` to an ordinary result.',
    on="result",
    by="server",
    era="modern",
)
def missing_result_type(seen: Seen) -> Faults:
    if "resultType" not in seen.result:
        yield f"The result has no `resultType`, which {REVISION} requires."


@rule(
    "must",
    "basic/index#resulttype",
    "The `resultType` is one that the client knows",
    "Use `complete` or `input_required`, or a type from an extension that the client declared.",
    on="result",
    by="server",
    era="modern",
)
def unknown_result_type(seen: Seen) -> Faults:
    if seen.result_type in ("complete", "input_required", "task"):
        return
    others = mapping(seen.call and seen.call.capabilities, "extensions").keys() - {TASKS_EXTENSION}
    if not isinstance(seen.result_type, str) or (seen.call and not others):
        yield f"`resultType` is {show(seen.result_type)}, which nothing that was declared defines."


@rule(
    "must",
    "basic/index#schema",
    "A result has the shape that its method defines",
    "Compare the result with the method's definition in the schema.",
    on="result",
    lesson="tool-results",
)
def result_shape(seen: Seen) -> Faults:
    if seen.era != "modern" and "task" in seen.result:
        return  # The experimental tasks of 2025-11-25 stand in for any result.
    if "resultType" in seen.result or not {"inputRequests", "requestState"} & seen.result.keys():
        yield from _in_own_revision(seen, seen.result, "result")
    info = seen.meta.get(SERVER_INFO_KEY, {"name": "", "version": ""})
    if not all(isinstance(mapping(info).get(key), str) for key in ("name", "version")):
        yield f"`{SERVER_INFO_KEY}` is {show(info)}, but needs a `name` and a `version`."


@rule(
    "advice",
    "basic/index#schema",
    "Members are spelt in camelCase",
    "Serialise with the protocol's names. With Pydantic, pass `by_alias=True`.",
    on="result",
    lesson="debugging",
)
def snake_case(seen: Seen) -> Faults:
    holders = [seen.result, *objects(seen.result, LISTS.get(seen.method, "contents"))]
    for key in sorted({key for holder in holders for key in _CAMEL_CASE.keys() & holder.keys()}):
        yield f"Hosts will ignore `{key}`: the protocol calls it `{_CAMEL_CASE[key]}`."
