"""Progress, cancellation and log messages."""

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.learning import progress_owner
from sandbox.wire.lint.memory import Call
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.methods import CANCELLED, LISTEN, LOG, PROGRESS
from sandbox.wire.protocol import LOG_LEVEL_KEY
from sandbox.wire.values import is_id, is_integer, is_number, key_of, show

TOPIC = Topic("Progress, cancellation and logging", lesson="progress-and-cancellation")
rule = TOPIC.rule

_LEVELS = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
_LOGGING = "server/utilities/logging#per-request-log-level"
_CANCELLING = "basic/patterns/cancellation#behavior-requirements"


@rule(
    "must",
    "basic/patterns/progress#progress-flow",
    "Active requests have different progress tokens",
    "Give each request its own token. Its id makes a good one.",
    on="request",
    needs=b"progressToken",
)
def reused_progress_token(seen: Seen) -> Faults:
    if is_id(token := seen.meta.get("progressToken")):
        owner = seen.peer.tokens.get((seen.message.outbound, key_of(token)))
        if owner and seen.peer.is_running(owner) and _same_sender(owner, seen.as_call):
            yield f"The token {show(token)} belongs to a request that is still running."


def _same_sender(one: Call, other: Call) -> bool:
    return one.session is other.session and one.caller == other.caller


@rule(
    "must",
    "basic/patterns/progress#behavior-requirements",
    "Progress is reported only for a running request that asked for it",
    "Use the request's own `progressToken`, send nothing if it has none, and stop at the response.",
    on="notification",
    by="server",
    methods=(PROGRESS,),
)
def stray_progress(seen: Seen) -> Faults:
    token, owner, peer = seen.params.get("progressToken"), progress_owner(seen), seen.peer
    if not is_id(token) or (seen.call and seen.call.method == LISTEN):
        return
    if seen.post and seen.post is not seen.call:
        return  # A capture doesn't show when the events of an older GET stream arrived.
    if owner is None:
        earlier = (
            peer.partial or not peer.first or (is_integer(token) and peer.may_predate_log(token))
        )
        if seen.post or not earlier:
            yield f"The progress token {show(token)} is not one that this request gave."
    elif owner.state == "answered" and "task" not in owner.params:
        yield f"The request with the progress token {show(token)} has been answered already."


@rule(
    "must",
    "basic/patterns/progress#progress-flow",
    "Progress increases",
    "Send a larger `progress` each time, or send nothing.",
    on="notification",
    methods=(PROGRESS,),
)
def progress_not_increasing(seen: Seen) -> Faults:
    owner, progress = progress_owner(seen), seen.params.get("progress")
    before = owner.progress if owner and owner.state == "open" else None
    if before is not None and is_number(progress) and progress <= before:
        yield f"`progress` went from {show(before)} to {show(progress)}."


def _cancelled(seen: Seen) -> Call | None:
    key = (True, key_of(seen.params.get("requestId")))
    return seen.peer.open.get(key) or seen.peer.closed.get(key)


@rule(
    "must",
    _CANCELLING,
    "A client cancels only a request that it made",
    "Put the request's own id in `requestId`. Cancel a task with `tasks/cancel`.",
    on="notification",
    by="client",
    methods=(CANCELLED,),
)
def stray_cancellation(seen: Seen) -> Faults:
    request_id, call = seen.params.get("requestId"), _cancelled(seen)
    if call:
        if call.method == "initialize" and call.state == "open":
            yield "`initialize` can't be cancelled."
    elif isinstance(request_id, str) and request_id in seen.peer.tasks:
        yield f"{show(request_id)} is a task, not a request."
    elif is_id(request_id) and not seen.peer.may_predate_log(request_id):
        yield f"No request had the id {show(request_id)}."


@rule(
    "must",
    _CANCELLING,
    "A server cancels nothing but a subscription",
    "To give up on a request, answer it with an error.",
    on="notification",
    by="server",
    methods=(CANCELLED,),
    era="modern",
)
def server_cancellation(seen: Seen) -> Faults:
    if (call := _cancelled(seen)) and call.method != LISTEN:
        yield f"The server cancelled a {show(call.method)} request."


@rule(
    "advice",
    "basic/patterns/cancellation#transport-specific-cancellation",
    "Over HTTP, a client cancels by closing the stream",
    "Close the request's response stream. This POST may reach another copy of the server.",
    on="notification",
    by="client",
    methods=(CANCELLED,),
    era="modern",
    http=True,
)
def cancellation_over_http(seen: Seen) -> Faults:
    yield "`notifications/cancelled` is for stdio, and an HTTP server need not act on it."


@rule(
    "advice",
    "basic/transports/stdio#cancellation",
    "A cancelled request gets no more messages",
    "Stop work and send nothing more. Clients should ignore what was already on its way.",
    on=("notification", "result", "error"),
    by="server",
    era="modern",
)
def after_cancellation(seen: Seen) -> Faults:
    call = progress_owner(seen) if seen.method == PROGRESS else seen.call
    if call and call.state == "cancelled" and seen.method not in (LISTEN, CANCELLED):
        yield "The request had been cancelled. That is a fault unless the two messages crossed."


def _loggable(seen: Seen) -> list[Call] | None:
    """The requests that a log message could be about. None if the log may not show them all."""
    if seen.call:
        return [] if seen.call.state == "answered" else [seen.call]
    if seen.peer.partial or not seen.peer.first:
        return None
    # A message about a cancelled request may have crossed the cancellation.
    latest = [seen.peer.closed[key] for key in list(seen.peer.closed)[-10:]]
    return [*seen.peer.open.values(), *(call for call in latest if call.state == "cancelled")]


@rule(
    "must",
    _LOGGING,
    "A server logs only to a request that asked",
    f"Send `{LOG}` only while answering a request whose `_meta` has `{LOG_LEVEL_KEY}`.",
    on="notification",
    by="server",
    methods=(LOG,),
    era="modern",
    lesson="deprecated-features",
)
def unrequested_log(seen: Seen) -> Faults:
    calls = _loggable(seen)
    listening = seen.call and seen.call.method == LISTEN
    if (
        calls is not None
        and not listening
        and not any(LOG_LEVEL_KEY in call.meta for call in calls)
    ):
        yield "The server sent a log message, but no running request set a log level."


@rule(
    "should",
    _LOGGING,
    "Log messages are at or above the level asked for",
    "Drop messages that are less severe than the request's log level.",
    on="notification",
    by="server",
    methods=(LOG,),
    era="modern",
    lesson="deprecated-features",
)
def log_below_level(seen: Seen) -> Faults:
    asked = [call.meta.get(LOG_LEVEL_KEY) for call in _loggable(seen) or ()]
    ranks, level = (
        [_LEVELS.index(each) for each in asked if each in _LEVELS],
        seen.params.get("level"),
    )
    if ranks and level in _LEVELS[: min(ranks)]:
        yield f"The message's level is {level}, but the request asked for {_LEVELS[min(ranks)]}."
