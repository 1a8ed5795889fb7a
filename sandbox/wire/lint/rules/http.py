"""Streamable HTTP: methods, media types and statuses."""

import re

from sandbox.wire import protocol
from sandbox.wire.lint.context import MODERN_CODES, Seen
from sandbox.wire.lint.rule import ANYTHING, MESSAGES, RESPONSES, Faults, Topic
from sandbox.wire.protocol import SSE
from sandbox.wire.values import show

TOPIC = Topic("Streamable HTTP", lesson="streamable-http")
rule = TOPIC.rule

_PAGE = "basic/transports/streamable-http"
_JSON = "application/json"
_LOOPBACK = re.compile(r"\w+://(localhost|127\.[\d.]+|\[::1\])(:\d+)?(/|$)", re.IGNORECASE)


def _media_types(header: str) -> list[str]:
    return [part.partition(";")[0].strip().lower() for part in header.split(",")]


def _media_type(seen: Seen) -> str:
    return _media_types(seen.headers.get("content-type", ""))[0]


def _succeeded(seen: Seen) -> bool:
    return seen.opens_reply and 200 <= seen.status < 300


@rule(
    "must",
    f"{_PAGE}#sending-messages",
    "Each message is the body of a POST",
    "POST one JSON-RPC message to the endpoint.",
    on=(*MESSAGES, "empty"),
    by="client",
    http=True,
    final=True,
)
def not_posted(seen: Seen) -> Faults:
    if seen.kind != "empty" and seen.as_call.verb != "POST":
        yield f"The message was sent with {show(seen.as_call.verb)}."
    # A capture may have dropped the body, so only the header proves that there was none.
    elif seen.kind == "empty" and seen.as_call.verb == "POST" and _declared_empty(seen):
        yield "The POST has no body."


def _declared_empty(seen: Seen) -> bool:
    return seen.headers.get("content-length") == "0"


@rule(
    "must",
    f"{_PAGE}#sending-messages",
    "`Accept` lists both JSON and event streams",
    f"Send `Accept: {_JSON}, {SSE}`. The server chooses between them.",
    by="client",
    http=True,
)
def accept_header(seen: Seen) -> Faults:
    accept = seen.headers.get("accept")
    missing = [kind for kind in (_JSON, SSE) if kind not in _media_types(accept or "")]
    if missing and seen.headers:
        found = "There is no `Accept` header" if accept is None else f"`Accept` is {show(accept)}"
        yield f"{found}, so it doesn't list {' or '.join(missing)}."


@rule(
    "advice",
    f"{_PAGE}#sending-messages",
    "A request's body is labelled as JSON",
    f"Send `Content-Type: {_JSON}`. Most servers refuse anything else.",
    by="client",
    http=True,
)
def request_content_type(seen: Seen) -> Faults:
    if seen.headers and (media_type := _media_type(seen)) != _JSON:
        yield f"The body's media type is {show(media_type) if media_type else 'not given'}."


@rule(
    "must",
    f"{_PAGE}#sending-messages",
    "A request is answered with JSON or an event stream",
    f"Answer with the response as `{_JSON}`, or with a `{SSE}` that ends in it.",
    on=ANYTHING,
    by="server",
    http=True,
)
def response_content_type(seen: Seen) -> Faults:
    if not (_succeeded(seen) and seen.post and seen.post.message.kind == "request"):
        return
    media_type = _media_type(seen)
    if seen.post.malformed and seen.kind == "empty":
        return  # With no usable id, it may have passed for a notification.
    if seen.kind == "empty" and (seen.status in (202, 204) or _declared_empty(seen)):
        yield f"The request got status {seen.status} and no response."
    elif seen.headers and media_type not in (_JSON, SSE):
        yield f"The response's media type is {show(media_type) if media_type else 'not given'}."
    elif media_type == _JSON and seen.kind in ("request", "notification"):
        yield f"The body is a {seen.kind}, so the request never gets its response."
    elif media_type == SSE and seen.message.sse_event is None and seen.kind in RESPONSES:
        yield "The body is labelled as an event stream, but is bare JSON with no `data:` field."


@rule(
    "must",
    f"{_PAGE}#sending-messages",
    "An accepted notification gets 202 and no body",
    "Answer a notification with `202 Accepted` and nothing else.",
    on=ANYTHING,
    by="server",
    http=True,
)
def notification_status(seen: Seen) -> Faults:
    if _succeeded(seen) and seen.post and seen.post.message.kind == "notification":
        if seen.status != 202:
            yield f"The notification got status {seen.status}."
        elif seen.message.raw.strip():
            yield f"The 202 has the body {show(seen.message.text)}."


