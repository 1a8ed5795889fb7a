"""What the host can offer a server, and how each offer is declared."""

from collections.abc import Set
from typing import Any

from sandbox.wire.protocol import TASKS_EXTENSION

CAPABILITIES = {
    "elicitation.form": "Form elicitation",
    "elicitation.url": "URL elicitation",
    "tasks": "Tasks",
    "progress": "Progress",
    "tracing": "Trace context",
    "sampling": "Sampling (deprecated)",
    "roots": "Roots (deprecated)",
    "logging": "Logging (deprecated)",
}
DEFAULT_CAPABILITIES = frozenset({"elicitation.form", "elicitation.url", "tasks", "progress"})


def declare(enabled: Set[str], *, modern: bool) -> dict[str, Any]:
    """The `ClientCapabilities` object. Progress, tracing and logging are asked for in `_meta`."""
    declared: dict[str, Any] = {}
    if modes := [mode for mode in ("form", "url") if f"elicitation.{mode}" in enabled]:
        declared["elicitation"] = {mode: {} for mode in modes}
    declared |= {name: {} for name in ("sampling", "roots") if name in enabled}
    if modern and "tasks" in enabled:
        declared["extensions"] = {TASKS_EXTENSION: {}}
    return declared


def covers(declared: Any, method: Any, params: dict[str, Any]) -> bool:
    """Whether a `ClientCapabilities` object entitles a server to this input request."""
    if not isinstance(declared, dict):
        return False
    if method == "elicitation/create":
        modes, mode = declared.get("elicitation"), params.get("mode", "form")
        # An empty object is the older way to declare forms.
        return isinstance(modes, dict) and mode in list(modes or ["form"])
    if method == "sampling/createMessage":
        offered = declared.get("sampling")
        return isinstance(offered, dict) and ("tools" in offered or not params.get("tools"))
    return method == "roots/list" and "roots" in declared
