"""Examples for framing, the envelope, `_meta`, shapes and errors."""

from sandbox.wire.jsontext import dumps
from sandbox.wire.lint.samples.kit import (
    CLIENT,
    OMIT,
    SERVER,
    TEXT,
    Sample,
    answer,
    call,
    changed,
    client,
    discovery,
    either,
    error,
    listing,
    notice,
    old_request,
    old_result,
    request,
    result,
    sent,
    server,
    tool,
)
from sandbox.wire.methods import CANCELLED, DISCOVER
from sandbox.wire.protocol import (
    CAPABILITIES_KEY,
    CLIENT_INFO_KEY,
    REVISION,
    SERVER_INFO_KEY,
    TASKS_EXTENSION,
    VERSION_KEY,
)
from sandbox.wire.trace import Message

_VERSIONS = {"supported": [REVISION], "requested": "2099-01-01"}
_FUTURE = {VERSION_KEY: "2099-01-01"}
_BARE = {CAPABILITIES_KEY: OMIT}


def _respelt(message: Message, old: bytes, new: bytes) -> bytes:
    return message.raw.replace(old, new)


SAMPLES = {
    "length-header": either([client(b"Content-Length: 250"), call()], [call()]),
    "stdout-noise": either([server(b"pantry ready"), call(), answer()], [call(), answer()]),
    "not-json": Sample(lambda end: [client(call().raw[:-1] + end)], b",}", b"}"),
    "not-a-message": either(
        [call(), server({"jsonrpc": "2.0", "id": 1, "content": [TEXT]})], [call(), answer()]
    ),
    "batch": either([client([call(1).json, call(2).json])], [call(1), call(2)]),
    "not-utf8": Sample(
        lambda encoding: [client(call(arguments={"jar": "crème"}).text.encode(encoding))],
        "cp1252",
        "utf-8",
    ),
    "embedded-newline": Sample(
        lambda indent: [call(), server(dumps(answer().json, indent=indent).encode())], 2, None
    ),
    "duplicate-key": Sample(
        lambda key: [client(_respelt(call(), b'"name":"weigh"', key))],
        b'"name":"stir","name":"weigh"',
        b'"name":"weigh"',
    ),
    "unsafe-integer": Sample(lambda lot: [call(arguments={"lot": lot})], 2**63 + 1, str(2**63 + 1)),
    "jsonrpc-version": Sample(lambda version: [changed(call(), jsonrpc=version)], 2.0, "2.0"),
    "envelope-shape": Sample(lambda value: [call(), changed(answer(), error=value)], None, OMIT),
    "request-id": Sample(lambda id: [call(id)], None, 1),
    "notification-with-id": Sample(
        lambda id: [call(), changed(sent(notice(CANCELLED, requestId=1)), id=id)], 2, OMIT
    ),
    "reused-id": Sample(lambda id: [call(1), call(id)], 1, 2),
    "server-request": either(
        [call(can={"roots": {}}), sent(old_request("roots/list", 7))],
        [
            call(can={"roots": {}}),
            result(resultType="input_required", inputRequests={"a": {"method": "roots/list"}}),
        ],
    ),
    "client-response": either([call(), sent(old_result(7, action="decline"))], [call(), answer()]),
    "response-id": Sample(lambda id: [call("42"), answer(id)], 42, "42"),
    "second-response": Sample(lambda count: [call(), *[answer()] * count], 2, 1),
    "error-shape": Sample(lambda code: [call(), error(code)], "INVALID_PARAMS", -32602),
    "null-error-id": Sample(
        lambda id: [*discovery(), error(-32700, id, "Parse error")], None, OMIT
    ),
    "missing-meta": Sample(lambda value: [call(meta={CAPABILITIES_KEY: value})], OMIT, {}),
    "unknown-era": either([old_request("tools/list")], [request("tools/list")]),
    "served-without-meta": Sample(
        lambda first: [first, answer()], old_request("tools/call", name="weigh"), call()
    ),
    "refused-without-meta": either(
        [old_request("tools/call", name="weigh"), error(-32602, message="params._meta is missing")],
        [call(), answer()],
    ),
    "unknown-version": Sample(
        lambda version: [call(meta={VERSION_KEY: version})], "2026-7-28", REVISION
    ),
    "unsupported-version-served": Sample(
        lambda last: [*discovery(tools={}), call(meta=_FUTURE), last],
        answer(),
        error(-32022, data=_VERSIONS),
    ),
    "missing-client-info": Sample(lambda info: [call(meta={CLIENT_INFO_KEY: info})], OMIT, CLIENT),
    "missing-server-info": Sample(
        lambda info: [call(), answer(meta={SERVER_INFO_KEY: info})], OMIT, SERVER
    ),
    "meta-key": Sample(lambda key: [call(meta={key: "north"})], "_shelf", "com.example/shelf"),
    "trace-context": Sample(
        lambda value: [call(meta={"traceparent": value})],
        "request-17",
        f"00-{'4b' * 16}-{'7a' * 8}-01",
    ),
    "extension-id": Sample(
        lambda name: [call(can={"extensions": {name: {}}})], "tasks", TASKS_EXTENSION
    ),
    "undeclared-feature": Sample(
        lambda tools: [*discovery(tools=tools), *listing(tool())], OMIT, {}
    ),
    "required-method": either(
        [*discovery(tools={}), request("tools/list"), error(-32601)],
        [*discovery(tools={}), *listing()],
    ),
    "removed-method": Sample(lambda method: [request(method)], "ping", DISCOVER),
    "params-shape": Sample(
        lambda value: [call(arguments=value)], '{"jar":"rice"}', {"jar": "rice"}
    ),
    "missing-result-type": Sample(lambda kind: [call(), answer(resultType=kind)], OMIT, "complete"),
    "unknown-result-type": Sample(
        lambda kind: [call(), answer(resultType=kind)], "success", "complete"
    ),
    "result-shape": Sample(lambda content: [call(), answer(content=content)], "410 g", [TEXT]),
    "snake-case": Sample(lambda key: [call(), answer(**{key: True})], "is_error", "isError"),
    "retired-error-code": Sample(
        lambda code: [request("resources/read", uri="jar://none"), error(code)], -32002, -32602
    ),
    "reserved-error-code": Sample(lambda code: [call(), error(code)], -32050, 1050),
    "legacy-error-code": Sample(lambda code: [call(), error(code)], -32005, 1005),
    "error-data": Sample(
        lambda data: [call(meta=_FUTURE), error(-32022, data=data)], OMIT, _VERSIONS
    ),
    "bad-request-served": Sample(lambda last: [call(meta=_BARE), last], answer(), error(-32602)),
    "wrong-refusal": Sample(lambda code: [call(meta=_BARE), error(code)], -32603, -32602),
}
