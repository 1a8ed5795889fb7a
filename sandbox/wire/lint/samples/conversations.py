"""Examples for rounds of input, progress, subscriptions and tasks."""

from typing import Any

from sandbox.wire.lint.samples.kit import (
    OMIT,
    TEXT,
    Json,
    Sample,
    Script,
    answer,
    call,
    either,
    error,
    event,
    notice,
    on_stream,
    post,
    request,
    result,
    sent,
    server,
    subscription,
    taking,
)
from sandbox.wire.methods import CANCELLED, LOG, PROGRESS
from sandbox.wire.protocol import LOG_LEVEL_KEY, TASKS_EXTENSION
from sandbox.wire.trace import Message

_ABLE: Json = {"elicitation": {"form": {}, "url": {}}, "sampling": {"tools": {}}, "roots": {}}
_TASKS: Json = {"extensions": {TASKS_EXTENSION: {}}}
_TOOLS_CHANGED = "notifications/tools/list_changed"
_USE = {
    "role": "assistant",
    "content": {"type": "tool_use", "id": "u1", "name": "weigh", "input": {}},
}
_USED = {"type": "tool_result", "toolUseId": "u1", "content": [TEXT]}
_GRAMS = {"unit": {"action": "accept", "content": {"unit": "g"}}}
_TRACKED = call(meta={"progressToken": "p"})


def _form(**fields: Any) -> Json:
    schema = taking(**fields or {"unit": {"type": "string"}})
    return {
        "method": "elicitation/create",
        "params": {"message": "Which unit?", "requestedSchema": schema},
    }


def _asking_twice(key: bytes) -> Script:
    asked = result(resultType="input_required", inputRequests={"first": _form(), "?": _form()})
    return [call(can=_ABLE), server(asked.raw.replace(b'"?"', key))]


def _asking(question: Json, can: Json = _ABLE) -> Script:
    asked = result(resultType="input_required", inputRequests={"unit": question}, requestState="s1")
    return [call(can=can), asked]


def _retry(id: int = 2, state: str = "s1", answers: Any = _GRAMS, question: Any = None) -> Script:
    return [
        *_asking(question or _form()),
        call(id, can=_ABLE, requestState=state, inputResponses=answers),
    ]


def _progress(progress: int, token: str = "p") -> Message:
    return notice(PROGRESS, progressToken=token, progress=progress)


def _logging(asked: Any, level: str = "info") -> Script:
    return [call(meta={LOG_LEVEL_KEY: asked}), notice(LOG, level=level, data="Weighing")]


def _task(id: int, status: str = "working", **members: Any) -> Message:
    times = dict.fromkeys(("createdAt", "lastUpdatedAt"), "2026-08-01T09:00:00Z")
    task: Json = {"taskId": "t1", "status": status, **times, "ttlMs": 60_000}
    return result(id, **task | members)


def _poll(id: int, status: str = "working", **members: Any) -> Script:
    return [request("tasks/get", id, can=_TASKS, taskId="t1"), _task(id, status, **members)]


