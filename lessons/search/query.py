"""What was typed, as words to look for. Nothing in it is an operator."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property

MAX_LENGTH = 200
EXCERPT = 190

#: Text, and whether it is what was looked for.
Marked = list[tuple[str, bool]]

_LETTERS = re.compile(r"[^\W_]+")
#: A word with any punctuation that is part of it: `-32020`, `tools/call`, `_meta`, `$ref`.
_WORD = re.compile(r"(?:(?<![\w-])-(?=\d)|\$)?\w+(?:[-/.+']\w+)*")
#: What singulars and plurals differ by. Full stemming would lose a word that is half typed.
_ENDING = re.compile(r"(?<=\w{3})(?:ies?|ys?|(?<=[sxzh])es?)$|(?<=\w\w)(?<![su])s$")
_ANY_ENDING = "(?:ies?|ys?|es?|s)?"


@cache
def _bare(character: str) -> str:
    return "'" if character == "’" else unicodedata.normalize("NFD", character.lower())[0]


def fold(text: str) -> str:
    """Without capitals or accents, and of the same length, so that positions carry over."""
    return re.sub(r"[^\0-\x7f]", lambda found: _bare(found[0]), text).lower()


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


def stems(folded: str) -> list[str]:
    words = _LETTERS.findall(folded)
    known = {word: _stem(word) for word in set(words)}
    return [known[word] for word in words]


@dataclass(frozen=True)
class Query:
    #: Folded. The last may be unfinished.
    words: tuple[str, ...]
    #: Whether punctuation must be as typed, so that `tools/call` is not "tool calls".
    exact: bool = True

    @classmethod
    def of(cls, typed: str) -> "Query":
        words = _WORD.findall(fold(unicodedata.normalize("NFC", typed)))
        return cls(tuple(dict.fromkeys(filter(stems, words))))

    @property
    def expression(self) -> str:
        """For FTS5. Only letters and digits go between its quotes."""
        *whole, last = (f'"{" ".join(stems(word))}"' for word in self.words)
        # A whole word counts twice, and so comes before those that only start with it.
        return " AND ".join([*whole, f"({last} OR {last}*)" if self._unfinished else last])

    @property
    def _unfinished(self) -> bool:
        return len(self.words[-1]) > 1

    @cached_property
    def literals(self) -> list[str]:
        return [_stem(word) for word in self.words if self.exact and not word.isalnum()]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        def one(word: str) -> str:
            if _stem(word) in self.literals:
                return re.escape(_stem(word))
            return r"(?<![^\W_])" + rf"{_ANY_ENDING}[\W_]+".join(stems(word))

        whole = [rf"{one(word)}{_ANY_ENDING}(?![^\W_])" for word in self.words]
        started = [rf"{one(self.words[-1])}[^\W_]*"] if self._unfinished else []
        return re.compile("|".join(sorted(whole + started, key=len, reverse=True)))

    def marked(self, text: str) -> Marked:
        pieces, end = [], 0
        for found in self._pattern.finditer(fold(text)):
            pieces += [
                (text[end : found.start()], False),
                (text[found.start() : found.end()], True),
            ]
            end = found.end()
        return [*pieces, (text[end:], False)]

    def excerpt(self, text: str) -> Marked:
        """The stretch of `text` that holds most of the words."""
        hits = list(self._pattern.finditer(fold(text)))[:40]

        def variety(first: re.Match[str]) -> int:
            near = (hit for hit in hits if 0 <= hit.start() - first.start() < EXCERPT * 0.6)
            return len({_stem(hit[0]) for hit in near})

        at = max(hits, key=variety).start() if hits else 0
        start = 0
        if at > EXCERPT // 3:
            earliest = at - EXCERPT // 3
            sentence = text.rfind(". ", earliest, at)
            start = sentence + 2 if sentence >= 0 else text.find(" ", earliest, at) + 1 or at
        shown = text[start : start + EXCERPT]
        if start + EXCERPT < len(text):
            shown = (shown.rpartition(" ")[0] or shown).rstrip(" ·,.") + "…"
        return self.marked(("…" if start and text[start - 2] != "." else "") + shown)
