"""`subscriptions/listen`, and what may travel on its stream."""

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.memory import Call
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.methods import ACKNOWLEDGED, CHANGES, LISTEN, LOG, PROGRESS
from sandbox.wire.protocol import SUBSCRIPTION_KEY
from sandbox.wire.values import array, key_of, mapping, show, string

TOPIC = Topic("Subscriptions", lesson="subscriptions")
rule = TOPIC.rule

_PAGE = "basic/patterns/subscriptions"


def _subscription(seen: Seen) -> Call | None:
    return seen.call if seen.call and seen.call.method == LISTEN else None


@rule(
    "must",
    "basic/transports/streamable-http#receiving-messages",
    "Each notification travels on its own kind of stream",
    "Send changes on a `subscriptions/listen` stream, and progress and logs with their request.",
    on="notification",
    by="server",
    methods=(*CHANGES, ACKNOWLEDGED, PROGRESS, LOG),
    era="modern",
    final=True,
)
def wrong_stream(seen: Seen) -> Faults:
    call = seen.call
    if call and (call.method == LISTEN) == (seen.method in (PROGRESS, LOG)):
        yield f"`{seen.method}` was sent as part of a {show(call.method)} request."


@rule(
    "must",
    f"{_PAGE}#receiving-notifications",
    "A subscription's messages carry its id",
    f"Send changes only to an open subscription, with its request's id as `{SUBSCRIPTION_KEY}`.",
    on=("notification", "result"),
    by="server",
    methods=(*CHANGES, ACKNOWLEDGED, LISTEN),
    era="modern",
    final=True,
)
def subscription_id(seen: Seen) -> Faults:
    stated, call = seen.meta.get(SUBSCRIPTION_KEY), seen.call
    if SUBSCRIPTION_KEY not in seen.meta:
        if seen.kind == "notification" or "_meta" in seen.result:
            yield "The message's `_meta` names no subscription."
    elif not call:
        if not seen.peer.may_predate_log(stated):
            yield f"No `{LISTEN}` request had the id {show(stated)}."
    elif key_of(stated) != key_of(call.message.id):
        yield f"The subscription's id is {show(call.message.id)}, not {show(stated)}."
    elif call.state == "answered":
        yield f"The subscription {show(stated)} has ended."


@rule(
    "must",
    f"{_PAGE}#acknowledgment",
    "A subscription starts with its acknowledgement",
    f"Send `{ACKNOWLEDGED}` before anything else.",
    on="notification",
    by="server",
    methods=CHANGES,
    era="modern",
)
def unacknowledged(seen: Seen) -> Faults:
    if (call := _subscription(seen)) and not call.acknowledged:
        yield f"`{seen.method}` came before the acknowledgement."


@rule(
    "must",
    f"{_PAGE}#opening-a-stream",
    "A subscription carries only what was asked for",
    "Keep each subscription's filter, and acknowledge and send only what it names.",
    on="notification",
    by="server",
    methods=(*CHANGES, ACKNOWLEDGED),
    era="modern",
)
def unrequested_notification(seen: Seen) -> Faults:
    if not (call := _subscription(seen)):
        return
    wanted = mapping(call.params, "notifications")
    if seen.method == ACKNOWLEDGED:
        for name in CHANGES.values():
            if mapping(seen.params, "notifications").get(name) and not wanted.get(name):
                yield f"The server agreed to `{name}`, which the client did not ask for."
    elif not wanted.get(name := CHANGES[seen.method]):
        yield f"The server sent `{seen.method}`, but the filter has no `{name}`."
    elif subject := string(seen.params, "uri") or string(seen.params, "taskId"):
        # An update may be about a part of the resource that was named.
        named = tuple(each.rstrip("/") for each in array(wanted, name) if isinstance(each, str))
        if named and not subject.startswith(named):
            yield f"The client did not subscribe to {show(subject)}."
