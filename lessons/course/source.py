"""A file read in two steps: its front matter, then its blocks and the outline of its quiz."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from lessons.course import metadata, names, quiz, slips
from lessons.course.markup.extension import Writer
from lessons.course.markup.structure import Node, scan, walk
from lessons.course.mistakes import Report
from lessons.course.model import stamp

MAX_BYTES = 1_000_000
#: Python-Markdown's time grows with the square of a paragraph's length.
MAX_PARAGRAPH = 20_000
WORDS_A_MINUTE = 200

_QUIZ_TITLES = ("check yourself", "quiz")
_QUIZ_LINE = re.compile(r"(?im)^[ \t]*##[ \t]*(check yourself|quiz)\s*$")
_MISSION_LINE = re.compile(r"(?im)^[ \t]*(```|~~~)+ *mission")
_MISTYPED_FENCE = re.compile(r"(?im)^[ \t]*(?:['´‘’]+|``?) *(mission|mcp|mermaid)[ \t]*$")
#: A word processor leaves spaces that don't break, or have no width, around a list's marks.
_LINE_START = re.compile(r"(?m)^[ \xa0\u200b\ufeff]*(?:[-+*>]|\d+[.)]|#+)[ \xa0]")
_PLAIN_SPACES = str.maketrans("\xa0", " ", "\u200b\ufeff")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(eq=False)
class Source:
    path: Path
    report: Report
    text: str
    meta: metadata.Metadata
    title: str
    title_heading: Node | None = None
    document: list[Node] = field(default_factory=list)
    before: list[Node] = field(default_factory=list)
    quiz_heading: Node | None = None
    #: What stands between the quiz's heading and its first question.
    quiz_intro: list[Node] = field(default_factory=list)
    questions: list[quiz.Draft] = field(default_factory=list)
    after: list[Node] = field(default_factory=list)


class File:
    """As much as the course's map needs. Never raises: what is wrong is in `source.report`."""

    def __init__(self, path: Path) -> None:
        self.path, self.stamp, self._report = path, stamp(path), Report(path)
        text = read_text(path, self._report)
        self._text = _LINE_START.sub(lambda start: start[0].translate(_PLAIN_SPACES), text)
        self.meta, self._rest = metadata.split(self._text, self._report)

    @property
    def title(self) -> str:
        return self.meta.title or self.source.title

    @property
    def minutes(self) -> int:
        return self.meta.minutes or max(1, round(len(self._text.split()) / WORDS_A_MINUTE))

    @cached_property
    def source(self) -> Source:
        report, title = (
            Report(self.path, [*self._report.problems]),
            names.file_title(self.path.stem),
        )
        return _outlined(Source(self.path, report, self._text, self.meta, title), self._rest)


def _outlined(source: Source, rest: str) -> Source:
    source.document = scan(rest, source.text.count("\n") - rest.count("\n") + 1)
    if line := next(_overlong(source.document), 0):
        message = f"This runs on for over {MAX_PARAGRAPH:,} characters. Break it into paragraphs."
        source.report.add(line, message, "broken")
        source.document = []
    nodes = _take_title(source)
    _divide(source, nodes)
    _refuse_swallowed_keys(source)
    _refuse_stray_questions(source)
    _refuse_conflicts(source)
    return source


def read_text(path: Path, report: Report) -> str:
    try:
        if path.stat().st_size <= MAX_BYTES:
            return _CONTROLS.sub("", path.read_text(encoding="utf-8-sig"))
        report.add(1, f"The file is over {MAX_BYTES:,} bytes long. Split it.", "broken")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        report.add(line, "The file is not UTF-8 text. Save it again as UTF-8.", "broken")
    except OSError as error:
        report.add(1, f"The file cannot be read ({error.strerror}). Check its owner.", "broken")
    return ""


def _overlong(document: list[Node]) -> Iterator[int]:
    for node in walk(document):
        if node.kind in ("paragraph", "heading", "table"):
            texts = node.lines if node.kind == "table" else [node.text]
            yield from (at for at, text in enumerate(texts, node.line) if len(text) > MAX_PARAGRAPH)


def plain(markdown: str) -> str:
    # Most titles hold no markup, and a `Writer` for each would slow start-up.
    return Writer().plain(markdown) if re.search(r"[`*_\[<&\\~\n]", markdown) else markdown


def _take_title(source: Source) -> list[Node]:
    """Sets the title, and returns the blocks without its heading."""
    first = next((node for node in source.document if node.level), None)
    heading = first if first and first.level == 1 else None
    written = plain(quiz.split_attributes(heading.text)[0]) if heading else ""
    source.title = source.meta.title or written or source.title
    if written.casefold() != source.title.casefold():
        return source.document
    source.title_heading = heading
    return [node for node in source.document if node is not heading]


