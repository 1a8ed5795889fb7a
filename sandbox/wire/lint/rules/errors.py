"""Error codes, and the requests that a server must refuse."""

from sandbox.wire import protocol
from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.protocol import ERROR_NAMES, HEADER_MISMATCH, UNSUPPORTED_VERSION
from sandbox.wire.values import array, mapping, show, string

TOPIC = Topic("Errors", lesson="two-kinds-of-failure")
rule = TOPIC.rule

_CODES = "basic/index#error-codes"
_RETIRED = {
    -32002: "a missing resource is now -32602",
    -32042: "URL elicitation now goes in an `input_required` result",
}


@rule(
    "must",
    _CODES,
    "Retired error codes are not sent",
    "Use what replaced the code.",
    on="error",
    era="modern",
)
def retired_error_code(seen: Seen) -> Faults:
    if seen.code in _RETIRED:
        yield f"The code {seen.code} belongs to older revisions: {_RETIRED[seen.code]}."


def _undefined(seen: Seen, lowest: int, highest: int) -> bool:
    code = seen.code or 0
    return lowest <= code <= highest and code not in ERROR_NAMES and code not in _RETIRED


@rule(
    "must",
    _CODES,
    "Codes from -32020 to -32099 are the specification's own",
    "Use a defined code for its defined purpose, or one outside -32768 to -32000.",
    on="error",
    era="modern",
)
def reserved_error_code(seen: Seen) -> Faults:
    if _undefined(seen, -32099, -32020):
        yield f"The code {seen.code} is reserved, and has no meaning yet."
    elif seen.code == HEADER_MISMATCH and seen.call and seen.message.transport == "stdio":
        yield f"The code {seen.code} means that HTTP headers are wrong, and stdio has none."


@rule(
    "should",
    _CODES,
    "A server's own codes lie outside JSON-RPC's range",
    "Use a standard code, or one of your own outside -32768 to -32000.",
    on="error",
    era="modern",
)
def legacy_error_code(seen: Seen) -> Faults:
    if _undefined(seen, -32019, -32000) or _undefined(seen, -32768, -32100):
        yield f"The code {seen.code} is in the reserved range, and means nothing to clients."


@rule(
    "must",
    "basic/versioning#protocol-version-negotiation",
    "Version and capability errors say what would work",
    "Give -32022 `data.supported` and `data.requested`, and -32021 `data.requiredCapabilities`.",
    on="error",
    era="modern",
    lesson="version-negotiation",
)
def error_data(seen: Seen) -> Faults:
    data = mapping(seen.error, "data")
    if seen.code == UNSUPPORTED_VERSION:
        supported = array(data, "supported")
        if not supported or not all(isinstance(version, str) for version in supported):
            yield "`data.supported` must list the server's versions, so that the client can retry."
        elif not isinstance(data.get("requested"), str):
            yield "`data.requested` must repeat the version that was refused."
        elif data["requested"] in supported and data["requested"] >= protocol.REVISION:
            yield f"The server refused {show(data['requested'])}, yet lists it as supported."
    elif seen.code == protocol.MISSING_CAPABILITY:
        required = mapping(data, "requiredCapabilities")
        declared = mapping(seen.call and seen.call.capabilities)
        if not required:
            yield "`data.requiredCapabilities` must be an object of the missing capabilities."
        elif required.items() <= declared.items():
            yield f"The server says that {show(required)} is missing, but the request declared it."


@rule(
    "must",
    "basic/transports/streamable-http#server-validation",
    "A server refuses what it must refuse",
    "Check `_meta` and the mirrored headers before doing any work.",
    on="result",
    by="server",
    era="modern",
    lesson="mirrored-headers",
)
def bad_request_served(seen: Seen) -> Faults:
    for code, reason in seen.call.refusals.items() if seen.call else ():
        yield f"The server served a request that it must refuse with {code}. {reason}"


@rule(
    "must",
    _CODES,
    "A refusal has the code that the specification gives it",
    "Use -32602 for missing `_meta`, -32020 for headers and -32021 for a missing capability.",
    on="error",
    by="server",
    era="modern",
)
def wrong_refusal(seen: Seen) -> Faults:
    call = seen.call
    if not call or not call.refusals or seen.code in call.refusals:
        return
    # A request can be wrong in several ways, and a gateway may refuse it in its own words.
    other_grounds = seen.code in (None, UNSUPPORTED_VERSION, protocol.METHOD_NOT_FOUND)
    no_version = seen.code == HEADER_MISMATCH and not string(call.meta, protocol.VERSION_KEY)
    if not (other_grounds or no_version or call.malformed) and seen.status in (0, 200, 400):
        code, reason = next(iter(call.refusals.items()))
        yield f"The server refused with {seen.code}, where {code} is due. {reason}"
