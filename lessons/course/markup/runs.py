"""Walks a rendered page's HTML, telling what stands around each run of text.

It is for what the sanitiser and our templates wrote, where tags balance and values are quoted.
"""

import re
from collections.abc import Iterator

_TAG = re.compile(r'(</?[a-z][^>"]*(?:"[^"]*"[^>"]*)*>)')
_NAME = re.compile(r"</?([\w-]+)")
_VOID = {"br", "col", "hr", "img", "input", "wbr"}


def runs(html: str) -> Iterator[tuple[str, str, frozenset[str]]]:
    """Each run of text, still escaped: the tag before it, the run, and the open elements' names."""
    pieces = ["", *_TAG.split(html)]
    levels: list[frozenset[str]] = [frozenset()]
    for tag, text in zip(pieces[::2], pieces[1::2], strict=True):
        if tag.startswith("</"):
            del levels[max(len(levels) - 1, 1) :]
        elif tag and name_of(tag) not in _VOID and not tag.endswith("/>"):
            levels.append(levels[-1] | {name_of(tag)})
        yield tag, text, levels[-1]


def name_of(tag: str) -> str:
    found = _NAME.match(tag)
    return found[1] if found else ""
