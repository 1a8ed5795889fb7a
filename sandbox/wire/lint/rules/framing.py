"""Is it one JSON message at all, and will every parser read it alike?"""

import json
import re
from collections import Counter
from typing import Any

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import MESSAGES, Faults, Topic
from sandbox.wire.values import show

TOPIC = Topic("Framing", lesson="json-rpc")
rule = TOPIC.rule

MAX_SAFE_INTEGER = 2**53 - 1
_LONG_DIGITS = re.compile(rb"[1-9][0-9]{15}")


@rule(
    "must",
    "basic/transports/stdio#sending-messages",
    "stdio has no length headers",
    "Write each message as one line that ends in a newline. Length headers belong to LSP.",
    on="other",
    final=True,
    lesson="stdio",
)
def length_header(seen: Seen) -> Faults:
    if seen.message.transport == "stdio" and seen.message.raw[:15].lower() == b"content-length:":
        yield f"The line {show(seen.message.text.strip())} is a header, not a message."


@rule(
    "must",
    "basic/transports/stdio#receiving-messages",
    "Only MCP messages go to stdout",
    "Send banners, logs and debugging output to stderr.",
    on="other",
    by="server",
    final=True,
    lesson="stdio",
)
def stdout_noise(seen: Seen) -> Faults:
    message = seen.message
    if message.transport == "stdio" and message.raw.strip() and b"jsonrpc" not in message.raw:
        yield f"The server wrote {show(message.text.strip())} to stdout, which is not a message."


def _is_meant_as_message(seen: Seen) -> bool:
    """False for what HTTP may carry besides: error pages, receipts and other kinds of event."""
    message = seen.message
    if message.outbound or not seen.http:
        return bool(message.raw.strip())
    if message.sse_event is not None:
        return message.sse_event in ("", "message") and bool(message.raw.strip())
    answers_request = not seen.post or seen.post.message.kind == "request"
    is_json = message.http is not None and message.http.media_type == "application/json"
    return seen.status == 200 and is_json and answers_request


@rule(
    "must",
    "basic/index#messages",
    "A message is valid JSON",
    "Build messages with a JSON library, one to a line, body or event.",
    on="other",
    final=True,
)
def not_json(seen: Seen) -> Faults:
    error = seen.message.json_error
    # JSON past this linter's own limits is not thereby invalid.
    if error and not seen.message.past_limit and _is_meant_as_message(seen):
        yield f"This is not JSON: {error}."
        before, opening, _ = seen.message.text.partition('{"jsonrpc"')
        if opening and before.strip() and not seen.http and "{" not in before:
            yield f"{show(before)} comes before the message. If the log added that, take it out."


@rule(
    "must",
    "basic/index#messages",
    "A message is a request, a notification or a response",
    "Send an object with `method`, or with `result` or `error`.",
    on="other",
    final=True,
)
def not_a_message(seen: Seen) -> Faults:
    if not seen.message.json_error and _is_meant_as_message(seen):
        yield f"{show(seen.message.json)} has no `method`, `result` or `error`."


@rule(
    "must",
    "basic/transports/index#messages",
    "Messages are not sent in batches",
    "Send each message alone. Batches were withdrawn in revision 2025-06-18.",
    on="batch",
    final=True,
)
def batch(seen: Seen) -> Faults:
    members = seen.message.json
    if not _is_meant_as_message(seen):
        return
    if not members or not all(isinstance(member, dict) for member in members):
        yield f"The array {show(members)} is not a message."
    elif seen.revision and seen.revision > "2025-03-26":
        yield f"This is an array of messages, which revision {seen.revision} does not allow."


@rule(
    "must",
    "basic/transports/index#messages",
    "Messages are UTF-8",
    "Set the stream's encoding to UTF-8. On Windows it is often something else.",
)
def not_utf8(seen: Seen) -> Faults:
    try:
        seen.message.raw.decode()
    except UnicodeDecodeError as error:
        yield f"Byte {error.start + 1} (0x{error.object[error.start]:02X}) is not valid UTF-8."


@rule(
    "must",
    "basic/transports/stdio#receiving-messages",
    "A stdio message is one line",
    "Turn off indentation when writing to the stream.",
    lesson="stdio",
)
def embedded_newline(seen: Seen) -> Faults:
    if seen.message.transport == "stdio" and (breaks := seen.message.raw.strip().count(b"\n")):
        yield f"The message is spread over {breaks + 1} lines, and each will be read alone."


class _Repeated(Exception):
    pass


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise _Repeated(Counter(key for key, _ in pairs).most_common(1)[0][0])


_REPEAT_FINDER = json.JSONDecoder(object_pairs_hook=_refuse_repeats)


@rule(
    "should",
    "basic/index#messages",
    "No key appears twice in an object",
    "Send each key once. Otherwise a gateway may check one value while the server uses the other.",
    on=(*MESSAGES, "batch"),
)
def duplicate_key(seen: Seen) -> Faults:
    try:
        _REPEAT_FINDER.decode(seen.message.text)
    except _Repeated as repeated:
        yield f"The key {show(repeated.args[0])} appears twice, and parsers differ on which wins."


@rule(
    "advice",
    "basic/index#messages",
    "Integers fit in 53 bits",
    "Send large identifiers and amounts as strings.",
)
def unsafe_integer(seen: Seen) -> Faults:
    if _LONG_DIGITS.search(seen.message.raw):
        integers: list[str] = []
        json.loads(seen.message.text, parse_int=integers.append)
        for number in dict.fromkeys(map(int, integers)):
            if abs(number) > MAX_SAFE_INTEGER:
                yield f"JavaScript can't hold {show(number)} exactly, and will round it."
