"""Finding words that the host had from one party, and sent to another."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

#: This many words in a row are taken to have been copied. Fewer would match names and dates.
COPIED_WORDS = 5
#: How much of one text is searched.
MAX_SEARCHED = 20_000

_WORD = re.compile(r"\w+")
_ASCII_GAPS = {code: " " for code in range(128) if not _WORD.match(chr(code))}

Phrase = tuple[str, ...]


class Passage(NamedTuple):
    seq: int
    #: Whom the host had it from, or sent it to.
    party: str
    text: str

    def phrases(self) -> Iterator[Phrase]:
        text = self.text.lower()
        # The first way finds the same words several times faster.
        words = text.translate(_ASCII_GAPS).split() if text.isascii() else _WORD.findall(text)
        return zip(*(words[n:] for n in range(COPIED_WORDS)), strict=False)


def _size(passages: Iterable[Passage]) -> int:
    return sum(len(passage.text) for passage in passages)


class Sources:
    """The texts that the host has. An index of their phrases would be fifty times their size."""

    def __init__(self) -> None:
        self._by_text: dict[str, Passage] = {}
        self._parties: set[str] = set()

    def add(self, passage: Passage) -> None:
        self._by_text.setdefault(passage.text, passage)
        self._parties.add(passage.party)

    def copied_into(self, sent: list[Passage]) -> dict[int, tuple[str, ...]]:
        """By `seq`, the other parties from whom the host first had some of a passage's words."""
        sent = [passage for passage in sent if self._parties - {passage.party}]
        first = self._first_uses(sent)
        found = {}
        for passage in sent if first else ():
            uses = (first[phrase] for phrase in first.keys() & passage.phrases())
            parties = {use.party for use in uses if use.seq < passage.seq}
            found[passage.seq] = tuple(sorted(parties - {passage.party}))
        return found

    def _first_uses(self, sent: list[Passage]) -> dict[Phrase, Passage]:
        """Only the shorter side's phrases are stored. The longer side streams past them."""
        known = self._by_text.values()
        if _size(known) <= _size(sent):
            return {phrase: each for each in reversed(known) for phrase in each.phrases()}
        wanted = set(chain.from_iterable(passage.phrases() for passage in sent))
        first: dict[Phrase, Passage] = {}
        for passage in known:
            if not wanted:
                break
            shared = wanted.intersection(passage.phrases())
            first |= dict.fromkeys(shared, passage)
            wanted -= shared
        return first
