"""The wire linter: each message judged alone, and against what came before it.

`memory` keeps what came before, `context` places a message in it, and `rules` is the table.
Pydantic and jsonschema are slow to load, so they are imported when a message first needs them.
"""

from sandbox.wire.lint.linter import Linter, lint
from sandbox.wire.lint.rule import Finding, Level, Rule
from sandbox.wire.lint.rules import RULES
from sandbox.wire.trace import Trace

__all__ = ["RULES", "Finding", "Level", "Linter", "Rule", "examples", "lint"]


def examples(rule: Rule) -> tuple[Trace, Trace]:
    """A trace that breaks the rule, and the same trace mended."""
    from sandbox.wire.lint.samples import SAMPLES

    return SAMPLES[rule.id].traces()
