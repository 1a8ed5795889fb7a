"""What a Mermaid sequence diagram says, apart from how it is written or drawn."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Tip = Literal["filled", "open", "cross", "none"]


@dataclass
class Box:
    """A group of neighbouring participants."""

    label: str


@dataclass(eq=False)
class Participant:
    label: str
    actor: bool = False
    box: Box | None = None


@dataclass(frozen=True)
class Arrow:
    source: Participant
    target: Participant
    label: str
    dashed: bool
    tip: Tip
    both_ways: bool
    number: int | None
    creates: Participant | None
    destroys: Participant | None


@dataclass(frozen=True)
class Note:
    place: Literal["left of", "right of", "over"]
    parties: tuple[Participant, ...]
    label: str


@dataclass(frozen=True)
class Activation:
    party: Participant
    active: bool


@dataclass
class Section:
    """One branch of a frame: `alt` and each `else`, say."""

    keyword: str
    label: str
    steps: list["Step"] = field(default_factory=list)


@dataclass
class Frame:
    sections: list[Section]


Step = Arrow | Note | Activation | Frame


@dataclass
class Diagram:
    title: str = ""
    #: The author's `accDescr`.
    summary: str = ""
    participants: list[Participant] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)


def walk(steps: list[Step]) -> Iterator[Step]:
    """Every step in order, those inside frames too."""
    for step in steps:
        yield step
        if isinstance(step, Frame):
            for section in step.sections:
                yield from walk(section.steps)


#: How each kind of section is announced, and what its frame is called when it ends.
_SECTIONS = {
    "alt": ("One alternative", "alternatives"),
    "else": ("Otherwise", ""),
    "opt": ("Optionally", "optional part"),
    "loop": ("Repeatedly", "loop"),
    "par": ("In parallel", "parallel part"),
    "and": ("At the same time", ""),
    "critical": ("Critical part", "critical part"),
    "option": ("In this case", ""),
    "break": ("Stopping early", "early stop"),
}


def sentence(opening: str, label: str = "") -> str:
    words = " ".join((f"{opening}: {label}" if label else opening).split())
    return words if words.endswith((".", "?", "!", "…", "。")) else words + "."


def describe(diagram: Diagram) -> list[str]:
    """The diagram in sentences, for those who cannot see it."""
    names = ", ".join(
        f"{party.label} (in {party.box.label})" if party.box and party.box.label else party.label
        for party in diagram.participants
    )
    preface = [sentence(words) for words in (diagram.title, diagram.summary) if words]
    return [*preface, sentence("Participants", names), *_sentences(diagram.steps)]


def _sentences(steps: list[Step]) -> Iterator[str]:
    for step in steps:
        match step:
            case Arrow(source, target):
                number = "" if step.number is None else f"{step.number}. "
                link = "and" if step.both_ways else "to"
                whom = "itself" if source is target else target.label
                crossed = ", marked with a cross" if step.tip == "cross" else ""
                if step.creates:
                    yield sentence(f"{step.creates.label} is created")
                yield sentence(f"{number}{source.label} {link} {whom}{crossed}", step.label)
                if step.destroys:
                    yield sentence(f"{step.destroys.label} ends")
            case Note(_, parties, label):
                yield sentence("Note on " + " and ".join(party.label for party in parties), label)
            case Frame([Section("rect", _, inner)]):
                yield from _sentences(inner)
            case Frame(sections):
                for section in sections:
                    yield sentence(_SECTIONS[section.keyword][0], section.label)
                    yield from _sentences(section.steps)
                yield f"End of the {_SECTIONS[sections[0].keyword][1]}."
