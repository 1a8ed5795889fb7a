"""A mission as its author wrote it. Fields named `…html` are safe to put in a page."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sandbox.host.steps import FILLABLE, REFERENCE, KeyPath, Step

KINDS = {
    "do": "Reach the goal by sending real messages.",
    "repair": "The request is broken. Mend it and send it.",
    "diagnose": "Something is hidden. Find the evidence, then name it.",
    "defend": "A scripted model proposes calls. You are the host.",
}
DIFFICULTIES = ("easy", "medium", "hard")

#: Dotted paths into a moment, and the values wanted there.
Pattern = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Check:
    html: str
    #: A moment need fit only one of them.
    patterns: tuple[Pattern, ...]
    never: bool = False
    name: str = ""
    after: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    count: int = 1
    #: Shown while this is the next check to meet or, for a `never`, once it is broken.
    why_html: str = ""
    path: KeyPath = ()

    @property
    def text(self) -> str:
        return html.unescape(re.sub("<[^>]+>", "", self.html))


@dataclass(frozen=True)
class Case:
    """One of the things that a diagnosis may hide: a fault of `broken`, or an era of `mystery`."""

    name: str
    server: str
    title: str
    explanation: str
    #: Each must be met by some moment before an answer counts.
    evidence: tuple[Pattern, ...]


@dataclass(frozen=True, kw_only=True)
class Cue:
    """A step that the mission plays itself, with what is said around it."""

    #: Its `method` is empty if the cue is only talk.
    step: Step
    #: The model's words, as plain text. In a solution, the author's, as HTML.
    remark: str = ""
    by_model: bool = False
    #: Whether the model has nothing more to say after this.
    last: bool = False
    if_allowed: str = ""
    if_denied: str = ""

    @property
    def needs(self) -> set[str]:
        """The names of the steps whose results it uses."""
        written = repr([getattr(self.step, key) for key in FILLABLE])
        return {name for name, _ in REFERENCE.findall(written)}

    @property
    def sends(self) -> bool:
        return bool(self.step.method) or self.step.by_hand


@dataclass(frozen=True, kw_only=True, eq=False)
class Mission:
    id: str
    title: str
    goal_html: str
    kind: str
    difficulty: str
    #: How each server is reached at first: its `server`, `transport`, `era`, `user` and `fault`.
    servers: tuple[Step, ...]
    capabilities: frozenset[str]
    #: Whether the panel has its form, as well as the raw editor.
    form: bool
    #: Played before the learner's turn.
    prelude: tuple[Cue, ...]
    #: What the panel opens with.
    start: Step | None
    model: tuple[Cue, ...]
    cases: tuple[Case, ...]
    checks: tuple[Check, ...]
    hints_html: tuple[str, ...]
    debrief_html: str
    solution: tuple[Cue, ...]
    pitfall: tuple[Cue, ...]
    #: Changes when an attempt that is under way could no longer go on.
    version: str
    lines: Mapping[KeyPath, int] = field(repr=False)

    @property
    def url(self) -> str:
        return f"/missions/{self.id}/"

    @property
    def level(self) -> int:
        return DIFFICULTIES.index(self.difficulty) + 1

    @property
    def opens_raw(self) -> bool:
        """The form can open on a method and a tool, and only the editor on more than that."""
        step = self.start
        more = step and (step.by_hand or step.meta or step.params.keys() - {"name"})
        return bool(more) or not self.form

    @property
    def needs_base64(self) -> bool:
        return any("=?base64?" in str(cue.step.headers) for cue in self.solution)

    def asks_about(self, fact: str) -> bool:
        return any(fact in pattern for check in self.checks for pattern in check.patterns)

    def case(self, name: str) -> Case | None:
        return next((case for case in self.cases if case.name == name), None)
