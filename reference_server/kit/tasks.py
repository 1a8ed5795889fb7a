"""The Tasks extension, on the SDK's `Extension` seam.

A tool calls `detach()` when it has checked its arguments and is about to be slow. A client that
declared the extension then gets a task to poll, while the tool carries on. Any other client just
waits for the result.
"""

import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp import MCPError, Method
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, Extension, MethodBinding, require_client_extension
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.runner import modern_error_data
from mcp_types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    InputRequests,
    RequestParams,
    Result,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ConfigDict

from reference_server.kit.asking import require
from reference_server.kit.messages import Json
from reference_server.kit.users import MAX_ITEMS, PerUser

IDENTIFIER = "io.modelcontextprotocol/tasks"
TTL = timedelta(minutes=10)
POLL_INTERVAL_MS = 500


class TaskParams(RequestParams):
    task_id: str


class UpdateParams(TaskParams):
    input_responses: dict[str, Json]


class TaskResult(Result):
    model_config = ConfigDict(extra="allow")


def _wire(model: Any) -> Json:
    if isinstance(model, BaseModel):
        return model.model_dump(mode="json", by_alias=True, exclude_none=True)
    return dict(model)


class Task:
    """One tool call. It is a task that the client knows of only once it has detached."""

    def __init__(self, siblings: dict[str, "Task"]) -> None:
        self.id = f"task_{secrets.token_urlsafe(16)}"
        self.siblings = siblings
        self.created = self.updated = datetime.now(UTC)
        self.status = "working"
        self.details: Json = {}
        self.outcome: HandlerResult | MCPError = None
        self.detached = False
        self.can_reply = anyio.Event()
        self.scope = anyio.move_on_after(TTL.total_seconds())
        self.responses: dict[str, Json] = {}
        self.answered = anyio.Event()

    @property
    def ended(self) -> bool:
        return self.status in ("completed", "failed", "cancelled")

    @property
    def expired(self) -> bool:
        return datetime.now(UTC) - self.created >= TTL

    def move(self, status: str, **details: Any) -> None:
        if not self.ended:
            self.status, self.details, self.updated = status, details, datetime.now(UTC)

    def describe(self) -> Json:
        return {
            "taskId": self.id,
            "status": self.status,
            "createdAt": self.created.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "lastUpdatedAt": self.updated.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "ttlMs": TTL // timedelta(milliseconds=1),
            "pollIntervalMs": POLL_INTERVAL_MS,
        }

    async def run(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> None:
        _current.set(self)
        with self.scope:
            try:
                self.outcome = await call_next(ctx)
                self.move("completed", result={"resultType": "complete", **_wire(self.outcome)})
            except Exception as problem:
                error = modern_error_data(problem)
                self.outcome = MCPError.from_error_data(error)
                self.move("failed", error=_wire(error), statusMessage=error.message)
        self.can_reply.set()


_current: ContextVar[Task | None] = ContextVar("task", default=None)


async def detach() -> None:
    """From here on, run as a task if the client can poll one."""
    if (task := _current.get()) is None:
        return
    if len(task.siblings) >= MAX_ITEMS:
        spare = next((old for old in task.siblings.values() if old.ended or old.expired), None)
        if spare is None:
            raise ToolError(f"You have {MAX_ITEMS} tasks running. Wait for one, or cancel one.")
        del task.siblings[spare.id]
    task.siblings[task.id] = task
    task.detached = True
    task.can_reply.set()


async def report(ctx: Context, done: int, total: int, message: str) -> None:
    """Progress: a task's status message, or else a notification."""
    if (task := _current.get()) and task.detached:
        task.move("working", statusMessage=message)
    else:
        await ctx.report_progress(done, total, message)


async def wait_for_input(ctx: Context, requests: InputRequests) -> dict[str, Json]:
    """Become a task that waits for `tasks/update` to answer every request."""
    require_client_extension(ctx.request_context, IDENTIFIER)
    require(ctx, requests)
    if (task := _current.get()) is None:
        raise ToolError("This call needs revision 2026-07-28 of MCP.")
    if not task.detached:
        await detach()
    task.answered = anyio.Event()
    task.move("input_required", inputRequests={key: _wire(one) for key, one in requests.items()})
    await task.answered.wait()
    return task.responses


class Tasks(Extension):
    identifier = IDENTIFIER

    def __init__(self) -> None:
        self._tasks: PerUser[dict[str, Task]] = PerUser(dict)

    @asynccontextmanager
    async def extension_lifespan(self) -> AsyncIterator[TaskGroup]:
        async with anyio.create_task_group() as group:
            yield group
            group.cancel_scope.cancel()

    def methods(self) -> Sequence[MethodBinding]:
        served: list[tuple[str, type[TaskParams], Any]] = [
            ("tasks/get", TaskParams, self._get),
            ("tasks/update", UpdateParams, self._update),
            ("tasks/cancel", TaskParams, self._cancel),
        ]
        return [
            Method(name, params, TaskResult, name_param="taskId").server_binding(
                handler, protocol_versions=frozenset(MODERN_PROTOCOL_VERSIONS)
            )
            for name, params, handler in served
        ]

    async def intercept_tool_call(
        self,
        params: CallToolRequestParams,
        ctx: ServerRequestContext[Any, Any],
        call_next: CallNext,
    ) -> HandlerResult:
        declared = ctx.session.client_capabilities
        modern = ctx.protocol_version in MODERN_PROTOCOL_VERSIONS
        if not (modern and declared and IDENTIFIER in (declared.extensions or {})):
            return await call_next(ctx)
        task = Task(self._tasks.get())
        ctx.extension_state(self).start_soon(task.run, ctx, call_next)
        try:
            await task.can_reply.wait()
        except anyio.get_cancelled_exc_class():
            task.move("cancelled")
            task.scope.cancel()
            raise
        if task.detached:
            return {"resultType": "task", **task.describe(), "status": "working"}
        if isinstance(task.outcome, MCPError):
            raise task.outcome
        return task.outcome

    def _find(self, ctx: ServerRequestContext[Any, Any], params: TaskParams) -> Task:
        require_client_extension(ctx, IDENTIFIER)
        task = self._tasks.get().get(params.task_id)
        if task is None or task.expired:
            raise MCPError(INVALID_PARAMS, "You have no task with that id. It may have expired.")
        return task

    async def _get(self, ctx: ServerRequestContext[Any, Any], params: TaskParams) -> TaskResult:
        task = self._find(ctx, params)
        return TaskResult(**task.describe(), **task.details)

    async def _update(
        self, ctx: ServerRequestContext[Any, Any], params: UpdateParams
    ) -> TaskResult:
        task = self._find(ctx, params)
        if task.status == "input_required":
            waiting = dict(task.details["inputRequests"])
            for key in waiting.keys() & params.input_responses.keys():
                task.responses[key] = params.input_responses[key]
                del waiting[key]
            if waiting:
                task.move("input_required", inputRequests=waiting)
            else:
                task.move("working")
                task.answered.set()
        return TaskResult()

    async def _cancel(self, ctx: ServerRequestContext[Any, Any], params: TaskParams) -> TaskResult:
        task = self._find(ctx, params)
        task.move("cancelled")
        task.scope.cancel()
        return TaskResult()
