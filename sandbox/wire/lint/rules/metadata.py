"""`_meta`: the version, capabilities and names that every request carries for itself."""

import re
from collections.abc import Iterator
from typing import Any

from sandbox.wire import protocol
from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.methods import DISCOVER, LISTS, LOG
from sandbox.wire.protocol import (
    CAPABILITIES_KEY,
    LEGACY_REVISIONS,
    REVISION,
    SERVER_INFO_KEY,
    VERSION_KEY,
)
from sandbox.wire.values import mapping, objects, show, string

TOPIC = Topic("Versions, capabilities and _meta", lesson="every-request-stands-alone")
rule = TOPIC.rule

_LABEL = "[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_KEY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*/)?(?:[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)?", re.A)
_USUAL_KEYS = {VERSION_KEY, CAPABILITIES_KEY, protocol.CLIENT_INFO_KEY, SERVER_INFO_KEY}
_ABOUT_META = re.compile(r"_meta\b|protocolVersion|clientCapabilities")
_TRACEPARENT = re.compile(r"(?!ff)[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}")
#: The members of a comma-separated list, each `key=value`.
_TRACE_LISTS = {
    "tracestate": re.compile(r"([a-z0-9][a-z0-9_*/@-]*=[ -~]+)?"),
    "baggage": re.compile(r"([\w!#$%&'*+.^`|~-]+\s*=[\t -~]*)?", re.A),
}

#: The capability that a server declares before it uses each method.
_CAPABILITIES = {
    **{method: method.partition("/")[0] for method in LISTS},
    "tools/call": "tools",
    "prompts/get": "prompts",
    "resources/read": "resources",
    "completion/complete": "completions",
    LOG: "logging",
}
_REMOVED = {
    "ping": "send `server/discover` to see if the server is there",
    "logging/setLevel": "each request names its own log level in `_meta`",
    "resources/subscribe": "use `subscriptions/listen`",
    "resources/unsubscribe": "cancel the `subscriptions/listen` request",
    "tasks/result": "`tasks/get` carries the result",
    "tasks/list": "the client keeps its own task ids",
    "notifications/initialized": "there is no handshake to finish",
    "notifications/roots/list_changed": "a server asks for roots when it needs them",
    "notifications/elicitation/complete": "the client retries its request",
}


@rule(
    "must",
    "basic/index#meta",
    "Every request states its version and capabilities",
    f"Put `{VERSION_KEY}` and `{CAPABILITIES_KEY}` (`{{}}` will do) in `params._meta`.",
    on="request",
    by="client",
    era="modern",
    refusal=protocol.INVALID_PARAMS,
)
def missing_meta(seen: Seen) -> Faults:
    missing = [f"`{key}`" for key in (VERSION_KEY, CAPABILITIES_KEY) if seen.meta.get(key) is None]
    if not isinstance(seen.params.get("_meta"), dict):
        beside = " It belongs inside `params`, not beside it." if "_meta" in seen.body else ""
        yield f"The request has no `params._meta` object.{beside}"
    elif missing:
        yield f"`_meta` lacks {' and '.join(missing)}."


@rule(
    "advice",
    "basic/versioning#backward-compatibility-with-initialization-based-versions",
    "A request shows which revision it speaks",
    "For 2026-07-28, add `_meta`. For an older revision, start the log at `initialize`.",
    on="request",
    by="client",
    era="unknown",
)
def unknown_era(seen: Seen) -> Faults:
    if VERSION_KEY not in seen.meta and seen.peer.first is None:
        yield (
            "The request names no version and follows no handshake. A 2026-07-28 server must "
            "refuse it; it is valid only within an older session that began before this log."
        )


@rule(
    "must",
    "basic/index#meta",
    "A 2026-07-28 server serves no request that lacks `_meta`",
    "Add `_meta` to the request, and have the server refuse one without it with -32602.",
    on="result",
    by="server",
    era="unknown",
)
def served_without_meta(seen: Seen) -> Faults:
    modern = "resultType" in seen.result and SERVER_INFO_KEY in seen.meta
    if modern and seen.call and VERSION_KEY not in seen.call.meta:
        yield "This is a 2026-07-28 result, yet its request named no version or capabilities."


@rule(
    "must",
    "basic/index#meta",
    "A request to a 2026-07-28 server has `_meta`",
    f"Put `{VERSION_KEY}` and `{CAPABILITIES_KEY}` (`{{}}` will do) in `params._meta`.",
    on="error",
    by="server",
    era="unknown",
    blames="client",
)
def refused_without_meta(seen: Seen) -> Faults:
    words = string(seen.error, "message")
    bare = seen.call and seen.call.revision is None and VERSION_KEY not in seen.call.meta
    if bare and seen.code == protocol.INVALID_PARAMS and _ABOUT_META.search(words):
        yield "The refusal shows that the server speaks 2026-07-28, and the request had no `_meta`."


@rule(
    "advice",
    "basic/versioning#protocol-version-negotiation",
    "The version in `_meta` is one that uses `_meta`",
    f"Send {REVISION}, or another version that `server/discover` lists.",
    on="request",
    by="client",
    lesson="version-negotiation",
)
def unknown_version(seen: Seen) -> Faults:
    version = seen.meta.get(VERSION_KEY)
    if version in LEGACY_REVISIONS:
        yield f"Revision {version} is agreed with `initialize`, not named in `_meta`."
    elif isinstance(version, str) and version != REVISION:
        yield f"{show(version)} is no revision known here, so it is judged as {REVISION}."


