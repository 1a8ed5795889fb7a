"""A page's words, cut at its headings.

They are taken from what every reader is sent before the quiz and after it, so a key, an
explanation, a hint or a solution has no way in.
"""

import html
import re
import unicodedata
from dataclasses import dataclass

from lessons.course.markup.runs import name_of, runs
from lessons.course.model import Lesson

_HEADING = re.compile(r'<h[2-6] id="([^"]*)"')
_HEADINGS = {f"h{level}" for level in range(2, 7)}
_WITHIN_WORDS = {"a", "b", "code", "del", "em", "i", "kbd", "span", "strong", "sub", "sup", "wbr"}
_NOT_READ = {"button", "svg"}
#: Paragraphs that are labels and not prose: a link by itself, and the badges of a mission's card.
_LABELS = re.compile(r'<p\b[^<>]*><a [^<>]*>[^<]*</a></p>|<p class="mission-tags">(?s:.*?)</p>')


@dataclass(frozen=True)
class Section:
    #: Empty for the top of the page, whose heading is the page's title.
    anchor: str
    heading: str
    text: str


def markup(page: Lesson) -> tuple[str, ...]:
    """All that the sections are made from. It is quick to compare, as edits leave most alone."""
    if page.body.placeholder:
        return (page.title,)
    parts = (
        part if isinstance(part, str) else f"<p>{html.escape(part.title)}</p>"
        for part in page.parts + page.after_quiz
    )
    return page.title, f"<p>{html.escape(page.summary)}</p>", *parts


def sections(title: str, *parts: str) -> list[Section]:
    found: list[tuple[str, list[str], list[str]]] = [("", [html.escape(title)], [])]
    for tag, text, inside in runs(_LABELS.sub("", "".join(parts))):
        if opened := _HEADING.match(tag):
            found.append((html.unescape(opened[1]), [], []))
        _, heading, body = found[-1]
        if _NOT_READ.isdisjoint(inside):
            words = body if body or _HEADINGS.isdisjoint(inside) else heading
            words.append(text if name_of(tag) in _WITHIN_WORDS else f"{_gap(tag)}{text}")
    return [Section(anchor, _plain(heading), _plain(body)) for anchor, heading, body in found]


def _gap(tag: str) -> str:
    return " · " if tag == "</tr>" else " "


def _plain(pieces: list[str]) -> str:
    return " ".join(unicodedata.normalize("NFC", html.unescape("".join(pieces))).split())
