import json
from collections import Counter
from typing import Any, get_args

from django.core.management import BaseCommand, CommandParser

from sandbox.management.logfiles import printable, read_input, unreadable
from sandbox.wire.lint import Finding, Level, lint
from sandbox.wire.logs import Log, UnreadableLog, parse_log
from sandbox.wire.protocol import spec_url


class Command(BaseCommand):
    help = "Check a log of MCP traffic. Exits 1 if a MUST is broken, 2 if it can't be read."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="JSON Lines, one JSON message or HAR; - is standard input")
        parser.add_argument("--format", choices=("text", "json"), default="text")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        try:
            log = parse_log(read_input(file))
        except UnreadableLog as error:
            raise unreadable(file, error) from None
        findings = lint(log.trace)
        if options["format"] == "json":
            self.stdout.write(json.dumps([_record(each, log) for each in findings], indent=2))
        else:
            for line in _report("stdin" if file == "-" else file, log, findings):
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
        lines += [
            f"{place}: {finding.level} ({finding.party}): {finding.message} [{finding.rule.id}]",
            f"    {finding.remedy}",
            f"    {spec_url(finding.rule.spec)}",
        ]
    levels = Counter(finding.level for finding in findings)
    tally = ", ".join(f"{levels[level]} {level}" for level in get_args(Level) if levels[level])
    count = sum(1 for _ in log.trace.messages())
    return [
        *lines,
        f"Checked {count} message{'' if count == 1 else 's'}: {tally or 'no findings'}.",
    ]
