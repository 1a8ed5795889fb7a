"""Findings as lines for a terminal."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from sandbox.wire.lint import Finding, Level
from sandbox.wire.protocol import spec_url


def lines_of(finding: Finding, opening: str) -> list[str]:
    return [
        f"{opening}: {finding.message} [{finding.rule.id}]",
        f"    {finding.remedy}",
        f"    {spec_url(finding.rule.spec)}",
    ]


def tally(findings: Iterable[Finding], *others: str) -> str:
    levels = Counter(finding.level for finding in findings)
    counts = [f"{levels[level]} {level}" for level in get_args(Level) if levels[level]]
    return ", ".join([*counts, *others]) or "no findings"
