"""What a server asks of a client (elicitation, sampling and roots), however it travels."""

import re
from collections.abc import Iterator
from typing import Any

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.learning import task_report
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.lint.rules.rounds import retried_round
from sandbox.wire.methods import INPUT_METHODS, LOG
from sandbox.wire.values import MASK, key_of, mapping, objects, show, string

TOPIC = Topic("Elicitation, sampling and roots", lesson="asking-the-user")
rule = TOPIC.rule

Params = dict[str, Any]

_ASKING = ("request", "result", "notification")
_SECRET = re.compile(
    "(.*(password|passphrase|apikey|accesstoken|secretkey|privatekey|cardnumber))|cvv|cvc"
)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S+")


def _asked(seen: Seen) -> list[tuple[str, Params]]:
    if seen.kind == "request":
        return [(seen.method, seen.params)]
    holder = seen.result if seen.result_type == "input_required" else task_report(seen)
    requests = mapping(holder, "inputRequests").values()
    return [(string(request, "method"), mapping(request, "params")) for request in requests]


def _params(seen: Seen, wanted: str) -> list[Params]:
    return [params for method, params in _asked(seen) if method == wanted]


def _fields(seen: Seen) -> Iterator[tuple[str, Any]]:
    for params in _params(seen, "elicitation/create"):
        yield from mapping(params, "requestedSchema", "properties").items()


def _declared(seen: Seen) -> Params | None:
    if task_id := string(task_report(seen), "taskId"):
        task = seen.peer.tasks.get(task_id)
        return task.origin.capabilities if task and task.origin else None
    if seen.session:
        return seen.session.client_capabilities
    return seen.call.capabilities if seen.call else None


def _missing_capability(method: str, params: Params, declared: Params) -> str | None:
    name = INPUT_METHODS[method][0]
    if name not in declared:
        return name
    features = mapping(declared, name)
    if name == "elicitation":
        mode = "url" if params.get("mode") == "url" else "form"
        modes = features.keys() & {"form", "url"} or {"form"}
        return None if mode in modes else f"elicitation.{mode}"
    if name == "sampling" and params.keys() & {"tools", "toolChoice"} and "tools" not in features:
        return "sampling.tools"
    return None


@rule(
    "must",
    "basic/patterns/mrtr#server-requirements-basic-workflow",
    "A server asks only for what the client declared",
    "Read the client's capabilities first. Do without the input, or answer with error -32021.",
    on=_ASKING,
    by="server",
    needs=b"method",
)
def undeclared_capability(seen: Seen) -> Faults:
    for method, params in _asked(seen):
        declared = _declared(seen)
        if method not in INPUT_METHODS or declared is None:
            continue
        if missing := _missing_capability(method, params, declared):
            yield f"The server asks for `{method}`, but the client did not declare `{missing}`."


@rule(
    "must",
    "client/elicitation#requested-schema",
    "A form is flat",
    "Use only strings, numbers, booleans and choices from a list, each with its `type`.",
    on=_ASKING,
    by="server",
    needs=b"requestedSchema",
)
def form_schema(seen: Seen) -> Faults:
    for name, field in _fields(seen):
        kind, choices = mapping(field).get("type"), mapping(field, "items").keys()
        if kind == "array" and not choices & {"enum", "anyOf"}:
            yield f"The field {show(name)} is an array, but not of fixed choices."
        elif kind not in ("string", "number", "integer", "boolean", "array"):
            found = "no type" if kind is None else f"the type {show(kind)}"
            yield f"The field {show(name)} has {found}."


@rule(
    "must",
    "client/elicitation#user-interaction-model",
    "A form never asks for a secret",
    "Use URL mode, so that the secret goes to the server without passing through the client.",
    on=_ASKING,
    by="server",
    lesson="trust-boundaries",
    needs=b"requestedSchema",
)
def secret_in_form(seen: Seen) -> Faults:
    for name, field in _fields(seen):
        free_text = string(field, "type") == "string" and not field.keys() & {"enum", "oneOf"}
        if free_text and _SECRET.fullmatch(re.sub("[^a-z]", "", name.lower())):
            yield f"The form asks for {show(name)}."


@rule(
    "must",
    "client/elicitation#url-mode-elicitation-requests",
    "URL mode gives a valid URL",
    "Give a complete address, starting with `https://`.",
    on=_ASKING,
    by="server",
    needs=b'"url"',
)
def elicitation_url(seen: Seen) -> Faults:
    for params in _params(seen, "elicitation/create"):
        if isinstance(url := params.get("url"), str) and not _URL.fullmatch(url):
            yield f"{show(url)} is not a URL."


