"""Measuring and wrapping labels without knowing the reader's font.

Widths are those of the widest common system fonts (DejaVu Sans, Verdana), so a label that fits
here fits everywhere.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

# Controls, invisible and direction-changing marks, and what XML cannot carry. The two joiners
# stay, because Persian, Indic scripts and emoji need them.
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e007f]"
)
#: Where a word that is too long is broken, best first: after punctuation, then within a name.
_JOINTS = (re.compile(r"(?<=[/.,:=&?-])(?=[^/.,:=&?-])"), re.compile(r"(?<=_)|(?<=[a-z])(?=[A-Z])"))
_MAX_MARKS = 4

_EMS = {
    char: ems
    for chars, ems in {
        " ijl.,:;'I·’‘": 0.33,
        "/\\|frt()[]!-": 0.42,
        '"csz*?J“”': 0.57,
        "abdeghknopquvxy0123456789_{}$`EFLPSTY": 0.645,
        "ABCKRVXZ": 0.71,
        "DGHNOQU&": 0.79,
        "w#+<=>^~": 0.84,
        "mMW@%…—": 1.0,
        "ЖШЩЮЫМФЉЊжшщюљњфÆŒæœ": 1.15,
    }.items()
    for char in chars
}
#: Ligatures, long dashes, cuneiform and the like, which take several ems each.
_SPRAWLING = re.compile(
    "[\u0bf3-\u0bfa\u2e3a\u2e3b\ua9c1-\ua9c5\ufdf0-\ufdff\U00012000-\U0001254f]"
)


def reveal(text: str) -> str:
    """The text with each hidden character spelled out, as in `\\u202e`."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, limit: int) -> str:
    """Arbitrary text made fit for a label: revealed, on one line, and cut short if need be."""
    line = " ".join(reveal(text[: limit * 4].replace("\r\n", "\n")).split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


@lru_cache(maxsize=4096)
def _ems(char: str) -> float:
    if known := _EMS.get(unicodedata.normalize("NFD", char)[0]):
        return known
    category = unicodedata.category(char)
    if category == "Mn":
        return 0
    if _SPRAWLING.match(char):
        return 10 if char == "\ufdfd" else 4.7
    if category[0] == "S":
        return 1.4
    if char < "\u0700" or "\u0e00" <= char < "\u0f00":  # Alphabets up to Arabic; Thai and Lao.
        return 0.74 if category == "Ll" else 0.86
    if "\u0900" <= char < "\u0b00":  # Devanagari to Gujarati.
        return 0.5 if category == "Mc" else 0.9
    return 1.05 if unicodedata.east_asian_width(char) in "WF" else 1.4


def _clusters(word: str) -> Iterator[str]:
    """Letters with their accents, so that a break never parts them."""
    cluster = ""
    for char in word:
        joined = unicodedata.category(char)[0] == "M" or "\u200d" in (char, cluster[-1:])
        if cluster and (not joined or len(cluster) > _MAX_MARKS):
            yield cluster
            cluster = ""
        cluster += char
    yield cluster


@dataclass(frozen=True)
class Font:
    """A text style. The stylesheet gives the class of this `name` the same size."""

    name: str
    size: float
    leading: int
    mono: bool = False
    bold: bool = False

    def width(self, text: str) -> float:
        if not self.mono:
            return sum(map(_ems, text)) * self.size * (1.13 if self.bold else 1)
        if text.isascii():
            return len(text) * 0.61 * self.size
        return sum(0.61 if char < "\u0100" else max(_ems(char), 0.61) for char in text) * self.size

    def widest(self, lines: list[str]) -> float:
        return max(map(self.width, lines), default=0)

    def wrap(self, text: str, room: float, max_lines: int | None = None) -> list[str]:
        """Lines no wider than `room`. The last ends in an ellipsis if there were too many."""
        lines = [line for part in text.split("\n") for line in self._fill(part, room)]
        if max_lines and len(lines) > max_lines:
            last = self._fill(lines[max_lines - 1], room - self.width("…"))[0]
            return [*lines[: max_lines - 1], last + "…"]
        return lines if text else []

    def balance(self, text: str, room: float) -> list[str]:
        """Like `wrap`, but evened out, so that no word is left alone on a last line."""
        return [line for part in text.split("\n") if text for line in self._even(part, room)]

    def _even(self, text: str, room: float) -> list[str]:
        lines = self._fill(text, room)
        if 1 < len(lines) < 5:
            least = max(self.width(text) / len(lines), self.widest(text.split()))
            for narrower in range(ceil(least), int(room), 12):
                if len(tried := self._fill(text, narrower)) == len(lines):
                    return tried
        return lines

    def _fill(self, text: str, room: float) -> list[str]:
        if self.width(text) <= room:
            return [text]
        lines, used = [""], 0.0
        for piece in self._pieces(re.findall(" ?[^ ]+", text), room):
            if lines[-1] and used + self.width(piece) > room:
                lines.append("")
                used = 0
            piece = piece if lines[-1] else piece.lstrip(" ")
            lines[-1] += piece
            used += self.width(piece)
        return lines

    def _pieces(self, words: list[str], room: float, level: int = 0) -> Iterator[str]:
        """The words, each with the space before it, broken up as far as they must be to fit."""
        for word in words:
            if self.width(word.lstrip(" ")) <= room:
                yield word
            elif level < len(_JOINTS):
                yield from self._pieces(_JOINTS[level].split(word), room, level + 1)
            else:
                yield from _clusters(word)


LABEL = Font("label", 13, 17)
NAME = Font("name", 12, 15, bold=True)
PROSE = Font("prose", 12, 16)
CODE = Font("code", 12, 15, mono=True)
DETAIL = Font("detail", 10.5, 13)
