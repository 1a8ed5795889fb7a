"""Finds the slips of typing that would show a question's key, or change it in silence."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lessons.course.markup.structure import Node, walk
from lessons.course.mistakes import Mistake

ANSWER_LABEL = r"[*_]*+(?i:(?:correct )?answers?)[*_]*[ \t\xa0]*:"
#: A line that gives a key away, however it is indented or mistyped.
KEY = re.compile(rf"(?m)^[-+*>–—•\d.) \t]*+(?:\[ *[xX✓✔*] *\](?![(\[])|{ANSWER_LABEL})")

_HASHES = re.compile(r"[ \t*]*##")
_STRAY_BOX = re.compile(r"([-+*–—•]|\d+[.)])\s*\[\s*[xX✓✔]?\s*\](?![(\[])|\[[ xX]\]\s")
_STRAY_STEP = re.compile(r"\d+[.)][^\d\s]")
_VERDICT = re.compile(r"(?i)\s(\[x\]|[✓✔✅]\ufe0f?|[*_]*\((in)?correct\)[*_]*)$")
#: Code, tags, arrows and escapes come first, so that the group holds any other `>` beside a space.
_INLINE_QUOTE = re.compile(
    r"(?s)(`++).*?(?<!`)\1(?!`)|</?\w[^<>]*+>|[-=\\]>|>=|((?<!\S)[*_]*+>|>(?!\S))"
)


def _lines(nodes: list[Node], *kinds: str) -> Iterator[tuple[int, str]]:
    for node in walk(nodes):
        if node.kind in kinds and not node.is_comment:
            yield from enumerate(node.lines, node.line)


def refuse_heading(node: Node) -> None:
    """A mistyped heading makes two questions one, with the first one's key in its prompt."""
    shown = _lines([node], "paragraph", "html", "table", "code")
    mistyped = (line for line, text in shown if _HASHES.match(text))
    if line := node.line if node.level else next(mistyped, 0):
        raise Mistake(line, "Start a question with a blank line, then exactly `###` and a space.")


def refuse_keys(shown: list[Node]) -> None:
    for node in walk(shown):
        if node.kind != "fence" and not node.is_comment and (key := KEY.search(node.text)):
            raise Mistake(
                node.line + node.text.count("\n", 0, key.start()),
                "This looks like a key, but would be shown. Write an option as `- [x] text`, in "
                "line with the others, and put a blank line before `Answer:`.",
            )


def refuse_lost_options(nodes: list[Node]) -> None:
    """An option with a mistyped mark is read as more of whatever stands above it."""
    for line, text in _lines(nodes, "paragraph"):
        if _STRAY_BOX.match(text):
            raise Mistake(
                line,
                "This is not read as an option. Start it with a hyphen, a space and its box, in "
                "line with the others.",
            )


def refuse_verdicts(option: list[Node]) -> None:
    for line, text in _lines(option, "paragraph"):
        if _VERDICT.search(text.rstrip()):
            raise Mistake(
                line,
                "This mark would be shown. Remove it, and write a right option as `- [x] text`.",
            )
        if any(quote for _, quote in _INLINE_QUOTE.findall(text)):
            raise Mistake(
                line,
                "What follows `>` would be shown. Put an explanation on a line of its own, or "
                "write `\\>` for the sign itself.",
            )


def refuse_unclear_order(items: list[Node], explanations: list[Node]) -> None:
    """A numbered list is taken for the right order, so nothing in it may say otherwise."""
    for earlier, item in pairwise(items):
        if int(item.marker[:-1]) < int(earlier.marker[:-1]):
            raise Mistake(
                item.line, "These numbers are out of order. Write the steps in the right order."
            )
    starts = {item.line for item in items}
    for line, text in _lines(items, "paragraph"):
        if _STRAY_STEP.match(text) and line not in starts:
            raise Mistake(line, "This is not read as a step. Put a space after its number.")
    for line, text in _lines(explanations, "paragraph"):
        if re.match(rf"{ANSWER_LABEL}[*_\s]*\w[.)]?(\s|$)", text):
            raise Mistake(
                line,
                "A numbered list asks for an order. For a choice, write the options as "
                "`- [x] right` and `- [ ] wrong`.",
            )
