"""Cutting a text log into its lines, and the JSON values that span several."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sandbox.wire import jsontext
from sandbox.wire.logs.recording import UnreadableLog, check_count, cut_off

LINE = re.compile(r"[^\r\n]+")
DECODER = json.JSONDecoder()
#: Each failed attempt to read a value that spans lines may cost a pass over the whole log.
_MAX_ATTEMPTS = 20


@dataclass(eq=False, slots=True)
class Piece:
    line: int
    text: str
    #: None if the text is not JSON.
    value: Any


def parse(text: str) -> Any:
    try:
        return jsontext.loads(text)
    except jsontext.NotJson:
        return None


def read_pieces(text: str) -> Iterator[Piece]:
    """Each line that is not blank, except that a JSON value which spans lines is one piece."""
    position, line, attempts, count = 0, 1, 0, 0
    while found := LINE.search(text, position):
        start, end = found.span()
        line += text.count("\n", position, start)
        piece = found[0].strip()
        value = parse(piece)
        if value is None and piece[:1] in ("{", "[") and _opens_value(piece):
            try:
                if attempts < _MAX_ATTEMPTS:
                    end = DECODER.raw_decode(text, start + found[0].index(piece[0]))[1]
                    piece = text[start:end].strip()
                    value = parse(piece)
            except (ValueError, RecursionError) as error:
                attempts += 1
                opens_all = piece == "[" and not count
                if (piece == "{" or opens_all) and isinstance(error, json.JSONDecodeError):
                    _refuse_if_message(text[start : error.pos + 200], error)
        if piece and not (piece == "," and count):
            count += 1
            check_count(count)
            yield Piece(line, piece, value)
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
    if '"jsonrpc"' not in text:
        return
    if "\n" not in error.doc[error.pos :].rstrip() and text.count("{") > text.count("}"):
        raise cut_off(error.lineno)
    place = f"line {error.lineno}, column {error.colno}"
    raise UnreadableLog(f"The message is not valid JSON at {place}: {error.msg}.")
