"""Finds a text's blocks, and their lines, by the rules of GitHub Flavored Markdown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from markdown.util import BLOCK_LEVEL_ELEMENTS

#: Quotes and lists nested deeper than this are read as text.
MAX_DEPTH = 40

Container = Literal["document", "quote", "list", "item"]
Leaf = Literal["paragraph", "heading", "fence", "code", "html", "rule", "table", "definition"]

_HEADING = re.compile(r"(#{1,6})(?:\s+(.*?))??(?:\s+#+)?")
_UNDERLINE = re.compile(r"=+|-+")
_RULE = re.compile(r"([-*_])(?: *\1){2,}")
_FENCE = re.compile(r"(`{3,}(?!.*`)|~{3,})(.*)")
_MARKER = re.compile(r"(?:[-+*]|([0-9]{1,9})[.)])(?= |$)")
_DELIMITER_CELL = re.compile(r":?-+:?")
_PIPE = re.compile(r"(?<!\\)\|")
DEFINITION = re.compile(r"""\[([^\[\]^][^\[\]]*)\]:\s*(<.*?>|\S+)(?:\s+["'(](.*)["')])?\s*""")

# Python-Markdown counts as blocks some elements that GitHub lets stand in a paragraph.
_INLINE = {"canvas", "group", "map", "math", "noscript", "object", "output", "progress", "video"}
_BLOCK_TAGS = "|".join({*BLOCK_LEVEL_ELEMENTS, "caption", "center", "dialog"} - _INLINE)
_ATTRIBUTE = r"""\s+[\w:.-]+(?:\s*=\s*(?:[^\s"'=<>`]+|'[^']*'|"[^"]*"))?"""
_BLANK = r"^\s*$"
#: How an HTML block starts, how it ends, and whether it may interrupt a paragraph.
_HTML_BLOCKS = (
    (r"<(script|pre|style|textarea)(\s|>|$)", r"(?i)</(script|pre|style|textarea)>", True),
    (r"<!--", r"-->", True),
    (r"<[?!]", r">", True),
    (rf"</?({_BLOCK_TAGS})(\s|/?>|$)", _BLANK, True),
    (rf"</?[a-z][a-z0-9-]*({_ATTRIBUTE})*\s*/?>$", _BLANK, False),
)


@dataclass
class Node:
    kind: Container | Leaf
    line: int
    #: The last line that is not blank.
    end: int = 0
    children: list["Node"] = field(default_factory=list)
    #: A leaf's own lines, without the indents and marks of what contains it.
    lines: list[str] = field(default_factory=list)
    #: What opened a heading, fence, list or item (`##`, `~~~`, `3.`), or what ends HTML.
    marker: str = ""
    #: The words after a fence's opening marks.
    info: str = ""
    #: The columns that are taken from each line of an item or fence.
    indent: int = 0
    #: Whether a fence or HTML block met its end before its container's.
    closed: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def level(self) -> int:
        """A heading's level; 0 for any other block."""
        return len(self.marker) if self.kind == "heading" else 0

    @property
    def is_comment(self) -> bool:
        return self.kind == "html" and self.marker == "-->"

    @property
    def is_shown_as_prose(self) -> bool:
        return self.kind not in ("fence", "code") and not self.is_comment

    @property
    def ordered(self) -> bool:
        return self.kind == "list" and self.marker[0].isdigit()

    @property
    def loose(self) -> bool:
        """Whether a list has blank lines in it, which make paragraphs of its items."""
        rows = (self.children, *(item.children for item in self.children))
        return any(b.line > a.end + 1 for row in rows for a, b in pairwise(row))


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children)


def cells(row: str) -> list[str]:
    parts = _PIPE.split(row.strip().removeprefix("|"))
    return [part.strip().replace(r"\|", "|") for part in (parts if parts[-1] else parts[:-1])]


def scan(text: str, first_line: int = 1) -> list[Node]:
    scanner = _Scanner()
    for number, line in enumerate(text.removesuffix("\n").split("\n"), first_line):
        scanner.feed(number, line)
    return scanner.open[0].children


class _Scanner:
    """For each line: see which open blocks it continues, then which new ones it starts."""

    def __init__(self) -> None:
        self.open = [Node("document", 0)]

    def feed(self, number: int, line: str) -> None:
        self.number, self.raw = number, line
        self.line = self.rest = line.expandtabs(4)
        self.depth = 1
        while self.depth < len(self.open) and self._continues(self.open[self.depth]):
            self.depth += 1
        tip = self.open[self.depth - 1]
        filled = bool(self.rest.strip(" ")) or tip.kind == "fence"
        if tip.kind in ("fence", "html", "code"):
            self._extend(tip)
        else:
            while self._start_container():
                pass
            if not self.rest.strip(" "):
                del self.open[self.depth :]
            elif not self._start_leaf():
                self._add_text()
        for node in reversed(self.open):
            filled = filled or node.kind == "quote"
            node.end = number if filled else node.end

    @property
    def indent(self) -> int:
        return len(self.rest) - len(self.rest.lstrip(" "))

    def _skip(self, columns: int) -> None:
        self.rest = self.rest[columns:]

    def _as_typed(self) -> str:
        """The rest of the line with its tabs, which matter in code."""
        wanted, column = len(self.line) - len(self.rest), 0
        for index, character in enumerate(self.raw):
            if column >= wanted:
                return " " * (column - wanted) + self.raw[index:]
            column += 4 - column % 4 if character == "\t" else 1
        return ""

    def _quote_mark(self) -> bool:
        if self.indent > 3 or not self.rest.startswith(">", self.indent):
            return False
        self.rest = self.rest[self.indent + 1 :].removeprefix(" ")
        return True

    def _continues(self, node: Node) -> bool:
        blank = self.indent == len(self.rest)
        match node.kind:
            case "quote":
                return self._quote_mark()
            case "item" | "code":
                inside = bool(node.children or node.lines) if blank else self.indent >= node.indent
                self._skip(node.indent if inside else 0)
                return inside
            case "fence" | "html":
                return not node.closed and not (blank and node.marker == _BLANK)
            case "paragraph" | "table":
                return not blank
        return node.kind == "list"

    def _extend(self, node: Node) -> None:
        if node.kind == "fence":
            text = self.rest.strip(" ")
            if self.indent < 4 and text.startswith(node.marker) and len(set(text)) == 1:
                node.closed = True
                return
            self._skip(min(self.indent, node.indent))
        elif node.kind == "html":
            node.closed = bool(re.search(node.marker, self.rest))
        node.lines.append(self._as_typed())

    def _add(self, kind: Container | Leaf, marker: str = "", indent: int = 0) -> Node:
        del self.open[self.depth :]
        parents = ("list",) if kind == "item" else ("document", "quote", "item")
        while self.open[-1].kind not in parents:
            self.open.pop()
        node = Node(kind, self.number, self.number, marker=marker, indent=indent)
        self.open[-1].children.append(node)
        self.open.append(node)
        self.depth = len(self.open)
        return node

    def _start_container(self) -> bool:
        if self.depth > MAX_DEPTH or self.indent > 3:
            return False
        if self._quote_mark():
            self._add("quote")
            return True
        marker = _MARKER.match(self.rest, self.indent)
        if not marker or _RULE.fullmatch(self.rest.strip(" ")):
            return False
        content = self.rest[marker.end() :].rstrip(" ")
        tip = self.open[self.depth - 1]
        if tip.kind == "paragraph" and (not content or int(marker[1] or 1) != 1):
            return False
        if tip.kind != "list" or tip.marker[-1] != marker[0][-1]:
            self._add("list", marker[0])
        gap = len(content) - len(content.lstrip(" "))
        self._skip(
            self._add("item", marker[0], marker.end() + (gap if 1 <= gap <= 4 else 1)).indent
        )
        return True

    def _start_leaf(self) -> bool:
        text, tip = self.rest.strip(" "), self.open[self.depth - 1]
        in_paragraph = self.open[-1].kind == "paragraph"
        if self.indent > 3:
            if not in_paragraph:
                self._skip(4)
                self._extend(self._add("code", indent=4))
            return not in_paragraph
        if text[0] == "#" and (heading := _HEADING.fullmatch(" ".join(text.split()))):
            self._add("heading", heading[1]).lines.append(heading[2] or "")
        elif fence := _FENCE.match(text):
            self._add("fence", fence[1], self.indent).info = fence[2].strip()
        elif tip.kind == "paragraph" and _UNDERLINE.fullmatch(text):
            tip.kind, tip.marker = "heading", "#" if text[0] == "=" else "##"
        elif _RULE.fullmatch(text):
            self._add("rule")
        elif tip.kind == "paragraph" and _heads_table(tip.lines[-1], text):
            header = tip.lines.pop()
            tip.end -= 1
            if not tip.lines:
                self.open[-2].children.pop()
            table = self._add("table")
            table.line, table.lines = self.number - 1, [header, text]
        elif text[0] == "<" and (end := _html_end(text, in_paragraph)):
            self._extend(self._add("html", end))
        elif not in_paragraph and DEFINITION.fullmatch(text):
            self._add("definition").lines.append(text)
        else:
            return False
        return True

    def _add_text(self) -> None:
        # A paragraph goes on even when a line leaves out its containers' marks.
        tip = self.open[-1]
        in_table = tip.kind == "table" and self.depth == len(self.open)
        if tip.kind != "paragraph" and not in_table:
            tip = self._add("paragraph")
        tip.lines.append(self._as_typed().lstrip(" \t"))


def _heads_table(header: str, delimiter: str) -> bool:
    if "|" not in delimiter:
        return False
    row = cells(delimiter)
    return 0 < len(row) == len(cells(header)) and all(map(_DELIMITER_CELL.fullmatch, row))


def _html_end(text: str, in_paragraph: bool) -> str | None:
    for start, end, interrupts in _HTML_BLOCKS:
        if (interrupts or not in_paragraph) and re.match(start, text, re.IGNORECASE):
            return end
    return None