def _words(heading: Node) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", quiz.split_attributes(heading.text)[0].lower()))


def _divide(source: Source, nodes: list[Node]) -> None:
    asked: list[Node] = []
    section = source.before
    for node in nodes:
        if node.level in (1, 2) and _words(node) in _QUIZ_TITLES:
            source.quiz_heading, section = source.quiz_heading or node, source.quiz_intro
            continue
        if node.level == 3 and (source.meta.exam or section is source.quiz_intro):
            section = asked
        elif node.level in (1, 2) and section is not source.before:
            section = source.after
        section.append(node)
    source.questions = quiz.read_questions(asked, source.report)
    if source.quiz_heading and not asked:
        message = "This quiz has no questions. Start each with a `###` heading."
        source.report.add(source.quiz_heading.line, message, "warning")


def _refuse_swallowed_keys(source: Source) -> None:
    """A block that is left open takes in what follows, and would show it as it was typed."""
    report = source.report
    for node in walk(source.document):
        if node.kind == "fence":
            # The next fence's closing marks may have closed this one.
            reopened = re.search(rf"(?m)^ {{0,3}}{node.marker} *\w", node.text)
            if reopened or not node.closed:
                secret = any(p.search(node.text) for p in (slips.KEY, _QUIZ_LINE, _MISSION_LINE))
                message = f"This fence is not closed. Put {node.marker} on a line after its text."
                report.add(node.line, message, "broken" if secret else "warning")
        elif node.is_comment:
            if not node.closed:
                report.add(node.line, "This comment hides all that follows. End it with `-->`.")
        elif node.kind in ("html", "paragraph", "table", "code") and (
            found := _MISSION_LINE.search(node.text) or _QUIZ_LINE.search(node.text)
        ):
            line = node.line + node.text.count("\n", 0, found.start())
            message = (
                "This line is read as plain text, which would show the answers. Put a blank line "
                "before it, remove its indent, and put a space after any `##`."
            )
            report.add(line, message, "broken")
        elif node.kind == "paragraph" and (found := _MISTYPED_FENCE.search(node.text)):
            line = node.line + node.text.count("\n", 0, found.start())
            message = f"This opens no fence. Type three backticks, as in ```{found[1]}."
            report.add(line, message, "broken")


def _refuse_conflicts(source: Source) -> None:
    """Both sides of a merge would be read, and the options ticked in either would be right."""
    for node in walk(source.document):
        for line, text in enumerate(node.lines, node.line):
            if node.is_shown_as_prose and text.startswith("<<<<<<< "):
                message = "A merge conflict starts here. Keep one side, and remove the marks."
                source.report.add(line, message, "broken")


def _keys_in(nodes: list[Node]) -> list[Node]:
    return [node for node in walk(nodes) if node.is_shown_as_prose and slips.KEY.search(node.text)]


def _refuse_stray_questions(source: Source) -> None:
    """Task lists outside the quiz are only task lists, unless they were plainly meant for it."""
    remedy = "Put questions under `## Check yourself`, each with a `###` heading."
    for node in source.quiz_intro:
        if node.ordered or node.level or _keys_in([node]):
            source.report.add(node.line, f"This belongs to no question. {remedy}", "broken")
            break
    for nodes in (source.before, source.after):
        for position, heading in enumerate(nodes):
            if heading.level and _was_meant_for_quiz(heading, nodes[position + 1 :], source):
                message = f"This is outside the quiz, so its answers would be shown. {remedy}"
                source.report.add(heading.line, message, "broken")
                break


def _was_meant_for_quiz(heading: Node, following: list[Node], source: Source) -> bool:
    words = _words(heading)
    section = list(takewhile(lambda node: not 0 < node.level <= heading.level, following))
    own = list(takewhile(lambda node: not node.level, section))
    if not _keys_in(section) and not any(node.ordered for node in section):
        return False
    if "quiz" in words.split() or get_close_matches(words, _QUIZ_TITLES, cutoff=0.75):
        return bool(_keys_in(section)) or len(own) < len(section)
    text, attributes = quiz.split_attributes(heading.text)
    explained = any(node.kind == "quote" for node in walk(own))
    opening = source.quiz_heading or source.title_heading
    after_quiz = bool(opening and _words(opening) in _QUIZ_TITLES and heading.line > opening.line)
    signs = text.endswith("?") + bool(attributes) + explained + after_quiz
    return bool(_keys_in(own)) and signs >= 2