SAMPLES = {
    "input-required-method": Sample(
        lambda first: [first, result(resultType="input_required", requestState="s1")],
        request("tools/list"),
        call(),
    ),
    "empty-input-required": Sample(
        lambda state: [call(), result(resultType="input_required", requestState=state)], OMIT, "s1"
    ),
    "duplicate-input-key": Sample(_asking_twice, b'"first"', b'"second"'),
    "request-state": Sample(lambda state: _retry(state=state), "s2", "s1"),
    "retry-id": Sample(_retry, 1, 2),
    "unanswered-input": Sample(lambda answers: _retry(answers=answers), OMIT, _GRAMS),
    "undeclared-capability": Sample(lambda can: _asking(_form(), can), {}, {"elicitation": {}}),
    "form-schema": Sample(lambda kind: _asking(_form(address={"type": kind})), "object", "string"),
    "secret-in-form": Sample(
        lambda name: _asking(_form(**{name: {"type": "string"}})), "api_key", "email"
    ),
    "elicitation-url": Sample(
        lambda url: _asking(
            {
                "method": "elicitation/create",
                "params": {"mode": "url", "message": "Pay", "url": url},
            }
        ),
        "/pay",
        "https://example.com/pay",
    ),
    "sampling-tool-results": Sample(
        lambda content: _asking(
            {
                "method": "sampling/createMessage",
                "params": {
                    "maxTokens": 50,
                    "messages": [_USE, {"role": "user", "content": content}],
                },
            }
        ),
        [TEXT],
        [_USED],
    ),
    "form-answer": Sample(
        lambda unit: _retry(answers={"unit": {"action": "accept", "content": {"unit": unit}}}),
        7,
        "g",
    ),
    "root-uri": Sample(
        lambda uri: _retry(
            answers={"unit": {"roots": [{"uri": uri}]}}, question={"method": "roots/list"}
        ),
        "/home/ada",
        "file:///home/ada",
    ),
    "tool-choice": Sample(
        lambda mode: _retry(
            answers={"unit": _USE | {"model": "any"}},
            question={
                "method": "sampling/createMessage",
                "params": {"maxTokens": 50, "messages": [], "toolChoice": {"mode": mode}},
            },
        ),
        "none",
        "auto",
    ),
    "leaked-token": Sample(
        lambda who: [
            post(
                call(meta={LOG_LEVEL_KEY: "info"}), {"Authorization": "Bearer made-up-token-4f1c9a"}
            ),
            event(notice(LOG, level="info", data=f"Weighing for {who}")),
        ],
        "made-up-token-4f1c9a",
        "user 17",
    ),
    "reused-progress-token": Sample(
        lambda token: [_TRACKED, call(2, meta={"progressToken": token})], "p", "q"
    ),
    "stray-progress": either(
        [_TRACKED, answer(), _progress(1)], [_TRACKED, _progress(1), answer()]
    ),
    "progress-not-increasing": Sample(
        lambda second: [_TRACKED, _progress(50), _progress(second)], 50, 60
    ),
    "stray-cancellation": Sample(lambda id: [call(), sent(notice(CANCELLED, requestId=id))], 9, 1),
    "server-cancellation": Sample(
        lambda last: [call(), last], notice(CANCELLED, requestId=1), error(-32603)
    ),
    "cancellation-over-http": either(
        [post(call()), post(sent(notice(CANCELLED, requestId=1)))],
        [call(), sent(notice(CANCELLED, requestId=1))],
    ),
    "after-cancellation": Sample(
        lambda rest: [call(), sent(notice(CANCELLED, requestId=1)), *rest], [answer()], []
    ),
    "unrequested-log": Sample(_logging, OMIT, "info"),
    "log-below-level": Sample(lambda level: _logging("warning", level), "debug", "error"),
    "wrong-stream": Sample(
        lambda first: [post(first[0]), *map(event, first[1:]), event(on_stream(_TOOLS_CHANGED))],
        [call()],
        subscription(toolsListChanged=True),
    ),
    "subscription-id": Sample(
        lambda last: [*subscription(toolsListChanged=True), last],
        notice(_TOOLS_CHANGED),
        on_stream(_TOOLS_CHANGED),
    ),
    "unacknowledged": Sample(
        lambda steps: [*subscription(toolsListChanged=True)[:steps], on_stream(_TOOLS_CHANGED)],
        1,
        2,
    ),
    "unrequested-notification": Sample(
        lambda wanted: [*subscription(**{wanted: True}), on_stream(_TOOLS_CHANGED)],
        "promptsListChanged",
        "toolsListChanged",
    ),
    "tasks-not-declared": Sample(
        lambda can: [request("tasks/get", can=can, taskId="t1")], {}, _TASKS
    ),
    "undeclared-task": Sample(lambda can: [call(can=can), _task(1, resultType="task")], {}, _TASKS),
    "task-answer": Sample(lambda kind: _poll(1, resultType=kind), "task", "complete"),
    "task-payload": Sample(
        lambda value: _poll(1, "completed", result=value),
        OMIT,
        {"resultType": "complete", "content": [TEXT]},
    ),
    "finished-task-changed": Sample(
        lambda status: [*_poll(1, "cancelled"), *_poll(2, status)], "working", "cancelled"
    ),
    "reused-input-key": Sample(
        lambda key: [
            *_poll(1, "input_required", inputRequests={"unit": _form()}),
            *_poll(2, "input_required", inputRequests={key: _form(shelf={"type": "string"})}),
        ],
        "unit",
        "shelf",
    ),
}
