"""Facts about methods that the linter and the log readers share."""

from typing import Any

#: What a server may ask of a client, with the capability for it and a member of every answer.
INPUT_METHODS = {
    "elicitation/create": ("elicitation", "action"),
    "sampling/createMessage": ("sampling", "model"),
    "roots/list": ("roots", "roots"),
}

#: Paginated methods, and the member of the result that holds the page.
LISTS = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}

#: Change notifications, and the member of a subscription's filter that asks for each.
CHANGES = {
    "notifications/tools/list_changed": "toolsListChanged",
    "notifications/prompts/list_changed": "promptsListChanged",
    "notifications/resources/list_changed": "resourcesListChanged",
    "notifications/resources/updated": "resourceSubscriptions",
    "notifications/tasks": "taskIds",
}

DISCOVER = "server/discover"
LISTEN = "subscriptions/listen"
ACKNOWLEDGED = "notifications/subscriptions/acknowledged"
CANCELLED = "notifications/cancelled"
PROGRESS = "notifications/progress"
LOG = "notifications/message"
TASK_METHODS = ("tasks/get", "tasks/update", "tasks/cancel")

_TELLTALES = {
    **{member: method for method, (_, member) in INPUT_METHODS.items()},
    **{member: method for method, member in LISTS.items()},
    "supportedVersions": DISCOVER,
    "protocolVersion": "initialize",
    "content": "tools/call",
    "contents": "resources/read",
    "messages": "prompts/get",
    "completion": "completion/complete",
}


def method_of_result(result: dict[str, Any]) -> str:
    """The method that a result seems to answer, for when its request is not in the log."""
    return next((method for member, method in _TELLTALES.items() if member in result), "")
