"""Placing a message: which request it belongs to, and by which revision it is to be judged."""

import re
from functools import cached_property
from typing import Literal

from sandbox.wire import protocol
from sandbox.wire.lint.memory import Call, Peer, Session
from sandbox.wire.methods import DISCOVER, LISTEN, method_of_result
from sandbox.wire.protocol import LEGACY_REVISIONS, REVISION, SUBSCRIPTION_KEY, VERSION_KEY
from sandbox.wire.trace import Message
from sandbox.wire.values import array, is_integer, key_of, mapping, string

Party = Literal["client", "server"]
Era = Literal["modern", "legacy", "unknown"]

MODERN_CODES = (protocol.HEADER_MISMATCH, protocol.MISSING_CAPABILITY, protocol.UNSUPPORTED_VERSION)

_MODERN_KEYS = frozenset({VERSION_KEY, protocol.CAPABILITIES_KEY, protocol.CLIENT_INFO_KEY})
_LEGACY_CODES = (None, -32000, -32001, protocol.INVALID_REQUEST)
_LEGACY_WORDS = re.compile("initiali[sz]|session", re.IGNORECASE)


def era_of(revision: str | None) -> Era:
    if revision is None:
        return "unknown"
    return "legacy" if revision in LEGACY_REVISIONS else "modern"


class Seen:
    """One message, with all that a rule needs to judge it."""

    def __init__(self, message: Message, peer: Peer, *, in_batch: bool = False) -> None:
        self.message = message
        self.peer = peer
        self.sender: Party = "client" if message.outbound else "server"
        parsed = message.json
        self.kind: str = "batch" if isinstance(parsed, list) else message.kind
        self.body = mapping(parsed)
        self.id = self.body.get("id")
        self.params, self.result = (
            mapping(self.body.get("params")),
            mapping(self.body.get("result")),
        )
        self.error = mapping(self.body.get("error"))
        self.result_type = self.result.get("resultType", "complete")
        self.meta = mapping(self.params or self.result, "_meta")
        code = self.error.get("code")
        self.code = code if is_integer(code) else None

        head = message.http if message.transport == "http" else None
        #: Whether the rules of Streamable HTTP apply to it.
        self.http = head is not None and not in_batch
        self.status = head.status if head else 0
        named = head.by_name if head else {}
        self.headers = {name: value.strip(" \t") for name, value in named.items()}

        if self.status >= 300 and "jsonrpc" not in self.body:
            # A framework's or a gateway's own error page, which may well have an `error` member.
            self.kind = "other" if message.raw else "empty"
            self.error, self.code = {}, None

        if message.protocol == "oauth":
            self.kind = "oauth"

        #: The HTTP request in whose response it arrived.
        self.post = peer.posts.get(message.exchange) if head and not message.outbound else None
        #: It is the first thing in that response, so the head is judged with it.
        self.opens_reply = self.post is not None and not self.post.replied
        #: The request that it answers or comments on, if that was seen.
        self.call = self._call(in_batch)
        self.method = message.method or self._answered_method()
        self.session = self._session()
        self.revision = self._client_revision() if message.outbound else self._server_revision()
        self.era = era_of(self.revision)
        if self.era == "modern":
            self.session = None

    @cached_property
    def as_call(self) -> Call:
        """The message as something that can be answered."""
        return Call(
            self.message,
            self.method,
            self.params,
            self.meta,
            self.revision,
            self.session,
            self.headers,
        )

    def _call(self, in_batch: bool) -> Call | None:
        if self.post and self.post.verb != "GET" and not in_batch:
            return self.post if self.post.message.kind == "request" else None
        if self.kind in ("result", "error"):
            key = (not self.message.outbound, key_of(self.id))
        elif SUBSCRIPTION_KEY in self.meta and not self.message.outbound:
            key = (True, key_of(self.meta[SUBSCRIPTION_KEY]))
        else:
            return None
        return self.peer.open.get(key) or self.peer.closed.get(key)

    def _answered_method(self) -> str:
        if self.kind not in ("result", "error"):
            return ""
        if self.call:
            return self.call.method
        if "taskId" in self.result and self.result.get("resultType") == "complete":
            return "tasks/get"
        return method_of_result(self.result)

    def _session(self) -> Session | None:
        if opener := self.call or self.post:
            return opener.session
        if self.kind == "request" and self.method == "initialize":
            offer = string(self.params, "protocolVersion")
            revision = offer if offer in LEGACY_REVISIONS else LEGACY_REVISIONS[-1]
            return Session(revision, mapping(self.params, "capabilities"))
        if "mcp-session-id" in self.headers:
            return self.peer.sessions.get(self.headers["mcp-session-id"])
        return self.peer.session

    def _client_revision(self) -> str | None:
        header = self.headers.get("mcp-protocol-version")
        if self.method == "initialize" and self.session:
            return self.session.revision
        if self.meta.get(VERSION_KEY) in LEGACY_REVISIONS and era_of(header) != "modern":
            # The envelope of one era around the version of the other.
            return self.session.revision if self.session else None
        if not _MODERN_KEYS.isdisjoint(self.meta):
            return REVISION
        members = [mapping(member, "params", "_meta") for member in array(self.message.json)]
        if any(not _MODERN_KEYS.isdisjoint(meta) for meta in members):
            return REVISION
        if header in (*LEGACY_REVISIONS, REVISION):
            return header
        if self.method in (DISCOVER, LISTEN):
            return REVISION
        if self.session:
            return self.session.revision
        if "mcp-session-id" in self.headers or self.message.transport == "http+sse":
            return "2025-03-26"
        misplaced = {*mapping(self.body, "_meta"), *self.params, *mapping(self.params, "meta")}
        if "mcp-method" in self.headers or VERSION_KEY in misplaced:
            return REVISION
        if "protocolVersion" in self.meta:
            return REVISION
        return REVISION if self.peer.modern else self.peer.revision

    def _server_revision(self) -> str | None:
        if opener := self.call or self.post:
            if opener.revision == REVISION and self._may_be_legacy(opener):
                return None
            return opener.revision
        if SUBSCRIPTION_KEY in self.meta or self.code in MODERN_CODES:
            return REVISION
        if self.session:
            # One process may serve both eras at once.
            return self.session.revision if self.peer.revision != REVISION else None
        if "resultType" in self.result or protocol.SERVER_INFO_KEY in self.meta or self.peer.modern:
            return REVISION
        return self.peer.revision

    def _may_be_legacy(self, opener: Call) -> bool:
        """Whether this could be an older server's honest reply to a request that it can't know."""
        if "resultType" in self.result or self.code in MODERN_CODES:
            return False
        if opener.headers and "mcp-protocol-version" not in opener.headers:
            return True  # Any server may take such a request for 2025-03-26.
        if self.peer.modern or self.kind == "result":
            return False
        if opener.method == DISCOVER:
            return True
        refused = self.kind == "error" or self.status >= 400
        words = string(self.error, "message")
        return refused and (self.code in _LEGACY_CODES or bool(_LEGACY_WORDS.search(words)))
