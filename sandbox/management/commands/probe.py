import asyncio
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from sandbox.host.context import EraChoice
from sandbox.host.host import Host
from sandbox.host.probe import Report, probe
from sandbox.host.requests import Refused
from sandbox.host.servers import Server, StdioServer, http_server
from sandbox.host.user import Unattended
from sandbox.management.logfiles import UNREADABLE, printable
from sandbox.management.reports import lines_of, tally
from sandbox.wire import jsontext
from sandbox.wire.exports import to_har
from sandbox.wire.trace import Event, Trace

NAME = "server"
ERAS = {
    "modern": "modern, with no handshake",
    "legacy": "legacy, with the initialize handshake",
    "sse": "legacy, over HTTP+SSE",
}
STDERR_LINES_SHOWN = 10


class Command(BaseCommand):
    help = (
        "Exercise an MCP server without calling its tools. Exits 1 if it breaks a MUST or leaves "
        "a request unanswered, 2 if it can't be reached."
    )
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("target", nargs="+", metavar="URL | -- COMMAND", help="Where the server is")
        add("--header", "-H", action="append", default=[], metavar='"NAME: VALUE"')
        add("--env", action="append", default=[], metavar="NAME[=VALUE]", help="For the command")
        add("--era", choices=("auto", *ERAS), default="auto")
        add("--call", metavar="TOOL", help="Call this tool as well")
        add("--arguments", default="{}", metavar="JSON", help="The arguments of that call")
        add("--save", type=Path, metavar="FILE", help="Write the trace as HAR, tokens masked")

    def handle(self, *args: Any, target: list[str], save: Path | None, **options: Any) -> None:
        trace = Trace()
        try:
            server = _server(target, options["header"], options["env"])
            arguments = _arguments(options["arguments"])
            report = asyncio.run(_run(trace, server, options["era"], options["call"], arguments))
        except Refused as refusal:
            raise CommandError(printable(str(refusal)), returncode=UNREADABLE) from None
        for line in _lines(report, trace):
            self.stdout.write(printable(line))
        if save:
            try:
                save.write_text(to_har(trace), encoding="utf-8")
            except OSError as error:
                problem = f"The trace can't be saved as {save}: {error.strerror}."
                raise CommandError(problem, returncode=UNREADABLE) from None
        if report.exit_code:
            raise SystemExit(report.exit_code)


def _server(target: list[str], headers: list[str], variables: list[str]) -> Server:
    first = target[0]
    # `localhost:3000/mcp` is an address with its scheme forgotten, not a program.
    if "://" in first or first.partition(":")[2][:1].isdigit():
        if len(target) > 1 or variables:
            raise Refused("Give either one URL, or `--` and a command. --env is for a command.")
        if not all(":" in header for header in headers):
            raise Refused('Write each header as "Name: value".')
        pairs = (header.split(":", 1) for header in headers)
        return http_server(NAME, first, tuple((name, value) for name, value in pairs), "operator")
    if headers:
        raise Refused("stdio has no headers. Pass a secret to a command with --env.")
    return StdioServer(NAME, tuple(target), tuple(map(_variable, variables)))


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals and name not in os.environ:
        raise Refused(f"{name} is not set. Export it, or write --env {name}=VALUE.")
    return name, value if equals else os.environ[name]


def _arguments(text: str) -> dict[str, Any]:
    try:
        arguments = jsontext.loads(text)
    except jsontext.NotJson as error:
        raise Refused(f"--arguments is not JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise Refused('--arguments must be a JSON object, such as {"location": "Lisbon"}.')
    return arguments


async def _run(
    trace: Trace, server: Server, era: EraChoice, tool: str | None, arguments: dict[str, Any]
) -> Report:
    host = Host(trace, Unattended())
    try:
        host.add(server, era)
        return await probe(host, NAME, tool=tool, arguments=arguments)
    finally:
        await host.aclose()


def _lines(report: Report, trace: Trace) -> Iterator[str]:
    if report.era:
        name, version = report.info.get("name", "unnamed"), report.info.get("version", "")
        yield f"Server: {name} {version}".strip()
        yield f"Era: {ERAS[report.era]} ({report.revision})"
        for kind, names in report.offers.items():
            yield f"{kind.capitalize()} ({len(names)}): {', '.join(names) or 'none'}"
        yield ""
        yield from (f"message {each.seq}: {each.title}: {each.answer}" for each in report.checks)
        yield ""
    for problem in report.problems:
        yield f"message {problem.seq}: {problem.title} failed: {problem.answer}"
    logged = [each.text for each in trace if isinstance(each, Event) and each.kind == "stderr"]
    if report.problems:
        yield from (f"    stderr: {line}" for line in logged[-STDERR_LINES_SHOWN:])
    for finding in report.findings:
        yield from lines_of(finding, f"message {finding.seq}: {finding.level}")
    if report.era:
        failed = [f"{len(report.problems)} failed"] if report.problems else []
        yield f"Probed the server: {tally(report.findings, *failed)}."
