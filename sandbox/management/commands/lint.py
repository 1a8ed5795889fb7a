import json
from typing import Any

from django.core.management import BaseCommand, CommandParser

from sandbox.management.logfiles import printable, read_input, unreadable
from sandbox.management.reports import lines_of, tally
from sandbox.wire.lint import Finding, lint
from sandbox.wire.logs import Log, UnreadableLog, parse_log
from sandbox.wire.protocol import spec_url


class Command(BaseCommand):
    help = "Check a log of MCP traffic. Exits 1 if a MUST is broken, 2 if it can't be read."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="JSON messages, HTTP as text, or HAR; - is standard input")
        parser.add_argument("--format", choices=("text", "json"), default="text")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        name = "stdin" if file == "-" else file
        try:
            log = parse_log(read_input(file))
        except UnreadableLog as error:
            raise unreadable(name, error) from None
        findings = lint(log.trace)
        if options["format"] == "json":
            self.stdout.write(json.dumps([_record(each, log) for each in findings], indent=2))
        else:
            for line in _report(name, log, findings):
                self.stdout.write(printable(line))
        if any(finding.level == "must" for finding in findings):
            raise SystemExit(1)


def _record(finding: Finding, log: Log) -> dict[str, Any]:
    return {
        "level": finding.level,
        "rule": finding.rule.id,
        "message": finding.message,
        "spec": spec_url(finding.rule.spec),
        "party": finding.party,
        "remedy": finding.remedy,
        "seq": finding.seq,
        "line": log.lines.get(finding.seq),
    }


def _report(name: str, log: Log, findings: list[Finding]) -> list[str]:
    lines = []
    for finding in findings:
        line = log.lines.get(finding.seq)
        place = f"{name}:{line}" if line else f"{name}: message {finding.seq}"
        lines += lines_of(finding, f"{place}: {finding.level} ({finding.party})")
    count = sum(1 for _ in log.trace.messages())
    return [*lines, f"Checked {count} message{'' if count == 1 else 's'}: {tally(findings)}."]
