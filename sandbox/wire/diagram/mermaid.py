"""Reading Mermaid's `sequenceDiagram` text."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal, cast

from sandbox.wire.diagram.model import (
    Activation,
    Arrow,
    Box,
    Diagram,
    Frame,
    Note,
    Participant,
    Section,
    Step,
    Tip,
)
from sandbox.wire.diagram.text import one_line, reveal

MAX_CHARACTERS = 200_000
MAX_LINE = 2_000
MAX_STATEMENTS = 2_500
MAX_PARTICIPANTS = 40
MAX_DEPTH = 16

_FRAMES = ("alt", "opt", "loop", "par", "critical", "break", "rect")
_BRANCHES = {"else": "alt", "and": "par", "option": "critical"}
_KEYWORDS = (
    *_FRAMES,
    *_BRANCHES,
    *("participant", "actor", "note", "activate", "deactivate", "autonumber"),
    *("box", "end", "title", "create", "destroy"),
)
#: These make pop-up menus, which a picture does not have.
_IGNORED = ("link", "links", "properties", "details")
_TIPS: dict[str, Tip] = {">>": "filled", ">": "none", "x": "cross", ")": "open"}

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??[ \t]*---[ \t]*$", re.S | re.M)
_DIRECTIVE = re.compile(r"^[ \t]*%%\{(?:(?!%%).)*\}%%", re.S | re.M)
_LONG_SUMMARY = re.compile(r"^[ \t]*accDescr[ \t]*\{([^{}]*)\}", re.M)
_HEADER = re.compile(r"sequenceDiagram\b[ ;]*", re.I)
_KEYWORD = re.compile(r"(\w+)(?:$|:? |:)(.*)")
# Arrows that end in ">" go first, so that the "-x" in a name such as "api-x" is not taken for one.
_ARROWS = [
    re.compile(rf"([^:<>]+?)(<<)?(--?)({tips}) ?([+-]?)([^:<>]+)(?::(.*))?")
    for tips in (">>?", r"[x)]")
]
_NOTE = re.compile(r"(left of|right of|over) ([^:]+):(.*)", re.I)
_PARTICIPANT = re.compile(r"(.+?)(?:@\{(.*)\})?(?: as (.*))?", re.I)
#: A semicolon ends a statement only where another plainly follows. Elsewhere it is label text.
_SEPARATOR = re.compile(
    r"(#?(?<=[#&])\w+;)|; ?(?=$|end ?(?:;|$)|(?:de)?activate \w+ ?(?:;|$)|participant \w"
    r"|[Nn]ote (?:over|left of|right of) |\w+ ?(?:<<)?--?(?:>>?|[x)]) ?[+-]?\w+ ?:)"
)
_COLOUR = re.compile(
    r"(?:(?:rgb|hsl)a?\([^)]*\)|#[0-9a-f]{3,8}\b|(?:transparent|(?:light|dark)?(?:aqua|beige|black"
    r"|blue|brown|coral|cyan|gold|gr[ae]y|green|ivory|lavender|lime|magenta|navy|olive|orange|pink"
    r"|purple|red|salmon|silver|skyblue|teal|violet|wheat|white|yellow))\b)",
    re.I,
)


class MermaidError(ValueError):
    """The text cannot be drawn. The message gives the remedy; `line` counts from 1."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def is_sequence_diagram(text: str) -> bool:
    """Whether the text sets out to be a sequence diagram. It may still hold mistakes."""
    _, first = next(_statements(text[:MAX_CHARACTERS]), (0, ""))
    return bool(_HEADER.match(first))


def parse_mermaid(text: str) -> Diagram:
    if len(text) > MAX_CHARACTERS:
        raise MermaidError(f"The diagram is over {MAX_CHARACTERS:,} characters. Split it up.", 1)
    return _Parser().parse(text)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each statement with its line number, without comments and configuration."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n")

    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    title = None
    if front := _FRONT_MATTER.match(text):
        title = re.search(r"^[ \t]{0,8}title:(.*)", front[0], re.M)
        text = blank(front) + text[front.end() :]
    text = _DIRECTIVE.sub(blank, text)
    text = _LONG_SUMMARY.sub(lambda m: f"accDescr: {' '.join(m[1].split())}{blank(m)}", text)
    for number, raw in enumerate(text.split("\n"), 1):
        line = " ".join(raw.split())
        if line.startswith(("%%", "#")):
            continue
        parts = _SEPARATOR.sub(lambda found: found[1] or "\n", line).split("\n")
        yield from ((number, part.strip()) for part in parts if part.strip())
    if title:
        yield 1, "title " + title[1].strip().strip("\"'")


