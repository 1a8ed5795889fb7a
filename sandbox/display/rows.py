"""A trace's diagram, row by row, with what the linter found on each."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from django.utils.safestring import SafeString, mark_safe

from sandbox.wire.diagram import TraceDrawing
from sandbox.wire.lint import Finding, Level, Linter
from sandbox.wire.trace import Entry

LEVELS: tuple[Level, ...] = get_args(Level)


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: LEVELS.index(finding.level))


@dataclass(frozen=True, slots=True)
class Row:
    seq: int
    #: Compressed, because a live trace keeps every row in case its page is reloaded.
    packed: bytes
    findings: list[Finding]

    @property
    def svg(self) -> SafeString:
        return mark_safe(zlib.decompress(self.packed).decode())

    @property
    def level(self) -> str:
        """The gravest level among the findings, if there are any."""
        return self.findings[0].level if self.findings else ""


class Rows:
    def __init__(self, entries: Sequence[Entry], drawing: TraceDrawing | None = None) -> None:
        self.drawing = drawing or TraceDrawing.fitting(entries)
        self.by_seq: dict[int, Row] = {}
        self._linter = Linter()
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        findings = gravest_first(self._linter.feed(entry))
        if drawn := self.drawing.add(entry):
            row = Row(entry.seq, zlib.compress(drawn.svg.encode(), 1), findings)
            self.by_seq[entry.seq] = row

    @property
    def head(self) -> SafeString:
        return mark_safe(self.drawing.head())

    def between(self, after: int, through: int) -> list[Row]:
        return [self.by_seq[seq] for seq in range(after + 1, through + 1) if seq in self.by_seq]

    def findings(self, seq: int) -> list[Finding]:
        return self.by_seq[seq].findings if seq in self.by_seq else []
