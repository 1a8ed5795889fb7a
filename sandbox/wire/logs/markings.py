"""What the keeper of a log wrote around its messages: times, arrows, labels and fences.

Stray text on stdout is the commonest fault of all, so text is taken off only where the log shows
that it never crossed the wire.
"""

import re
from itertools import dropwhile
from typing import Any

from sandbox.wire.logs.pieces import DECODER, Piece, parse
from sandbox.wire.logs.recording import UnreadableLog
from sandbox.wire.values import key_of, mapping

_ARROW = re.compile(r"(?:[-=]*>+|<+[-=]*|[→←])(?=\s|\{|$)")
#: A direction, or the shell command that sent the message.
_MARK = re.compile(rf"{_ARROW.pattern}|\$ ")
#: A time, a level or a side, as loggers write them before a message.
_LOGGED = re.compile(
    r"\d\d:\d\d|\d{10}|[→←]|[-=]>|<[-=]"
    r"|(?i:\b(?:trace|debug|info|client|server|request|response|sen[dt]|recv|received|std(?:in|out)"
    r"|in|out|[rt]x)\b)"
)
_LABEL = re.compile(
    r"[/#\s]*(?:request|response|client|server|sent|received|[-=]*[<>→←])\W*", re.IGNORECASE
)
_OBJECT = re.compile(r'\{\s*"')
_SHORTENED = re.compile(r"\[\d+ chars truncated\]")


def _is_whole(piece: Piece) -> bool:
    return "jsonrpc" in mapping(piece.value)


def message_within(piece: Piece) -> Piece | None:
    """The message in a line that has other text as well."""
    if piece.value is not None or not (opening := _OBJECT.search(piece.text)):
        return None
    try:
        end = DECODER.raw_decode(piece.text, opening.start())[1]
    except (ValueError, RecursionError):
        return None
    before, after = piece.text[: opening.start()], piece.text[end:]
    more_json = "jsonrpc" in after or after.lstrip().startswith(("}", "]", ",", '"'))
    if (before, after) != ("", ",") and (more_json or not before):
        return None  # The fault is in the message.
    text = piece.text[opening.start() : end]
    inner = Piece(piece.line, text, parse(text))
    return inner if _is_whole(inner) else None


def _has_echo(pieces: list[Piece], within: dict[Piece, Piece]) -> bool:
    """Whether a server printed a message as well: one beside it, or a request it had to answer."""
    unanswered: dict[Any, Any] = {}
    previous = None
    for piece in (piece for piece in pieces if piece in within or _is_whole(piece)):
        message = within.get(piece, piece).value
        key = key_of(message.get("id"))
        beside = previous and (previous in within) != (piece in within)
        if previous and beside and within.get(previous, previous).value == message:
            return True
        if piece in within and unanswered.get(key) == message:
            return True
        if "method" not in message:
            unanswered.pop(key, None)
        elif piece not in within and "id" in message:
            unanswered[key] = message
        previous = piece
    return False


def _is_marked(pieces: list[Piece], within: dict[Piece, Piece]) -> bool:
    """Whether the text around messages is the log's, and not something that a server printed."""
    if not within or _has_echo(pieces, within):
        return False
    # No server writes on the client's lines.
    if any(inner.value.keys() >= {"method", "id"} for inner in within.values()):
        return True
    if all(_MARK.match(piece.text) for piece in within):
        return True
    prefixes = (piece.text.partition(inner.text)[0] for piece, inner in within.items())
    return all(map(_LOGGED.search, prefixes))


def _unmarked(pieces: list[Piece], within: dict[Piece, Piece]) -> list[Piece]:
    kept = []
    for piece in pieces:
        lost = piece not in within and not _is_whole(piece) and '"jsonrpc"' in piece.text
        if lost or _SHORTENED.search(piece.text):
            raise UnreadableLog(
                f"The message on line {piece.line} is shortened or damaged, perhaps by whatever "
                "wrote the log. Put in the whole message, or leave the line out."
            )
        if piece in within or _is_whole(piece):
            kept.append(within.get(piece, piece))
        elif (arrow := _ARROW.match(piece.text)) and (text := piece.text[arrow.end() :].strip()):
            kept.append(Piece(piece.line, text, parse(text)))
    return kept


def without_markings(pieces: list[Piece]) -> list[Piece]:
    # A comment at the top is taken for a title.
    pieces = list(dropwhile(lambda piece: piece.text.startswith(("// ", "# ")), pieces))
    if pieces and pieces[0].text.startswith("```"):
        pieces = [piece for piece in pieces if not piece.text.startswith("```")]
    labels = {piece for piece in pieces if len(piece.text) < 40 and _LABEL.fullmatch(piece.text)}
    if len(labels) == sum(map(_is_whole, pieces)):
        pieces = [piece for piece in pieces if piece not in labels]
    within = {piece: inner for piece in pieces if (inner := message_within(piece))}
    return _unmarked(pieces, within) if _is_marked(pieces, within) else pieces
