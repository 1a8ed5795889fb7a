"""A trace's diagram, row by row, with what the linter found on each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from django.utils.safestring import SafeString, mark_safe

from sandbox.spool import Spool
from sandbox.wire.diagram import TraceDrawing
from sandbox.wire.lint import Finding, Level, Linter
from sandbox.wire.trace import Entry

LEVELS: tuple[Level, ...] = get_args(Level)
#: The answered requests that an open sandbox's linter remembers, so that it does not grow.
LIVE_MEMORY = 5


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: LEVELS.index(finding.level))


@dataclass(frozen=True, slots=True)
class Row:
    seq: int
    findings: list[Finding]
    _strips: Sequence[str]

    @property
    def svg(self) -> SafeString:
        return mark_safe(self._strips[self.seq - 1])

    @property
    def level(self) -> str:
        """The gravest level among the findings, if there are any."""
        return self.findings[0].level if self.findings else ""


class Rows:
    def __init__(
        self, entries: Sequence[Entry], drawing: TraceDrawing | None = None, *, live: bool = False
    ) -> None:
        self.drawing = drawing or TraceDrawing.fitting(entries)
        self._strips: Spool[str] = Spool()
        self._undrawn: set[int] = set()
        self._findings: dict[int, list[Finding]] = {}
        self._linter = Linter(LIVE_MEMORY) if live else Linter()
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        findings, drawn = self._linter.feed(entry), self.drawing.add(entry)
        self._strips.append(drawn.svg if drawn else "")
        if not drawn:
            self._undrawn.add(entry.seq)
        elif findings:
            self._findings[entry.seq] = gravest_first(findings)

    def __len__(self) -> int:
        """How many entries have been added, whether or not each has a row."""
        return len(self._strips)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.between(0, len(self)))

    @property
    def head(self) -> SafeString:
        return mark_safe(self.drawing.head())

    def between(self, after: int, through: int) -> list[Row]:
        drawn = (seq for seq in range(after + 1, through + 1) if seq not in self._undrawn)
        return [Row(seq, self.findings(seq), self._strips) for seq in drawn]

    def findings(self, seq: int) -> list[Finding]:
        return self._findings.get(seq, [])