@rule(
    "must",
    f"{_PAGE}#protocol-version-header",
    "Certain errors have a fixed HTTP status",
    "Send 404 with -32601. Send 400 with -32020, -32021, -32022, and for missing `_meta`.",
    on="error",
    by="server",
    era="modern",
    http=True,
)
def error_status(seen: Seen) -> Faults:
    if seen.code == protocol.METHOD_NOT_FOUND:
        due = 404
    elif seen.code in MODERN_CODES or (seen.call and seen.code in seen.call.refusals):
        due = 400
    else:
        return
    if seen.opens_reply and seen.status != due:
        yield f"Error {seen.code} came with status {seen.status}, where {due} is due."


@rule(
    "advice",
    f"{_PAGE}#sending-messages",
    "A result comes with status 200",
    "Send every result with 200, even one with `isError`. Clients don't look for it otherwise.",
    on="result",
    by="server",
    http=True,
)
def result_status(seen: Seen) -> Faults:
    if seen.opens_reply and seen.call is seen.post and seen.status != 200:
        yield f"The result came with status {seen.status}."


@rule(
    "advice",
    f"{_PAGE}#sending-messages",
    "The endpoint does not redirect",
    "Serve the address that clients are given, with and without its final slash.",
    on=("empty", "other"),
    by="server",
    http=True,
    lesson="debugging",
)
def redirect(seen: Seen) -> Faults:
    if seen.status in (301, 302, 303, 307, 308):
        place = show(seen.headers.get("location", ""))
        yield f"Status {seen.status} points to {place}, and many clients won't POST there."


@rule(
    "should",
    f"{_PAGE}#receiving-messages",
    "An event stream asks proxies not to buffer it",
    "Send `X-Accel-Buffering: no` with every event stream.",
    on=ANYTHING,
    by="server",
    era="modern",
    http=True,
    lesson="production",
)
def buffered_stream(seen: Seen) -> Faults:
    unbuffered = seen.headers.get("x-accel-buffering", "").lower() == "no"
    if _succeeded(seen) and _media_type(seen) == SSE and not unbuffered:
        yield "The stream has no `X-Accel-Buffering: no`, so a proxy may hold its events back."


@rule(
    "advice",
    f"{_PAGE}#receiving-messages",
    "Messages travel in `message` events",
    "Leave out the `event:` line, or write `event: message`.",
    by="server",
    http=True,
)
def event_type(seen: Seen) -> Faults:
    if seen.message.sse_event not in (None, "", "message"):
        yield f"The event's type is {show(seen.message.sse_event)}, which clients skip."


@rule(
    "should",
    f"{_PAGE}#receiving-messages",
    "Every event ends with a blank line",
    "Write two newlines after each event's data. If only the copy lost them, put them back.",
    by="server",
    http=True,
)
def unterminated_event(seen: Seen) -> Faults:
    if seen.message.seq == seen.peer.unterminated:
        yield "The stream ends with no blank line after this event, so clients discard it."


@rule(
    "should",
    f"{_PAGE}#earlier-streamable-http-revisions",
    "2026-07-28 has no sessions, GET stream or resuming",
    "Drop them. Keep state in handles, and get notifications from `subscriptions/listen`.",
    on=ANYTHING,
    era="modern",
    http=True,
    lesson="older-eras",
)
def session_remnant(seen: Seen) -> Faults:
    stated = seen.headers.get("mcp-protocol-version") == protocol.REVISION
    if seen.kind == "empty" and seen.as_call.verb in ("GET", "DELETE"):
        if stated:
            yield f"The client sent {seen.as_call.verb}, but the endpoint takes only POST."
    elif seen.sender == "client" or (seen.opens_reply and "resultType" in seen.result):
        for name in ("Mcp-Session-Id", "Last-Event-ID"):
            if name.lower() in seen.headers:
                yield f"The {seen.sender} sent `{name}`."


@rule(
    "advice",
    "/docs/2026-07-28/tutorials/security/security_best_practices#local-mcp-server-compromise",
    "A local server turns away other sites' pages",
    "Answer 403 to any `Origin` that you have not chosen to allow.",
    on="result",
    by="server",
    http=True,
    lesson="local-risks",
)
def foreign_origin(seen: Seen) -> Faults:
    origin = seen.post.headers.get("origin") if seen.post else None
    head = seen.post.message.http if seen.post else None
    if origin and head and _LOOPBACK.match(head.url) and not _LOOPBACK.match(origin):
        yield f"The server is on loopback, and served a page from {show(origin)}."