def _tool_ids(message: Params, kind: str, member: str) -> list[Any]:
    blocks = objects(message, "content") or [mapping(message, "content")]
    return [key_of(block.get(member)) for block in blocks if block.get("type") == kind]


@rule(
    "must",
    "client/sampling#message-content-constraints",
    "In sampling, each tool use is followed by its result",
    "Follow a message that uses tools with a user message that holds their results and no more.",
    on=_ASKING,
    by="server",
    lesson="deprecated-features",
    needs=b"tool_",
)
def sampling_tool_results(seen: Seen) -> Faults:
    for params in _params(seen, "sampling/createMessage"):
        waiting: list[Any] = []
        for number, message in enumerate([*objects(params, "messages"), {}], start=1):
            results = _tool_ids(message, "tool_result", "toolUseId")
            if results and len(results) < len(objects(message, "content")):
                yield f"Message {number} mixes tool results with other content."
            elif set(waiting) - set(results):
                yield f"A tool use in message {number - 1} has no result in the next message."
            waiting = _tool_ids(message, "tool_use", "id")


def _answers(seen: Seen) -> Iterator[tuple[Params, Params]]:
    """Each answer that a client's message holds, with the parameters of its question if seen."""
    if seen.kind == "result":
        yield seen.result, seen.call.params if seen.call else {}
    elif answers := mapping(seen.params, "inputResponses"):
        retried, task = retried_round(seen), seen.peer.tasks.get(string(seen.params, "taskId"))
        questions = retried.requests if retried else task.asked if task else {}
        for key, answer in answers.items():
            yield mapping(answer), mapping(questions.get(key), "params")


@rule(
    "should",
    "client/elicitation#form-mode-security",
    "An accepted form fits its schema",
    "Check the user's answers against `requestedSchema` before sending them.",
    on=("request", "result"),
    by="client",
    needs=b"accept",
)
def form_answer(seen: Seen) -> Faults:
    for answer, question in _answers(seen):
        if answer.get("action") == "accept" and (schema := mapping(question, "requestedSchema")):
            subject = "the answer against the form's `requestedSchema`"
            for fault in seen.peer.schemas.violations(subject, schema, mapping(answer, "content")):
                yield f"The answer doesn't fit the form. {fault}"


@rule(
    "must",
    "client/roots#root",
    "A root is a `file://` URI",
    "Write the folder's path as a URI, as in `file:///home/ada/project`.",
    on=("request", "result"),
    by="client",
    lesson="deprecated-features",
    needs=b"roots",
)
def root_uri(seen: Seen) -> Faults:
    for answer, _ in _answers(seen):
        for uri in (string(root, "uri") for root in objects(answer, "roots")):
            if uri and not uri.lower().startswith("file://"):
                yield f"The root {show(uri)} does not start with `file://`."


@rule(
    "must",
    "client/sampling#tool-choice-modes",
    "A sampled reply obeys `toolChoice`",
    "Pass `toolChoice` on to the model.",
    on=("request", "result"),
    by="client",
    lesson="deprecated-features",
    needs=b'"model"',
)
def tool_choice(seen: Seen) -> Faults:
    for answer, question in _answers(seen):
        mode, used = string(question, "toolChoice", "mode"), _tool_ids(answer, "tool_use", "id")
        if "model" in answer and mode == ("none" if used else "required"):
            yield f"`toolChoice` was `{mode}`, but the reply uses {'a' if used else 'no'} tool."


@rule(
    "must",
    "client/elicitation#safe-url-handling",
    "The client's token stays out of links and log messages",
    "Refer to the user by an id of your own, never by their credential.",
    on=_ASKING,
    by="server",
    http=True,
    lesson="trust-boundaries",
)
def leaked_token(seen: Seen) -> Faults:
    token = ((seen.call and seen.call.credential) or "").rpartition(" ")[2]
    # A token that is a plain word, as in a classroom, may turn up by chance.
    if len(token) < 16 and not MASK.fullmatch(token):
        return
    if seen.method == LOG and token in seen.message.text:
        yield "The log message contains the request's access token."
    elif any(token in string(params, "url") for params in _params(seen, "elicitation/create")):
        yield "The link for the user contains the request's access token."
