"""What each message adds to the linter's memory, once it has been judged."""

from itertools import islice

from sandbox.wire.headers import header_annotation_problems, mirrored_parameters
from sandbox.wire.lint.context import MODERN_CODES, Seen
from sandbox.wire.lint.memory import (
    MAX_LISTED,
    MAX_REMEMBERED,
    MAX_ROUNDS,
    Call,
    Caller,
    Listing,
    Peer,
    Round,
    Task,
)
from sandbox.wire.methods import ACKNOWLEDGED, CANCELLED, CHANGES, DISCOVER, LISTS, PROGRESS
from sandbox.wire.protocol import LEGACY_REVISIONS, REVISION, SSE, UNSUPPORTED_VERSION
from sandbox.wire.trace import Event
from sandbox.wire.values import array, is_integer, is_number, key_of, mapping, objects, string


def learn(seen: Seen) -> None:
    peer, message = seen.peer, seen.message
    peer.authorization.learn(message, seen.revision)
    if seen.kind == "oauth":
        return
    if seen.post:
        seen.post.replied = True
    if seen.http and message.outbound:
        peer.posts[message.seq] = seen.as_call
    if seen.kind == "request":
        _request(seen)
    elif seen.kind == "notification":
        _notification(seen)
    elif seen.kind in ("result", "error"):
        _response(seen)
    elif seen.kind != "batch":
        _unreadable(seen)


def _unreadable(seen: Seen) -> None:
    peer, message = seen.peer, seen.message
    if message.outbound:
        # It may hold a request all the same: one that we can't parse, or that a capture dropped.
        dropped = seen.kind == "empty" and seen.as_call.verb == "POST"
        peer.partial |= dropped or (seen.kind == "other" and not seen.http)
        return
    peer.lost_response |= b"jsonrpc" in message.raw or (seen.status == 200 and bool(seen.call))
    if seen.call and message.sse_event is None and not _is_stream(seen):
        _close(peer, seen.call, answered=False)


def learn_event(peer: Peer, event: Event) -> None:
    """Stop waiting for a request that the host has given up."""
    if event.kind in ("cancel", "failure") or event.data.get("topic") == "stream-ended":
        for call in [call for call in peer.open.values() if call.message.seq == event.exchange]:
            _close(peer, call, answered=False)


def _is_stream(seen: Seen) -> bool:
    return SSE in seen.headers.get("content-type", "").lower()


def _close(peer: Peer, call: Call, *, answered: bool) -> None:
    if answered or call.state == "open":
        call.state = "answered" if answered else "cancelled"
    key = (call.message.outbound, key_of(call.message.id))
    if peer.open.get(key) is call:
        peer.closed[key] = peer.open.pop(key)
        # A session may never use an id again, and a cancelled request may yet be answered.
        if answered and not call.session:
            peer.answered.append(call)
            if len(peer.answered) > peer.max_answered:
                _forget(peer, peer.answered.popleft())


def _forget(peer: Peer, call: Call) -> None:
    message = call.message
    if is_integer(message.id):
        peer.forgotten_through = max(peer.forgotten_through, message.id)
    else:
        peer.forgotten_names = True
    peer.posts.pop(message.seq, None)
    peer.authorization.requests.pop(message.seq, None)
    for store, name in ((peer.closed, message.id), (peer.tokens, call.meta.get("progressToken"))):
        if store.get(key := (message.outbound, key_of(name))) is call:
            del store[key]


def _request(seen: Seen) -> None:
    peer, call, outbound = seen.peer, seen.as_call, seen.message.outbound
    key = (outbound, key_of(seen.id))
    # Two requests with one id: an answer that seems to be one too many may be the other's.
    peer.partial |= len(peer.open) == MAX_REMEMBERED or (key in peer.open and not seen.http)
    peer.open[key] = call
    if "progressToken" in seen.meta:
        peer.tokens[outbound, key_of(seen.meta["progressToken"])] = call
    if not outbound:
        return
    peer.first = peer.first or call
    if seen.method == "initialize":
        peer.session = seen.session
        peer.listings.clear()
    if seen.method != DISCOVER:
        peer.revision = seen.revision
    elif seen.message.transport == "stdio":
        peer.probed = seen.message.seq


def _notification(seen: Seen) -> None:
    peer, outbound = seen.peer, seen.message.outbound
    peer.partial |= peer.first is None
    if seen.call and seen.method in (ACKNOWLEDGED, *CHANGES):
        seen.call.acknowledged = True
    if seen.method == "notifications/initialized" and seen.session:
        seen.session.stage = "ready"
    elif seen.method == CANCELLED:
        key = key_of(seen.params.get("requestId"))
        if call := peer.open.get((outbound or seen.era == "modern", key)):
            _close(peer, call, answered=False)
    elif seen.method == PROGRESS:
        if (call := progress_owner(seen)) and is_number(seen.params.get("progress")):
            call.progress = seen.params["progress"]
    elif seen.method.endswith("/list_changed"):
        peer.listings.pop(f"{seen.method.split('/')[1]}/list", None)
    elif seen.method == "notifications/tasks":
        _task(seen)


