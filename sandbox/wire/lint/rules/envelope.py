"""JSON-RPC's envelope, and the ids that tie responses to requests."""

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import RESPONSES, Faults, Topic
from sandbox.wire.methods import DISCOVER, LISTEN, LISTS, TASK_METHODS
from sandbox.wire.protocol import HEADER_MISMATCH, INVALID_REQUEST, PARSE_ERROR
from sandbox.wire.values import is_id, is_integer, key_of, show

TOPIC = Topic("The JSON-RPC envelope", lesson="json-rpc")
rule = TOPIC.rule

_REQUESTS = (
    *(DISCOVER, LISTEN, *LISTS, *TASK_METHODS),
    *("tools/call", "resources/read", "prompts/get", "completion/complete", "initialize", "ping"),
)
#: Errors that can come before the id is read. Older SDKs' transports use -32000 and -32001.
_BEFORE_READING = (None, PARSE_ERROR, INVALID_REQUEST, HEADER_MISMATCH, -32000, -32001)


@rule(
    "must",
    "basic/index#messages",
    "Every message names JSON-RPC 2.0",
    'Add `"jsonrpc": "2.0"`, with the version as a string.',
)
def jsonrpc_version(seen: Seen) -> Faults:
    if "jsonrpc" not in seen.body:
        yield "`jsonrpc` is missing."
    elif seen.body["jsonrpc"] != "2.0":
        yield f'`jsonrpc` is {show(seen.body["jsonrpc"])}, not "2.0".'


@rule(
    "must",
    "basic/index#messages",
    "The envelope's members have the right types",
    "Send a string `method` with an object `params`, or else one of `result` and `error`.",
    final=True,
)
def envelope_shape(seen: Seen) -> Faults:
    body = seen.body
    roles = [f"`{name}`" for name in ("method", "result", "error") if name in body]
    if len(roles) > 1:
        yield f"The message has both {roles[0]} and {roles[1]}."
    elif "method" in body and not isinstance(body["method"], str):
        yield f"`method` is {show(body['method'])}, but must be a string."
    else:
        for name in ("params", "result", "error"):
            if not isinstance(body.get(name, {}), dict):
                yield f"`{name}` is {show(body[name])}, but must be an object."


@rule(
    "must",
    "basic/index#requests",
    "A request's id is a string or an integer",
    "Give the request an id, such as the next number of a counter. MCP forbids null.",
    on=("request", "notification"),
)
def request_id(seen: Seen) -> Faults:
    if seen.kind == "notification" and seen.method in _REQUESTS:
        yield f"`{seen.method}` has no id, so it is a notification and will get no answer."
    elif "id" in seen.body and not is_id(seen.id) and not seen.method.startswith("notifications/"):
        yield f"The request's id is {show(seen.id)}."


@rule(
    "must",
    "basic/index#notifications",
    "A notification has no id",
    "Leave `id` out. With one, the message is a request and waits for an answer.",
    on="request",
    final=True,
)
def notification_with_id(seen: Seen) -> Faults:
    if seen.method.startswith("notifications/"):
        yield f"The notification {show(seen.method)} has the id {show(seen.id)}."


@rule(
    "must",
    "basic/index#requests",
    "An id is not reused too soon",
    "Give every request a new id.",
    on="request",
)
def reused_id(seen: Seen) -> Faults:
    key = (seen.message.outbound, key_of(seen.id))
    earlier = seen.peer.open.get(key) or seen.peer.closed.get(key)
    if not earlier or not is_id(seen.id) or earlier.session is not seen.session:
        return
    if earlier.headers.get("mcp-session-id") != seen.headers.get("mcp-session-id"):
        return
    in_session = seen.session and (seen.session.id or not seen.http)
    if seen.peer.is_running(earlier) and earlier.caller == seen.as_call.caller:
        yield f"The id {show(seen.id)} belongs to {show(earlier.method)}, which is still waiting."
    # A log doesn't show who sent a ping, nor that two requests outside a session had one sender.
    elif in_session and "ping" not in (seen.method, earlier.method):
        yield f"The id {show(seen.id)} has been used in this session, which its era forbids."