def _label(source: str) -> str:
    """A label's text, with its line breaks and entity codes read."""

    def entity(found: re.Match[str]) -> str:
        code = found[1] or found[2]
        character = html.unescape(f"&#{code};" if code.isdigit() else f"&{code};")
        return found[0] if character.endswith(";") and character != ";" else character

    lines = re.split(r"<br ?/?>", re.sub(r"^:?(no)?wrap:", "", source.strip()), flags=re.I)
    return "\n".join(
        reveal(re.sub(r"&?#(\w{1,32});|&(\w{1,32});", entity, line.strip(), flags=re.A))
        for line in lines
    )


class _Parser:
    def __init__(self) -> None:
        self.diagram = Diagram()
        self.parties: dict[str, Participant] = {}
        self.open: list[tuple[int, Frame | Box]] = []
        self.active: Counter[Participant] = Counter()
        #: A `create` or `destroy` that awaits its arrow.
        self.pending: dict[str, Participant] = {}
        self.number, self.increment, self.numbering = 1, 1, False
        self.line = 1

    def parse(self, text: str) -> Diagram:
        statements = _statements(text)
        self.line, first = next(statements, (1, ""))
        if not (header := _HEADER.match(first)):
            raise self.error("Only sequence diagrams can be drawn. Begin with “sequenceDiagram”.")
        self.statement(first[header.end() :])
        for count, (line, statement) in enumerate(statements, 1):
            self.line = line
            if count > MAX_STATEMENTS:
                raise self.error(f"The diagram is over {MAX_STATEMENTS:,} statements. Split it up.")
            self.statement(statement)
        if self.open:
            self.line, block = self.open[-1]
            keyword = block.sections[0].keyword if isinstance(block, Frame) else "box"
            raise self.error(f"This “{keyword}” is never closed. Add “end” after its last line.")
        if not self.parties:
            raise self.error("The diagram is empty. Add an arrow, such as “Host->>Server: Hello”.")
        self.diagram.participants = list(self.parties.values())
        return self.diagram

    def error(self, message: str) -> MermaidError:
        return MermaidError(message, self.line)

    @property
    def block(self) -> Frame | Box | None:
        return self.open[-1][1] if self.open else None

    def add(self, step: Step) -> None:
        if isinstance(self.block, Box):
            raise self.error("A “box” holds only participants. Close it with “end” before this.")
        (self.block.sections[-1].steps if self.block else self.diagram.steps).append(step)

    def party(self, name: str) -> Participant:
        name = name.strip()
        if not name:
            raise self.error("A participant’s name is missing here. Add it.")
        if name not in self.parties:
            if len(self.parties) == MAX_PARTICIPANTS:
                raise self.error(f"There are over {MAX_PARTICIPANTS} participants. Use fewer.")
            self.parties[name] = Participant(_label(name))
        return self.parties[name]

    def statement(self, statement: str) -> None:
        if len(statement) > MAX_LINE:
            raise self.error(f"This line is over {MAX_LINE:,} characters. Shorten it.")
        found = _KEYWORD.fullmatch(statement)
        keyword, rest = (found[1].lower(), found[2].strip()) if found else ("", "")
        if re.match(r"(<<)?--?[>x)]", rest):
            keyword = ""  # A participant that is named like a keyword: "Link ->> Host".
        match keyword:
            case "participant" | "actor":
                self.declare(keyword, rest)
            case "create":
                kind, _, name = rest.partition(" ")
                self.pending[keyword] = self.declare(kind.lower(), name)
            case "destroy":
                self.pending[keyword] = self.party(rest)
            case "activate" | "deactivate":
                self.activate(self.party(rest), keyword == "activate")
            case "note":
                self.note(rest)
            case "autonumber":
                self.autonumber(rest)
            case "title" | "acctitle":
                self.diagram.title = _label(rest)
            case "accdescr":
                self.diagram.summary = _label(rest)
            case "end":
                if not self.open:
                    raise self.error("This “end” has nothing to close. Remove it.")
                self.open.pop()
            case _ if keyword in (*_FRAMES, "par_over", "box"):
                self.begin(keyword.removesuffix("_over"), rest)
            case _ if keyword in _BRANCHES:
                self.branch(keyword, rest)
            case _ if statement and keyword not in _IGNORED:
                self.arrow(statement)

    def declare(self, kind: str, rest: str) -> Participant:
        found = _PARTICIPANT.fullmatch(rest)
        if not found or kind not in ("participant", "actor"):
            raise self.error("Write a participant as “participant Name” or “actor Name”.")
        party = self.party(found[1])
        settings = dict(re.findall(r'"(\w+)" ?: ?"([^"]*)"', found[2] or ""))
        party.label = _label(found[3] or settings.get("alias", "")) or party.label
        party.actor = "actor" in (kind, settings.get("type"))
        if isinstance(self.block, Box):
            party.box = self.block
        return party

    def activate(self, party: Participant, active: bool) -> None:
        if not active and not self.active[party]:
            raise self.error(
                f"“{one_line(party.label, 40)}” is not active here. "
                "Activate it first, or remove this deactivation."
            )
        self.active[party] += 1 if active else -1
        self.add(Activation(party, active))

    def note(self, rest: str) -> None:
        found = _NOTE.fullmatch(rest)
        if not found:
            raise self.error(
                "Write a note as “Note over A,B: text”, “Note left of A: text” "
                "or “Note right of A: text”."
            )
        place = cast(Literal["left of", "right of", "over"], found[1].lower())
        self.add(Note(place, tuple(map(self.party, found[2].split(","))), _label(found[3])))

    def autonumber(self, rest: str) -> None:
        found = re.fullmatch(r"off|(?:([0-9]{1,6})(?: ([0-9]{1,6}))?)?", rest)
        if not found:
            raise self.error("Write “autonumber”, “autonumber START STEP” or “autonumber off”.")
        self.numbering = rest != "off"
        if found[1]:
            self.number, self.increment = int(found[1]), int(found[2] or 1)

    def begin(self, keyword: str, rest: str) -> None:
        if len(self.open) == MAX_DEPTH:
            raise self.error(f"Blocks are nested over {MAX_DEPTH} deep here. Flatten some.")
        if keyword == "box":
            if self.open:
                raise self.error("A “box” cannot go inside another block. Move it to the top.")
            colour = _COLOUR.match(rest)
            self.open.append((self.line, Box(_label(rest[colour.end() if colour else 0 :]))))
            return
        frame = Frame([Section(keyword, "" if keyword == "rect" else _label(rest))])
        self.add(frame)
        self.open.append((self.line, frame))

    def branch(self, keyword: str, rest: str) -> None:
        frame, parent = self.block, _BRANCHES[keyword]
        if not isinstance(frame, Frame) or frame.sections[0].keyword != parent:
            raise self.error(
                f"“{keyword}” belongs directly inside “{parent}”. "
                f"Open “{parent}” above it, or close the inner block with “end”."
            )
        frame.sections.append(Section(keyword, _label(rest)))

    def arrow(self, statement: str) -> None:
        found = _ARROWS[0].fullmatch(statement) or _ARROWS[1].fullmatch(statement)
        quoted = one_line(statement, 40)
        if not found:
            close = get_close_matches(quoted.partition(" ")[0].lower(), _KEYWORDS, 1, 0.7)
            remedy = f"Did you mean “{close[0]}”?" if close else "Write an arrow as “A->>B: text”."
            raise self.error(f"“{quoted}” is not a statement of a sequence diagram. {remedy}")
        sender, both_ways, dashes, tip, sign, receiver, label = found.groups()
        if label is None:
            raise self.error(f"The arrow “{quoted}” has no colon. Write it as “A->>B: text”.")
        source, target = self.party(sender), self.party(receiver)
        for keyword, party in self.pending.items():
            if party not in (source, target):
                raise self.error(
                    f"The arrow after “{keyword}” must involve “{one_line(party.label, 40)}”. "
                    f"Move the “{keyword}” to just above one that does."
                )
        self.add(
            Arrow(
                source,
                target,
                _label(label),
                dashed=dashes == "--",
                tip=_TIPS[tip],
                both_ways=bool(both_ways),
                number=self.number if self.numbering else None,
                creates=self.pending.pop("create", None),
                destroys=self.pending.pop("destroy", None),
            )
        )
        if self.numbering:
            self.number += self.increment
        if sign:
            self.activate(target if sign == "+" else source, sign == "+")
