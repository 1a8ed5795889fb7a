import json
import re
from pathlib import Path

import pytest

from sandbox.wire.exports import to_har
from sandbox.wire.lint import RULES, examples, lint
from sandbox.wire.lint.samples import SAMPLES
from sandbox.wire.logs import read_log

CASES = Path(__file__).parents[3] / "cases" / "wire"
EXPECTED = json.loads((CASES / "expected.json").read_text())

#: Rules about how a server meets a client's mistake, whose examples must contain that mistake.
PREMISES = {
    "duplicate-input-key": "duplicate-key",
    "bad-token-accepted": "token-for-another-server",
    "unusable-metadata-used": "issuer-mismatch",
    "unchecked-code-sent": "bad-authorization-response",
    "unchecked-state": "bad-authorization-response",
    "pkce-not-enforced": "missing-pkce",
    "refused-without-meta": "unknown-era",
    "served-without-meta": "unknown-era",
    "unsupported-version-served": "unknown-version",
    "error-data": "unknown-version",
    "needless-fallback": "unknown-version",
    "bad-request-served": "missing-meta",
    "wrong-refusal": "missing-meta",
    "bad-arguments-served": "invalid-arguments",
}

every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)


def broken(trace, rule):
    return [each.rule.id for each in lint(trace) if each.rule.id != PREMISES.get(rule.id)]


@every_rule
def test_the_failing_example_breaks_only_its_rule_and_the_passing_one_none(rule):
    failing, passing = examples(rule)
    assert broken(failing, rule) == [rule.id]
    assert broken(passing, rule) == []


@every_rule
def test_a_finding_survives_export_and_import(rule):
    failing, _ = examples(rule)
    assert lint(read_log(to_har(failing).encode())) == lint(failing)


def test_rules_are_unique_and_written_in_sentences():
    assert sorted(rule.id for rule in RULES) == sorted(SAMPLES)
    for rule in RULES:
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", rule.id)
        assert rule.remedy.endswith(".")
        assert "#" in rule.spec
        assert all(finding.message.endswith(".") for finding in lint(examples(rule)[0]))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_gets_its_verdict_from_at_most_one_finding(name):
    levels = [finding.level for finding in lint(read_log((CASES / name).read_bytes()))]
    assert len(levels) <= 1
    assert next(iter(levels), "none") in EXPECTED[name]["worst"]
