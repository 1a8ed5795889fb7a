"""The Tasks extension."""

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.learning import task_report
from sandbox.wire.lint.memory import Call, Task
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.lint.rules.results import shape_faults
from sandbox.wire.lint.rules.tools import output_faults
from sandbox.wire.methods import ACKNOWLEDGED, LISTEN, TASK_METHODS
from sandbox.wire.protocol import MISSING_CAPABILITY, REVISION, TASKS_EXTENSION
from sandbox.wire.values import mapping, show, string

TOPIC = Topic("Tasks", lesson="tasks")
rule = TOPIC.rule

_PAGE = "/extensions/tasks/overview"
#: The overview is a guide. The requirements are here.
_SEP = "/seps/2663-tasks-extension"
_REPORTS = ("tasks/get", "notifications/tasks")
_PAYLOADS = {"input_required": "inputRequests", "completed": "result", "failed": "error"}


def _undeclared(call: Call) -> bool:
    declared = call.capabilities
    return declared is not None and TASKS_EXTENSION not in mapping(declared, "extensions")


def _known(seen: Seen) -> Task | None:
    return seen.peer.tasks.get(string(task_report(seen), "taskId"))


@rule(
    "should",
    f"{_PAGE}#for-mcp-clients",
    "A request about a task declares the extension",
    f"Put `{TASKS_EXTENSION}` in the `extensions` of this request's capabilities.",
    on="request",
    by="client",
    methods=(*TASK_METHODS, LISTEN),
    era="modern",
)
def tasks_not_declared(seen: Seen) -> Faults:
    about_tasks = seen.method != LISTEN or mapping(seen.params, "notifications").get("taskIds")
    if about_tasks and _undeclared(seen.as_call):
        yield f"`{seen.method}` needs the Tasks extension, which this request does not declare."


@rule(
    "must",
    f"{_SEP}#capability-negotiation",
    "Only a client that declared Tasks is given one",
    f"Check each request's capabilities. Answer outright, or with error {MISSING_CAPABILITY}.",
    on=("result", "notification"),
    by="server",
    era="modern",
)
def undeclared_task(seen: Seen) -> Faults:
    if not seen.call:
        return
    watching = seen.method == ACKNOWLEDGED and mapping(seen.params, "notifications").get("taskIds")
    about_tasks = seen.result_type == "task" or seen.method in TASK_METHODS or watching
    if seen.result_type == "task" and seen.method not in ("tools/call", *TASK_METHODS):
        yield f"{show(seen.method)} was answered with a task, but only `tools/call` may be."
    elif about_tasks and _undeclared(seen.call):
        yield "The server dealt in tasks with a request that did not declare the extension."


@rule(
    "must",
    f"{_SEP}#task-polling",
    "`tasks/*` gets a complete result about the task that it named",
    'Answer with `"resultType": "complete"`. Only the result that creates a task says "task".',
    on="result",
    methods=TASK_METHODS,
    era="modern",
)
def task_answer(seen: Seen) -> Faults:
    asked = string(seen.call.params, "taskId") if seen.call else ""
    if seen.result_type == "task":
        yield f'The `resultType` of `{seen.method}` is "task".'
    elif asked and (given := string(seen.result, "taskId")) and given != asked:
        yield f"The request was about {show(asked)}, but the result is about {show(given)}."


@rule(
    "must",
    f"{_SEP}#task-polling",
    "A task carries what its status promises",
    "Give `input_required` its `inputRequests`, `completed` its `result` and `failed` its `error`.",
    on=("result", "notification"),
    methods=_REPORTS,
    era="modern",
)
def task_payload(seen: Seen) -> Faults:
    report, task = task_report(seen), _known(seen)
    status, result = string(report, "status"), mapping(report, "result")
    if status == "failed" and result.get("isError"):
        yield "A tool result with `isError` makes a task `completed`, not `failed`."
    elif status in _PAYLOADS and _PAYLOADS[status] not in report:
        yield f"The task is `{status}`, but has no `{_PAYLOADS[status]}`."
    elif status == "completed" and isinstance(report["result"], dict):
        yield from shape_faults(seen, "tools/call", result, REVISION, "result")
        yield from output_faults(seen, task.origin if task else None, result)


@rule(
    "should",
    f"{_PAGE}#task-lifecycle",
    "A finished task stays finished",
    "Never change a task once it is `completed`, `failed` or `cancelled`.",
    on="result",
    methods=("tasks/get",),
    era="modern",
)
def finished_task_changed(seen: Seen) -> Faults:
    task, status = _known(seen), string(seen.result, "status")
    # A poll that was sent before the news of the end may honestly be out of date.
    if task and task.ended and seen.call and status:
        final, since = task.ended
        if status != final and seen.call.message.seq > since:
            yield f"The task was `{final}`, and is now {show(status)}."


@rule(
    "must",
    f"{_SEP}#task-update-requests",
    "A task never uses one key for two questions",
    "Give each input request a key that the task has not used before.",
    on=("result", "notification"),
    methods=_REPORTS,
    era="modern",
)
def reused_input_key(seen: Seen) -> Faults:
    if task := _known(seen):
        for key, request in mapping(task_report(seen), "inputRequests").items():
            if task.asked.get(key, request) != request:
                yield f"The key {show(key)} stood for another request earlier in this task."
