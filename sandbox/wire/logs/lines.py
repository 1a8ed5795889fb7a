"""Logs of bare JSON messages, which are read as a stdio exchange."""

from typing import Any

from sandbox.wire import jsontext
from sandbox.wire.logs.markings import without_markings
from sandbox.wire.logs.pieces import LINE, Piece, read_pieces
from sandbox.wire.logs.recording import SERVER, Recording, UnreadableLog, check_count, cut_off
from sandbox.wire.methods import CANCELLED, INPUT_METHODS, PROGRESS, method_of_result
from sandbox.wire.protocol import SUBSCRIPTION_KEY, VERSION_KEY
from sandbox.wire.trace import Message, Trace
from sandbox.wire.values import mapping, objects, show, string

_CLIENT_NOTIFICATIONS = ("notifications/initialized", "notifications/roots/list_changed")
_ONE_WAY = (
    "initialize",
    "server/",
    "tools/",
    "resources/",
    "prompts/",
    "completion/",
    "logging/",
    "subscriptions/",
    "notifications/",
)


def _is_message(value: Any) -> bool:
    """Whether it was meant as one. An input request on its own is only a part of a message."""
    if isinstance(value, list):
        return any(map(_is_message, objects(value)))
    body = mapping(value)
    if "jsonrpc" in body:
        return True
    if string(body, "method") in INPUT_METHODS or _wrapping_member(body):
        return False
    return "method" in body or ("id" in body and ("result" in body or "error" in body))


def _wrapping_member(record: dict[str, Any]) -> str | None:
    """Where a logger's record keeps a message, as an object or as text."""
    for name, value in record.items():
        if "jsonrpc" in mapping(value) or '"jsonrpc"' in string(value):
            return name
    return None


def _why_no_message(pieces: list[Piece]) -> str:
    named = any("jsonrpc" in piece.text for piece in pieces)
    for piece in pieces:
        if name := _wrapping_member(mapping(piece.value)):
            return (
                f"Line {piece.line} keeps its message inside {show(name)}. Give just the messages."
            )
        if piece.value is None and named and ("jsonrpc" in piece.text or piece.text[-1] == "{"):
            if not piece.text.removeprefix("[").startswith("{"):
                return f"Line {piece.line} has text before its message. Leave only the JSON."
            try:
                jsontext.loads(piece.text)
            except jsontext.NotJson as error:
                cause = str(error).replace("(line 1, ", "(")
                return f"Line {piece.line} can't be read as JSON: {cause}."
    if pieces and all(piece.value is not None for piece in pieces):
        return "The log is JSON, but holds no whole JSON-RPC message and is not a HAR file."
    return "The log holds no JSON-RPC message. Give one message, JSON Lines or a HAR file."


def _either_side_may_send(method: str) -> bool:
    """Before 2026-07-28 that went for `ping`, `tasks/*` and requests of one's own."""
    return bool(method) and method not in INPUT_METHODS and not method.startswith(_ONE_WAY)


def _from_client(value: Any, recording: Recording) -> bool:
    """Who sent a message, going by its method or by the request that it answers."""
    body = next(iter(objects(value)), mapping(value))
    method, params = string(body, "method"), mapping(body, "params")
    if not _is_message(body) and not method:
        return False
    if (
        "id" in body
        and _either_side_may_send(method)
        and VERSION_KEY not in mapping(params, "_meta")
    ):
        # But neither does so with an id that it is already waiting on.
        return not recording.waiting(SERVER, True, body.get("id"))
    if method == PROGRESS:
        token = params.get("progressToken")
        return recording.token_owner(SERVER, False, token) > recording.token_owner(
            SERVER, True, token
        )
    if method == CANCELLED:
        request_id = params.get("requestId")
        if SUBSCRIPTION_KEY in mapping(params, "_meta") or recording.waiting(
            SERVER, False, request_id
        ):
            return False
        return recording.asked(SERVER, True, request_id) or not recording.asked(
            SERVER, False, request_id
        )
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


def _unwrapped(pieces: list[Piece]) -> list[Piece]:
    """One array that holds both sides of a conversation is a saved list, not a batch."""
    members = objects(pieces[0].value) if len(pieces) == 1 else []
    if len({"method" in member for member in members}) < 2:
        return pieces
    check_count(len(members))
    return [Piece(0, jsontext.dumps(member), member) for member in members]


def _indented_for_reading(pieces: list[Piece]) -> bool:
    """False if just one side's messages span lines, which is then how they were sent."""
    messages = [piece for piece in pieces if _is_message(piece.value) and "id" in piece.value]
    requests = {"\n" in piece.text for piece in messages if "method" in piece.value}
    responses = {"\n" in piece.text for piece in messages if "method" not in piece.value}
    return not (requests and responses and requests.isdisjoint(responses))


def _refuse_if_cut(first: Piece, last: Piece, *, ends_line: bool) -> None:
    """Half a message at either end is the log's doing, unless its sender ended the line."""
    unopened = first.text[0] != "{" and first.text.count("}") > first.text.count("{")
    if first.value is None and unopened and '":' in first.text:
        raise cut_off(first.line)
    unclosed = last.text.startswith("{") and last.text.count("{") > last.text.count("}")
    if last.value is None and unclosed and not ends_line:
        raise cut_off(last.line)


def read_lines(text: str) -> tuple[Trace, dict[int, int]]:
    pieces = without_markings(list(read_pieces(text)))
    if not any(_is_message(piece.value) for piece in pieces):
        raise UnreadableLog(_why_no_message(pieces))
    _refuse_if_cut(pieces[0], pieces[-1], ends_line=text.endswith(("\n", "\r")))
    pieces = _unwrapped(pieces)
    rejoin = _indented_for_reading(pieces)
    recording, lines = Recording(), {}
    for piece, following in zip(pieces, [*pieces[1:], pieces[-1]], strict=True):
        # A length header comes from whoever sent the message after it.
        framed = following if piece.text.lower().startswith("content-length:") else piece
        parts = [part.strip() if rejoin else part for part in LINE.findall(piece.text)]
        raw = ("" if rejoin else "\n").join(parts).encode(errors="surrogateescape")
        outbound = _from_client(framed.value, recording)
        seq = recording.add(Message(server=SERVER, outbound=outbound, transport="stdio", raw=raw))
        if piece.line:
            lines[seq] = piece.line
    return recording.trace, lines
