"""Logs of bare JSON messages, which are read as a stdio exchange."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sandbox.wire import jsontext
from sandbox.wire.logs.recording import Recording, UnreadableLog, check_count
from sandbox.wire.methods import CANCELLED, INPUT_METHODS, PROGRESS, method_of_result
from sandbox.wire.protocol import SUBSCRIPTION_KEY
from sandbox.wire.trace import Message, Trace
from sandbox.wire.values import mapping, objects, string

SERVER = "server"

_LINE = re.compile(r"[^\r\n]+")
_DECODER = json.JSONDecoder()
_CLIENT_NOTIFICATIONS = ("notifications/initialized", "notifications/roots/list_changed")
#: Each failed attempt to read a value that spans lines may cost a pass over the whole log.
_MAX_ATTEMPTS = 20


class _Piece(NamedTuple):
    line: int
    text: str
    #: None if the text is not JSON.
    value: Any


def _parse(text: str) -> Any:
    try:
        return jsontext.loads(text)
    except jsontext.NotJson:
        return None


def _pieces(text: str) -> Iterator[_Piece]:
    """Each line that is not blank, except that a JSON value which spans lines is one piece."""
    position, line, attempts, count = 0, 1, 0, 0
    while found := _LINE.search(text, position):
        start, end = found.span()
        line += text.count("\n", position, start)
        piece = found[0].strip()
        value = _parse(piece)
        if value is None and piece[:1] in ("{", "[") and _opens_value(piece):
            try:
                if attempts < _MAX_ATTEMPTS:
                    end = _DECODER.raw_decode(text, start + found[0].index(piece[0]))[1]
                    piece = text[start:end].strip()
                    value = _parse(piece)
            except (ValueError, RecursionError) as error:
                attempts += 1
                if piece == "{" and isinstance(error, json.JSONDecodeError):
                    _refuse_if_message(text[start : error.pos + 200], error)
        if piece and not (piece == "," and count):
            count += 1
            check_count(count)
            yield _Piece(line, piece, value)
        line += text.count("\n", start, end)
        position = end


def _opens_value(line: str) -> bool:
    """Whether the line is sound JSON as far as it goes."""
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        return error.pos == len(line)
    except (ValueError, RecursionError):
        pass
    return False


def _refuse_if_message(text: str, error: json.JSONDecodeError) -> None:
    if '"jsonrpc"' in text:
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableLog(f"The message is not valid JSON at {place}: {error.msg}.")


def _is_message(value: Any) -> bool:
    """Whether it was meant as one. An input request on its own is only a part of a message."""
    if isinstance(value, list):
        return any(map(_is_message, objects(value)))
    body = mapping(value)
    if "jsonrpc" in body:
        return True
    if string(body, "method") in INPUT_METHODS:
        return False
    return "method" in body or ("id" in body and ("result" in body or "error" in body))


def _why_no_message(pieces: list[_Piece]) -> str:
    for piece in pieces:
        if piece.value is None and "jsonrpc" in piece.text:
            if not piece.text.startswith(("{", "[")):
                return f"Line {piece.line} has text before its message. Leave only the JSON."
            try:
                jsontext.loads(piece.text)
            except jsontext.NotJson as error:
                cause = str(error).replace("(line 1, ", "(")
                return f"Line {piece.line} can't be read as JSON: {cause}."
    if pieces and all(piece.value is not None for piece in pieces):
        return "The log is JSON, but holds no whole JSON-RPC message and is not a HAR file."
    return "The log holds no JSON-RPC message. Give one message, JSON Lines or a HAR file."


def _from_client(value: Any, recording: Recording) -> bool:
    """Who sent a message, going by its method or by the request that it answers."""
    body = next(iter(objects(value)), mapping(value))
    method, params = string(body, "method"), mapping(body, "params")
    if not _is_message(body) and not method:
        return False
    if method == "ping":
        # Either side may ping, but not with an id that it is already waiting on.
        return not recording.waiting(SERVER, True, body.get("id"))
    if method == PROGRESS:
        token = params.get("progressToken")
        return recording.token_owner(SERVER, False, token) > recording.token_owner(
            SERVER, True, token
        )
    if method == CANCELLED:
        by_server = SUBSCRIPTION_KEY in mapping(params, "_meta")
        return not (by_server or recording.waiting(SERVER, False, params.get("requestId")))
    if method.startswith("notifications/"):
        return method in _CLIENT_NOTIFICATIONS
    if "method" in body:
        return method not in INPUT_METHODS
    asked_by_server = recording.waiting(SERVER, False, body.get("id"))
    asked_by_client = recording.waiting(SERVER, True, body.get("id"))
    answers = method_of_result(mapping(body, "result"))
    if answers and bool(asked_by_server) == bool(asked_by_client):
        return answers in INPUT_METHODS
    return asked_by_server > asked_by_client


def _unwrapped(pieces: list[_Piece]) -> list[_Piece]:
    """One array that holds both sides of a conversation is a saved list, not a batch."""
    members = objects(pieces[0].value) if len(pieces) == 1 else []
    if len({"method" in member for member in members}) < 2:
        return pieces
    check_count(len(members))
    return [_Piece(0, jsontext.dumps(member), member) for member in members]


def _indented_for_reading(pieces: list[_Piece]) -> bool:
    """False if just one side's messages span lines, which is then how they were sent."""
    messages = [piece for piece in pieces if _is_message(piece.value) and "id" in piece.value]
    requests = {"\n" in piece.text for piece in messages if "method" in piece.value}
    responses = {"\n" in piece.text for piece in messages if "method" not in piece.value}
    return not (requests and responses and requests.isdisjoint(responses))


def read_lines(text: str) -> tuple[Trace, dict[int, int]]:
    pieces = list(_pieces(text))
    if not any(_is_message(piece.value) for piece in pieces):
        raise UnreadableLog(_why_no_message(pieces))
    if pieces[0].text.startswith("```") and pieces[-1].text == "```":
        pieces = pieces[1:-1]  # It was copied from Markdown, fence and all.
    pieces = _unwrapped(pieces)
    rejoin = _indented_for_reading(pieces)
    recording, lines = Recording(), {}
    for piece, following in zip(pieces, [*pieces[1:], pieces[-1]], strict=True):
        # A length header comes from whoever sent the message after it.
        framed = following if piece.text.lower().startswith("content-length:") else piece
        parts = [part.strip() if rejoin else part for part in _LINE.findall(piece.text)]
        raw = ("" if rejoin else "\n").join(parts).encode(errors="surrogateescape")
        outbound = _from_client(framed.value, recording)
        seq = recording.add(Message(server=SERVER, outbound=outbound, transport="stdio", raw=raw))
        if piece.line:
            lines[seq] = piece.line
    return recording.trace, lines