def progress_owner(seen: Seen) -> Call | None:
    """The request that gave out the token of a progress notification."""
    token = key_of(seen.params.get("progressToken"))
    if seen.post and key_of(seen.post.meta.get("progressToken")) == token:
        return seen.post
    if seen.post and seen.era == "modern":
        return None
    return seen.peer.tokens.get((not seen.message.outbound, token))


def _response(seen: Seen) -> None:
    peer, call = seen.peer, seen.call
    peer.partial |= peer.first is None
    if call:
        _close(peer, call, answered=True)
    elif seen.id is None and peer.open:
        # An error with no id most likely answers the latest request, which may now be sent again.
        _close(peer, peer.open[list(peer.open)[-1]], answered=False)
    if seen.message.outbound:
        return
    if seen.era == "modern" and ("resultType" in seen.result or seen.code in MODERN_CODES):
        peer.modern = True
    peer.refused_version = seen.code == UNSUPPORTED_VERSION
    if peer.refused_version:
        peer.versions = array(seen.error, "data", "supported")
    if seen.method == "initialize":
        _handshake(seen)
    elif seen.method == DISCOVER and isinstance(seen.result.get("capabilities"), dict):
        peer.capabilities["modern"] = seen.result["capabilities"]
        peer.declared_to = call.caller if call else Caller()
        peer.versions = array(seen.result, "supportedVersions")
    elif seen.method in LISTS and isinstance(seen.result.get(LISTS[seen.method]), list):
        _page(seen)
    elif seen.result_type == "input_required" and call:
        peer.rounds = [*peer.rounds[1 - MAX_ROUNDS :], Round(call, seen.result)]
    else:
        _task(seen)


def _handshake(seen: Seen) -> None:
    peer, session = seen.peer, seen.session
    if seen.kind == "error" or session is None:
        peer.session = peer.revision = None
        return
    agreed = seen.result.get("protocolVersion")
    if agreed in (*LEGACY_REVISIONS, REVISION):
        session.revision = peer.revision = str(agreed)
    if session.stage == "offered":
        session.stage = "agreed"
    if isinstance(seen.result.get("capabilities"), dict):
        peer.capabilities["legacy"] = seen.result["capabilities"]
    session.id = seen.headers.get("mcp-session-id")
    if session.id:
        peer.sessions[session.id] = session


def walk_of(seen: Seen) -> Listing | None:
    """The earlier pages of the list that a result continues."""
    cursor = seen.call.params.get("cursor") if seen.call else None
    return seen.peer.cursors.get((seen.method, cursor)) if isinstance(cursor, str) else None


def _page(seen: Seen) -> None:
    peer, call = seen.peer, seen.call
    cursor = call.params.get("cursor") if call else None
    listing = walk_of(seen) or Listing(
        caller=call.caller if call else Caller(),
        from_start=call is not None and cursor is None,
        scope=seen.result.get("cacheScope"),
    )
    peer.listings[seen.method] = listing
    annotated = b"x-mcp-header" in seen.message.raw
    for item in islice(objects(seen.result, LISTS[seen.method]), MAX_LISTED - len(listing.items)):
        name, schema = string(item, "name"), item.get("inputSchema")
        listing.items[name] = item
        if annotated and not header_annotation_problems(schema):
            listing.mirrored[name] = mirrored_parameters(schema)
    following = seen.result.get("nextCursor")
    if isinstance(following, str):
        peer.cursors[seen.method, following] = listing
    if isinstance(cursor, str):
        listing.followed.setdefault(cursor, len(listing.followed))
    listing.complete = listing.from_start and following is None and len(listing.items) < MAX_LISTED


def task_report(seen: Seen) -> dict[str, object]:
    """The state of a task, if that is what the message gives."""
    if seen.era == "modern" and (seen.result_type == "task" or seen.method == "tasks/get"):
        return seen.result
    return seen.params if seen.method == "notifications/tasks" else {}


def _task(seen: Seen) -> None:
    report = task_report(seen)
    if not (task_id := string(report, "taskId")):
        return
    if seen.result_type == "task":
        seen.peer.tasks[task_id] = Task(seen.call)
    task = seen.peer.tasks.setdefault(task_id, Task(None))
    if (status := string(report, "status")) in ("completed", "failed", "cancelled"):
        task.ended = task.ended or (status, seen.message.seq)
    task.asked.update(mapping(report, "inputRequests"))
