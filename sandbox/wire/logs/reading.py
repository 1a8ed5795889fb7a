"""Telling what kind of log a file is."""

import json
import re
from typing import NamedTuple

from sandbox.wire.logs.har import read_har
from sandbox.wire.logs.http_text import is_http, read_http
from sandbox.wire.logs.lines import read_lines
from sandbox.wire.logs.recording import UnreadableLog
from sandbox.wire.trace import Trace
from sandbox.wire.values import mapping

MAX_BYTES = 50_000_000

_STARTS_LIKE_HAR = re.compile(r'\s*\{\s*"log"\s*:\s*\{')
#: Joining files leaves a byte-order mark at the start of a line, or straight after a message.
_MARK_IN_HTTP = re.compile(r"\ufeff(?<![^\r\n}].)(?=HTTP/|[A-Z]+ |(?:data|event|id|retry|):)")
_MARK_AT_LINE = re.compile(r"\ufeff(?<![^\r\n].)\ufeff*")


class Log(NamedTuple):
    trace: Trace
    #: The line on which each message starts, by `seq`. Empty for a HAR file.
    lines: dict[int, int]


def parse_log(data: bytes) -> Log:
    if len(data) > MAX_BYTES:
        raise UnreadableLog(
            f"The log is larger than {MAX_BYTES // 10**6} MB. Cut it down to the part you need."
        )
    if b"\0" in data[:100]:
        raise UnreadableLog("The log is not UTF-8 text. If it is UTF-16, save it as UTF-8.")
    # Bytes that are not UTF-8 are kept, since the linter has something to say about them.
    text = data.decode("utf-8-sig", "surrogateescape")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if not text.strip():
        raise UnreadableLog("The log is empty.")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if _STARTS_LIKE_HAR.match(text):
            raise UnreadableLog(f"The HAR file is damaged or cut short: {error}.") from None
        document = None
    if isinstance(mapping(document).get("log"), dict) and "jsonrpc" not in document:
        return Log(read_har(document["log"]), {})
    if is_http(http := _MARK_IN_HTTP.sub("", text)):
        return Log(*read_http(http))
    # A carriage return parts two messages, and changes no line's number.
    return Log(*read_lines(_MARK_AT_LINE.sub("", text).replace("}\ufeff{", "}\r{")))


def read_log(data: bytes) -> Trace:
    """The trace that a log records. Raises `UnreadableLog`."""
    return parse_log(data).trace