@rule(
    "must",
    "basic/versioning#protocol-version-negotiation",
    "A server refuses a version that it doesn't support",
    "Answer with error -32022, and list the supported versions in `data.supported`.",
    on="result",
    by="server",
    era="modern",
    lesson="version-negotiation",
)
def unsupported_version_served(seen: Seen) -> Faults:
    version = string(seen.call.meta, VERSION_KEY) if seen.call else ""
    supported = seen.peer.versions
    # The probe that asks which versions there are may be answered whatever it names.
    if version and supported and version not in supported and seen.method != DISCOVER:
        yield f"The server said that it supports {show(supported)}, yet served {show(version)}."


@rule(
    "should",
    "basic/index#meta",
    "A request names its client",
    f"Add `{protocol.CLIENT_INFO_KEY}`, with a name and a version, to `_meta`.",
    on="request",
    by="client",
    era="modern",
)
def missing_client_info(seen: Seen) -> Faults:
    if protocol.CLIENT_INFO_KEY not in seen.meta and not any(missing_meta(seen)):
        yield "The request doesn't say which client sent it."


@rule(
    "should",
    "basic/index#meta",
    "A result names its server",
    f"Add `{SERVER_INFO_KEY}`, with a name and a version, to the result's `_meta`.",
    on="result",
    by="server",
    era="modern",
)
def missing_server_info(seen: Seen) -> Faults:
    if "resultType" in seen.result and SERVER_INFO_KEY not in seen.meta:
        yield "The result doesn't say which server sent it."


def _metas(seen: Seen) -> Iterator[dict[str, Any]]:
    yield seen.meta
    for item in objects(seen.result, LISTS.get(seen.method, "content")):
        yield mapping(item, "_meta")


@rule(
    "must",
    "basic/index#meta",
    "`_meta` keys are well formed",
    "Use a key such as `com.example/trace-id`, whose name starts and ends with a letter or digit.",
    era="modern",
)
def meta_key(seen: Seen) -> Faults:
    for key in {key: None for meta in _metas(seen) for key in meta if key not in _USUAL_KEYS}:
        if not _KEY.fullmatch(key):
            yield f"{show(key)} is not a valid `_meta` key."


@rule(
    "must",
    "basic/index#meta",
    "Trace context follows the W3C's format",
    "Let an OpenTelemetry propagator write `traceparent`, `tracestate` and `baggage`.",
    era="modern",
    lesson="audit",
)
def trace_context(seen: Seen) -> Faults:
    for key in sorted(seen.meta.keys() & {"traceparent", *_TRACE_LISTS}):
        value = seen.meta[key]
        if not isinstance(value, str):
            yield f"`{key}` is {show(value)}, but must be a string."
        elif key == "traceparent" and not _TRACEPARENT.match(value):
            yield f"`traceparent` is {show(value)}, not version-traceid-parentid-flags in hex."
        elif key in _TRACE_LISTS and not all(
            _TRACE_LISTS[key].fullmatch(member.strip()) for member in value.split(",")
        ):
            yield f"`{key}` is {show(value)}, not a list of key=value pairs in its format."


@rule(
    "must",
    "basic/versioning#extension-negotiation",
    "An extension's identifier has a prefix",
    "Name the extension in full, as in `io.modelcontextprotocol/tasks`.",
    on=("request", "result"),
    era="modern",
    lesson="extensions",
    needs=b"extensions",
)
def extension_id(seen: Seen) -> Faults:
    declared = seen.meta.get(CAPABILITIES_KEY) or seen.result.get("capabilities")
    for name in mapping(declared, "extensions"):
        if "/" not in name or not _KEY.fullmatch(name):
            yield f"{show(name)} is not a valid extension identifier."


@rule(
    "must",
    "server/tools#capabilities",
    "A server declares what it offers",
    "Add the capability to what the server declares. Hosts don't ask for what is not declared.",
    on=("result", "notification"),
    by="server",
    methods=_CAPABILITIES,
    lesson="debugging",
)
def undeclared_feature(seen: Seen) -> Faults:
    declared, needed = seen.peer.capabilities.get(seen.era), _CAPABILITIES[seen.method]
    if declared is None or needed in declared:
        return
    if seen.era == "modern" and not seen.peer.declared_to.shares_with(seen.call):
        return
    if seen.method in LISTS and not seen.result.get(LISTS[seen.method]):
        return  # An empty list offers nothing.
    if needed != "completions" or seen.revision != "2024-11-05":
        yield f"The server uses `{seen.method}`, but did not declare the `{needed}` capability."


@rule(
    "must",
    "basic/versioning#protocol-version-negotiation",
    "A server implements `server/discover`, and the lists that it declares",
    "Implement the method. A list may be empty.",
    on="error",
    by="server",
    methods=(DISCOVER, "tools/list", "prompts/list", "resources/list"),
    era="modern",
)
def required_method(seen: Seen) -> Faults:
    declared = seen.peer.capabilities.get("modern", {})
    required = seen.method == DISCOVER or _CAPABILITIES[seen.method] in declared
    if required and seen.code == protocol.METHOD_NOT_FOUND:
        yield f"The server must offer `{seen.method}`, but says that it has no such method."


@rule(
    "should",
    "changelog#major-changes",
    "Removed methods are not used",
    "Use what replaced the method, or speak an older revision throughout.",
    on=("request", "notification"),
    methods=_REMOVED,
    era="modern",
    lesson="deprecated-features",
)
def removed_method(seen: Seen) -> Faults:
    yield f"{REVISION} has no `{seen.method}`: {_REMOVED[seen.method]}."
