"""The handshake and sessions of 2025-11-25 and earlier, and the way between the eras."""

import re

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.protocol import LEGACY_REVISIONS, REVISION
from sandbox.wire.values import show

TOPIC = Topic("Older revisions", lesson="older-eras")
rule = TOPIC.rule

_OLD = "/specification/2025-11-25/basic"


@rule(
    "should",
    "basic/versioning#terminology",
    "A handshake is not for 2026-07-28",
    f"Agree on 2025-11-25 or earlier. To speak {REVISION}, skip `initialize` and send `_meta`.",
    on="result",
    methods=("initialize",),
    lesson="version-negotiation",
)
def modern_handshake(seen: Seen) -> Faults:
    if seen.result.get("protocolVersion") == REVISION:
        yield f"The server agreed to {REVISION} in a handshake, which that revision does not have."


@rule(
    "should",
    "basic/transports/stdio#backward-compatibility",
    "A client doesn't fall back to a handshake that the server has ruled out",
    "Send the request again with one of the versions that the server listed.",
    on="request",
    methods=("initialize",),
    lesson="version-negotiation",
)
def needless_fallback(seen: Seen) -> Faults:
    versions = seen.peer.versions
    # Discovery lists only the versions that need no handshake, so it rules nothing out.
    refused = seen.peer.refused_version
    if refused and versions and not any(version in LEGACY_REVISIONS for version in versions):
        yield f"The server has just answered that it supports {show(versions)}."


@rule(
    "should",
    f"{_OLD}/lifecycle#initialization",
    "The handshake is finished before other requests",
    "Wait for the result of `initialize`, then send `notifications/initialized`.",
    on="request",
    by="client",
    era="legacy",
)
def unfinished_handshake(seen: Seen) -> Faults:
    if seen.session and seen.session.stage != "ready" and seen.method not in ("initialize", "ping"):
        yield f"{show(seen.method)} was sent before `notifications/initialized`."


@rule(
    "must",
    f"{_OLD}/transports#session-management",
    "A session's id goes with every later request",
    "Copy `Mcp-Session-Id` from the response to `initialize` into each request.",
    by="client",
    era="legacy",
    http=True,
)
def missing_session_id(seen: Seen) -> Faults:
    if seen.session and seen.session.id and seen.headers and "mcp-session-id" not in seen.headers:
        yield "The server opened a session, but this message has no `Mcp-Session-Id`."


@rule(
    "must",
    f"{_OLD}/transports#session-management",
    "A session's id is visible ASCII",
    "Use a random UUID, or something like it.",
    on="result",
    methods=("initialize",),
    http=True,
)
def session_id_characters(seen: Seen) -> Faults:
    if stray := re.search("[^!-~]", seen.headers.get("mcp-session-id", "")):
        yield f"`Mcp-Session-Id` contains {show(stray[0])}."


@rule(
    "must",
    f"{_OLD}/transports#protocol-version-header",
    "After the handshake, each request names the agreed version",
    "Send the version that `initialize` returned as `MCP-Protocol-Version`.",
    on="request",
    by="client",
    era="legacy",
    http=True,
)
def agreed_version_header(seen: Seen) -> Faults:
    session = seen.session
    due = session and session.stage != "offered" and session.revision >= "2025-06-18"
    if session and due and seen.headers and "mcp-protocol-version" not in seen.headers:
        yield f"Revision {session.revision} was agreed, and requires `MCP-Protocol-Version`."