@rule(
    "must",
    "basic/patterns/mrtr#multi-round-trip-requests",
    "A server sends no requests",
    "Answer with an `input_required` result, and put the request in its `inputRequests`.",
    on="request",
    by="server",
    era="modern",
    final=True,
    lesson="asking-the-user",
)
def server_request(seen: Seen) -> Faults:
    yield f"The server sent the request {show(seen.method)}, as servers did before 2026-07-28."


@rule(
    "must",
    "basic/transports/index#messages",
    "A client sends no responses",
    "Send the original request again, with the answer in its `inputResponses`.",
    on=RESPONSES,
    by="client",
    era="modern",
    final=True,
    lesson="asking-the-user",
)
def client_response(seen: Seen) -> Faults:
    yield "The client sent a response, but in 2026-07-28 only servers do."


def _stray_id(seen: Seen) -> Faults:
    for candidate in (str(seen.id), _as_integer(seen.id)):
        if call := seen.peer.open.get((not seen.message.outbound, key_of(candidate))):
            yield f"The request's id was {show(call.message.id)}, but came back as {show(seen.id)}."
            return
    if not is_id(seen.id):
        yield f"The response's id is {show(seen.id)}."
    elif seen.sender == "server" and not seen.http and not seen.peer.may_predate_log(seen.id):
        yield f"No request had the id {show(seen.id)}."


def _as_integer(value: object) -> int | None:
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 99 else None


@rule(
    "must",
    "basic/index#responses",
    "A response carries its request's id",
    "Copy the id from the request unchanged: same value, same JSON type.",
    on=RESPONSES,
)
def response_id(seen: Seen) -> Faults:
    call = seen.call
    if call and not is_id(call.message.id):
        return
    if seen.kind == "error" and seen.id is None:
        if seen.code in _BEFORE_READING or seen.status >= 400:
            return
        whole_stdio_log = not seen.http and seen.peer.first and not seen.peer.partial
        if call or (whole_stdio_log and seen.peer.open):
            yield "The error has no id, though the request's could be read."
        elif whole_stdio_log:
            yield "No request is waiting for this error, and a notification gets no response."
    elif seen.status >= 400 and seen.era != "modern":
        return  # An older server's transport turns requests away unread, with any id.
    elif seen.id is None:
        if not call or seen.post:
            yield "The result has no id, so nobody can tell what it answers."
    elif not call:
        yield from _stray_id(seen)
    elif key_of(call.message.id) != key_of(seen.id):
        yield f"The request's id was {show(call.message.id)}, but came back as {show(seen.id)}."


@rule(
    "must",
    "basic/patterns/index#request-and-response",
    "A request gets one response",
    "Answer once. Report on the way with `notifications/progress`.",
    on=RESPONSES,
    final=True,
)
def second_response(seen: Seen) -> Faults:
    certain = seen.post is seen.call or not (seen.peer.partial or seen.message.http)
    if seen.call and seen.call.state == "answered" and is_id(seen.id) and certain:
        yield f"The request with the id {show(seen.id)} has been answered already."


@rule(
    "must",
    "basic/index#error-responses",
    "An error has an integer code and a message",
    "Send `code` as an integer and `message` as a string. Anything else goes in `data`.",
    on="error",
    lesson="two-kinds-of-failure",
)
def error_shape(seen: Seen) -> Faults:
    if not is_integer(seen.error.get("code")):
        found = show(seen.error["code"]) if "code" in seen.error else "missing"
        yield f"`error.code` is {found}, but must be an integer."
    if not isinstance(seen.error.get("message"), str):
        found = show(seen.error["message"]) if "message" in seen.error else "missing"
        yield f"`error.message` is {found}, but must be a string."


@rule(
    "advice",
    "basic/index#error-responses",
    "An error leaves out an id that it doesn't know",
    "Leave `id` out. JSON-RPC uses null here, but MCP's schema does not allow it.",
    on="error",
    era="modern",
)
def null_error_id(seen: Seen) -> Faults:
    if "id" in seen.body and seen.id is None and not any(response_id(seen)):
        yield "The error's id is null."
