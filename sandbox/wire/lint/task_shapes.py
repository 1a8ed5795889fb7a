"""The shapes of the Tasks extension, which the SDK's tables lack."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class _Named(_Shape):
    task_id: str


class _Answers(_Named):
    input_responses: dict[str, dict[str, Any]]


class _Failure(_Shape):
    code: int
    message: str


class _Input(_Shape):
    method: Literal["elicitation/create", "sampling/createMessage", "roots/list"]


class _Task(_Named):
    status: Literal["working", "input_required", "completed", "failed", "cancelled"]
    status_message: str | None = None
    created_at: str
    last_updated_at: str
    ttl_ms: float | None
    poll_interval_ms: float | None = None
    input_requests: dict[str, _Input] | None = None
    result: dict[str, Any] | None = None
    error: _Failure | None = None


class _Request(_Shape):
    params: _Named


class _Update(_Shape):
    params: _Answers


class _Notification(_Shape):
    params: _Task


#: By sender, kind and method. `task` stands for the result that creates one.
TASK_SHAPES: dict[tuple[str, str, str], type[BaseModel]] = {
    ("client", "request", "tasks/get"): _Request,
    ("client", "request", "tasks/cancel"): _Request,
    ("client", "request", "tasks/update"): _Update,
    ("server", "result", "task"): _Task,
    ("server", "result", "tasks/get"): _Task,
    ("server", "notification", "notifications/tasks"): _Notification,
}
