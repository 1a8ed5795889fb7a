"""Pagination and caching."""

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.learning import walk_of
from sandbox.wire.lint.memory import MAX_REMEMBERED
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.methods import DISCOVER, LISTS
from sandbox.wire.values import is_integer, objects, show, string

TOPIC = Topic("Pagination and caching", lesson="pagination-and-caching")
rule = TOPIC.rule

_SCOPES = ("public", "private")


@rule(
    "must",
    "server/utilities/caching#cacheable-results",
    "Lists, reads and discovery carry cache hints",
    'Add `ttlMs` and `cacheScope`. `0` and `"private"` are always safe.',
    on="result",
    methods=(*LISTS, DISCOVER, "resources/read"),
    era="modern",
)
def cache_hints(seen: Seen) -> Faults:
    result = seen.result
    if seen.result_type != "complete" or "inputRequests" in result:
        return
    if missing := [f"`{name}`" for name in ("ttlMs", "cacheScope") if name not in result]:
        yield f"The result of `{seen.method}` lacks {' and '.join(missing)}."
    if not is_integer(ttl := result.get("ttlMs", 0)) or ttl < 0:
        yield f"`ttlMs` is {show(ttl)}, but must be a whole number, 0 or more."
    if (scope := result.get("cacheScope", "private")) not in _SCOPES:
        yield f'`cacheScope` is {show(scope)}, but must be "public" or "private".'


@rule(
    "must",
    "server/utilities/caching#interaction-with-pagination",
    "All pages of a list have one `cacheScope`",
    "Choose the scope for the whole list. If any page is private, all are.",
    on="result",
    methods=LISTS,
    era="modern",
)
def mixed_cache_scope(seen: Seen) -> Faults:
    walk, scope = walk_of(seen), seen.result.get("cacheScope")
    same_caller = walk and seen.call and walk.caller == seen.call.caller
    if walk and same_caller and walk.scope in _SCOPES and scope in _SCOPES and scope != walk.scope:
        yield f"This page is {scope}, but an earlier page was {walk.scope}."


@rule(
    "must",
    "server/utilities/pagination#implementation-guidelines",
    "A cursor is sent back as it was given",
    "Copy `nextCursor` into `cursor` unchanged. For the first page, leave `cursor` out.",
    on="request",
    methods=LISTS,
)
def invented_cursor(seen: Seen) -> Faults:
    peer, cursor = seen.peer, seen.params.get("cursor")
    listing = peer.listings.get(seen.method)
    watched = (
        listing
        and listing.from_start
        and not peer.lost_response
        and len(peer.cursors) < MAX_REMEMBERED
    )
    if watched and isinstance(cursor, str) and (seen.method, cursor) not in peer.cursors:
        yield f"The server never gave out the cursor {show(cursor)} for this list."


@rule(
    "should",
    "server/utilities/pagination#response-format",
    "A list comes to an end",
    "Move the cursor forward on each page, and leave `nextCursor` out on the last.",
    on="result",
    methods=LISTS,
)
def endless_cursor(seen: Seen) -> Faults:
    following, walk = seen.result.get("nextCursor"), walk_of(seen)
    if not isinstance(following, str) or not seen.call:
        return
    cursor = string(seen.call.params, "cursor")
    # Fetching a page again is fine. Being sent back to an earlier one is not.
    position = walk.followed.get(cursor, MAX_REMEMBERED) if walk else 0
    backwards = walk and walk.followed.get(following, MAX_REMEMBERED) < position
    if following == seen.call.params.get("cursor") or backwards:
        yield f"`nextCursor` is {show(following)} again, so a client that follows it never stops."


@rule(
    "advice",
    "server/utilities/pagination#implementation-guidelines",
    "The last page has no `nextCursor`",
    "Leave `nextCursor` out when there are no more pages.",
    on="result",
    methods=LISTS,
)
def empty_cursor(seen: Seen) -> Faults:
    if seen.result.get("nextCursor") == "" and not any(endless_cursor(seen)):
        yield "`nextCursor` is empty. That counts as a cursor, so clients must ask for more."


@rule(
    "should",
    "server/tools#capabilities",
    "Tools are listed in a stable order",
    "Sort the tools. A changing order defeats the model's prompt cache.",
    on="result",
    methods=("tools/list",),
    era="modern",
)
def unstable_order(seen: Seen) -> Faults:
    before = seen.peer.listings.get(seen.method)
    if before and before.complete:
        names = list(dict.fromkeys(string(tool, "name") for tool in objects(seen.result, "tools")))
        if before.items.keys() == set(names) and list(before.items) != names:
            yield "These are the same tools as last time, in another order."
