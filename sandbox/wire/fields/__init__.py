"""A sentence for each field, header and status that a learner meets. The tables are beside this."""

from sandbox.wire.fields.http import HEADERS, OAUTH_FIELDS, STATUSES
from sandbox.wire.fields.members import BY_METHOD, MEMBERS, SCHEMA_KEYWORDS, TASK_TTL
from sandbox.wire.headers import PARAM_PREFIX
from sandbox.wire.trace import Message

__all__ = ["explain_field", "explain_header", "explain_status"]

_SCHEMAS = ("inputSchema", "outputSchema", "requestedSchema")
#: Members of a schema whose keys are names that its author chose.
_SCHEMA_NAMES = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_SCHEMA_DATA = ("default", "const", "enum", "examples", "dependentRequired")
#: Members whose keys are chosen by the server, and whose values are the protocol's again.
_KEYED = ("inputRequests", "inputResponses")
#: Members whose insides are not the protocol's.
_OPAQUE = ("structuredContent", "input", "metadata", "experimental")


def _in_schema(path: tuple[str, ...]) -> str | None:
    steps = iter(path)
    sentence = None
    for step in steps:
        sentence = SCHEMA_KEYWORDS.get(step)
        if step in _SCHEMA_DATA:
            return None if any(True for _ in steps) else sentence
        if step in _SCHEMA_NAMES and next(steps, None) is not None:
            sentence = None
    return sentence


def _is_user_data(parents: list[str], step: str, message: Message) -> bool:
    """Whether `step`, a key just inside `parents`, was chosen by a person or an application."""
    parent = parents[-1]
    if parent == "arguments":
        return parents[-2:] != ["prompts", "arguments"]
    if parent == "content":
        return parents[-2:] == ["*", "content"] and not _is_sampled(message)
    if parent == "data":
        return parents[-2:] != ["error", "data"] or f"data.{step}" not in MEMBERS
    if parent in ("_meta", "extensions"):
        return f"{parent}.{step}" not in MEMBERS
    return parent in _OPAQUE or parents[-2:-1] == ["extensions"]


def _is_sampled(message: Message) -> bool:
    """Within `inputResponses`, `content` is a model's message or else a form that was filled in."""
    answers = message.params.get("inputResponses")
    return isinstance(answers, dict) and not any(
        isinstance(answer, dict) and "action" in answer for answer in answers.values()
    )


def explain_field(path: tuple[str, ...], message: Message, method: str) -> str | None:
    """What the member at `path` is for. `method` is that of the request that it belongs to."""
    if message.protocol == "oauth":
        return OAUTH_FIELDS.get(path[0]) if len(path) == 1 else None
    if method == "elicitation/create" and path[:2] == ("result", "content"):
        return MEMBERS["*.content"] if len(path) == 2 else None
    steps = [""]
    for index, step in enumerate(path):
        if steps[-1] in _SCHEMAS:
            return _in_schema(path[index:])
        if _is_user_data(steps, step, message):
            return None
        steps.append("*" if steps[-1] in _KEYED else step)
    if not path:
        return None
    if path[1:] == ("ttlMs",) and "taskId" in (message.result or message.params):
        return TASK_TTL
    own = BY_METHOD.get(message.method or method, {}).get(".".join(steps[1:]))
    return (
        own or MEMBERS.get(".".join(steps[-2:])) or (MEMBERS.get(steps[-1]) if path[1:] else None)
    )


def explain_header(name: str) -> str | None:
    name = name.lower()
    return HEADERS.get("mcp-param-*" if name.startswith(PARAM_PREFIX.lower()) else name)


def explain_status(status: int) -> str | None:
    return STATUSES.get(status)
