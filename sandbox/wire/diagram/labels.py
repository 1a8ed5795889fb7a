"""What each entry of a trace is called in a diagram."""

from dataclasses import dataclass
from typing import Any

from sandbox.wire import jsontext, oauth
from sandbox.wire.diagram.text import one_line
from sandbox.wire.protocol import ERROR_NAMES, STATUS_PHRASES
from sandbox.wire.trace import Message

#: The lists that a result is counted by, and what one item is called.
_LISTS = {
    "tools": "tool",
    "resources": "resource",
    "resourceTemplates": "template",
    "prompts": "prompt",
    "messages": "message",
    "roots": "root",
}
#: What a repeated request is called, by the parameter that carries it on.
_REPEATS = {"cursor": "page", "taskId": "poll", "requestState": "round", "inputResponses": "round"}


@dataclass(frozen=True)
class Label:
    #: What the message is: a method, "result", "error -32602".
    name: str
    #: What it is about: a tool's name, "· 5 tools".
    subject: str = ""
    failed: bool = False

    def __str__(self) -> str:
        return f"{self.name} {self.subject}".strip()


def _shown(value: Any, limit: int = 80) -> str:
    """A scalar of someone else's, or nothing."""
    if isinstance(value, str):
        return one_line(value, limit)
    return one_line(jsontext.dumps(value), limit) if isinstance(value, int | float) else ""


def _status(status: int) -> str:
    return f"{status} {STATUS_PHRASES.get(status, '')}".strip()


def label(message: Message) -> Label:
    status = message.http.status if message.http else 0
    refused = status >= 400
    match message.kind:
        case "request" | "notification":
            return _call(message)
        case "result":
            outcome = _outcome(message.result)
            return Label("result", outcome and f"· {outcome}", refused or outcome == "isError")
        case "error" if "code" in message.error or not refused:
            return Label(f"error {_shown(message.error.get('code'), 16)}".strip(), failed=True)
    gist = _shown(oauth.gist_of(message), 32) if message.protocol == "oauth" else ""
    if refused:
        return Label("error", f"· {status} {gist}" if gist else f"· {_status(status)}", failed=True)
    # A receipt's body, such as the old transport's "Accepted", is not meant as a message.
    only_a_status = not message.raw or status == 202 or 300 <= status < 400
    if message.http and (message.protocol == "oauth" or only_a_status):
        if not message.outbound:
            return Label(_status(status), gist and f"· {gist}")
        # The query is left out: it is long, and may hold a code or a token.
        path = message.http.url.partition("?")[0].split("://", 1)[-1].partition("/")[2]
        return Label(_shown(message.http.method, 16) or "HTTP", _shown(f"/{path}"))
    if message.sse_event == "endpoint":
        return Label("endpoint", _shown(message.text.partition("?")[0]))
    if message.sse_event is not None and not message.raw:
        return Label("empty event")
    if isinstance(message.json, list):
        return Label("batch", f"of {len(message.json)}")
    what = "not JSON" if message.json_error else "not JSON-RPC"
    return Label("unreadable", f"· {what}", failed=True)


def _call(message: Message) -> Label:
    method, params = _shown(message.method) or "(no method)", message.params
    if method == "notifications/progress":
        amounts = (_shown(params.get(key), 12) for key in ("progress", "total"))
        return Label("progress", "/".join(filter(None, amounts)))
    if message.kind == "notification":
        method = method.removeprefix("notifications/") or method
    return Label(method, _shown(params.get("name")) or _shown(params.get("uri")))


def _outcome(result: dict[str, Any]) -> str:
    if result.get("isError") is True:
        return "isError"
    if result.get("resultType") not in (None, "complete"):
        return _shown(result["resultType"], 32)
    if "taskId" in result:
        return _shown(result.get("status"), 32)
    for key, noun in _LISTS.items():
        if isinstance(items := result.get(key), list):
            return f"{len(items)} {noun}{'' if len(items) == 1 else 's'}"
    return ""


def details(message: Message, round_number: int, seconds: float | None) -> list[str]:
    """The quiet facts beside a label, the most telling first."""
    facts = []
    code = message.error.get("code")
    if message.kind == "error" and isinstance(code, int) and code in ERROR_NAMES:
        facts.append(ERROR_NAMES[code])
    if round_number > 1:
        word = next((word for key, word in _REPEATS.items() if key in message.params), "attempt")
        facts.append(f"{word} {round_number}")
    if message.kind == "notification":
        facts += [] if message.sse_event else ["notification"]
    elif message.kind in ("request", "result") and "id" in message.json:
        facts.append(f"id {one_line(jsontext.dumps(message.id), 12)}")
    if message.sse_event is not None:
        facts.append("SSE")
    elif message.http and message.http.status and (message.kind == "result" or code is not None):
        facts.append(str(message.http.status))
    elif message.transport == "stdio" and message.kind == "request":
        facts.append("stdio")
    # A log without timestamps gives its messages all but the same time.
    if seconds is not None and seconds >= 0.001:
        facts.append(f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s")
    return facts
