"""The headers that repeat parts of the body."""

import re
from decimal import Decimal
from typing import Any

from sandbox.wire import headers
from sandbox.wire.jsontext import dig
from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.lint.rules.framing import MAX_SAFE_INTEGER
from sandbox.wire.protocol import HEADER_MISMATCH, VERSION_KEY
from sandbox.wire.values import is_number, objects, show

TOPIC = Topic("Headers that mirror the body", lesson="mirrored-headers")
rule = TOPIC.rule

_PAGE = "basic/transports/streamable-http"
_HEADER_TEXT = re.compile(r"[\t -~]*")
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def _agrees(text: str, value: Any) -> bool:
    if is_number(value) and _DECIMAL.fullmatch(text):
        return Decimal(text) == Decimal(str(value))
    return text == (value if isinstance(value, str) else headers.encode_value(value))


def _compare(seen: Seen, name: str, value: Any) -> Faults:
    """How a header that may be in Base64 departs from the value in the body."""
    sent = seen.headers.get(name.lower())
    if sent is None:
        fault = "is missing" if seen.headers else None
    elif not _HEADER_TEXT.fullmatch(sent):
        fault = "holds characters that a header can't"
    elif (text := headers.decode_value(sent)) is None:
        fault = "is marked as Base64 but can't be decoded"
    else:
        fault = None if _agrees(text, value) else f"is {show(sent)}"
    if fault:
        yield f"`{name}` {fault}, but the body calls for {show(headers.encode_value(value))}."


@rule(
    "must",
    f"{_PAGE}#protocol-version-header",
    "Every request has `MCP-Protocol-Version`",
    "Send the version from `_meta` in this header too.",
    on="request",
    by="client",
    era="modern",
    http=True,
    refusal=HEADER_MISMATCH,
)
def missing_version_header(seen: Seen) -> Faults:
    if seen.headers and "mcp-protocol-version" not in seen.headers:
        yield f"`{headers.VERSION_HEADER}` is missing."


@rule(
    "must",
    f"{_PAGE}#protocol-version-header",
    "`MCP-Protocol-Version` agrees with `_meta`",
    "Write the header and `_meta` from one value.",
    on="request",
    by="client",
    era="modern",
    http=True,
    refusal=HEADER_MISMATCH,
)
def version_header(seen: Seen) -> Faults:
    sent, version = seen.headers.get("mcp-protocol-version"), seen.meta.get(VERSION_KEY)
    if sent is not None and isinstance(version, str) and sent != version:
        yield f"`{headers.VERSION_HEADER}` is {show(sent)}, but `_meta` says {show(version)}."


@rule(
    "must",
    f"{_PAGE}#standard-request-headers",
    "`Mcp-Method` repeats the method",
    "Copy the body's `method` into `Mcp-Method`, in the same case.",
    on="request",
    by="client",
    era="modern",
    http=True,
    refusal=HEADER_MISMATCH,
)
def method_header(seen: Seen) -> Faults:
    sent = seen.headers.get("mcp-method")
    if seen.headers and sent != seen.method:
        found = "missing" if sent is None else show(sent)
        yield f"`{headers.METHOD_HEADER}` is {found}, but the method is {show(seen.method)}."


@rule(
    "must",
    f"{_PAGE}#standard-request-headers",
    "`Mcp-Name` repeats the name, URI or task id",
    "Copy the value into `Mcp-Name`, as `=?base64?…?=` unless it is plain ASCII.",
    on="request",
    by="client",
    methods=headers.NAME_SOURCES,
    era="modern",
    http=True,
    refusal=HEADER_MISMATCH,
)
def name_header(seen: Seen) -> Faults:
    name = seen.params.get(headers.NAME_SOURCES[seen.method])
    if isinstance(name, str):
        yield from _compare(seen, headers.NAME_HEADER, name)


@rule(
    "must",
    f"{_PAGE}#custom-headers-from-tool-parameters",
    "Arguments marked `x-mcp-header` are repeated in headers",
    "Send `Mcp-Param-{name}` for each marked argument that has a value, and for no other.",
    on="request",
    by="client",
    methods=("tools/call",),
    era="modern",
    http=True,
    refusal=HEADER_MISMATCH,
)
def param_header(seen: Seen) -> Faults:
    listing = seen.peer.listing_for("tools/list", seen.as_call)
    for parameter in listing.mirrored.get(seen.as_call.target[1], ()) if listing else ():
        name, value = parameter.header[:80], dig(seen.params, "arguments", *parameter.path)
        if value is None and parameter.header.lower() in seen.headers:
            yield f"`{name}` was sent, but the argument has no value."
        elif is_number(value) and abs(value) > MAX_SAFE_INTEGER:
            yield f"`{name}` can't carry {show(value)}, which is outside JavaScript's safe range."
        elif isinstance(value, str | int | float):
            yield from _compare(seen, parameter.header, value)


@rule(
    "must",
    f"{_PAGE}#schema-extension",
    "`x-mcp-header` is used as the specification allows",
    "Mark only strings, integers and booleans under `properties`, each with its own plain name.",
    on="result",
    methods=("tools/list",),
    era="modern",
    needs=b"x-mcp-header",
)
def header_annotation(seen: Seen) -> Faults:
    for tool in objects(seen.result, "tools"):
        for problem in headers.header_annotation_problems(tool.get("inputSchema")):
            yield f"HTTP clients must drop the tool {show(tool.get('name'))}. {problem}"
