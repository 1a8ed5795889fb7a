"""Exercises someone's server without calling its tools, and reports what it found."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.host.exchange import Flow
from sandbox.host.host import Host
from sandbox.host.mistakes import MISTAKES
from sandbox.host.requests import Outcome, RawRequest, Request
from sandbox.host.servers import HttpServer
from sandbox.wire import protocol
from sandbox.wire.headers import METHOD_HEADER
from sandbox.wire.knowledge import LISTS
from sandbox.wire.lint import Finding, lint


@dataclass(frozen=True)
class Check:
    """One request of the probe, and the answer in a few words."""

    title: str
    answer: str
    #: The entry to show for it: the response if there was one.
    seq: int


@dataclass
class Report:
    server: str
    #: None if no era could be found, in which case `problems` says why.
    era: str | None = None
    revision: str = ""
    info: dict[str, Any] = field(default_factory=dict)
    #: The names of what it offers, under `tools`, `prompts`, `resources` and `templates`.
    offers: dict[str, list[str]] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    #: Sound requests that got no usable answer.
    problems: list[Check] = field(default_factory=list)
    #: The server's faults only: the probe breaks rules on purpose.
    findings: list[Finding] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        if self.era is None:
            return 2
        return 1 if self.problems or any(each.level == "must" for each in self.findings) else 0


@dataclass(frozen=True)
class _Negative:
    """A request that a server should turn down, and that changes nothing if it doesn't."""

    title: str
    method: str = "server/discover"
    params: dict[str, Any] = field(default_factory=dict)
    spoil: Callable[[RawRequest], RawRequest] = lambda raw: raw
    http_only: bool = False
    modern_only: bool = True
    #: The capability without which there is nothing to learn from it.
    needs: str = ""


_NEGATIVES = (
    _Negative("An unknown method", "wirelab/no-such-method", modern_only=False),
    _Negative(
        "A cursor that it never issued",
        "tools/list",
        {"cursor": "wirelab-no-such-cursor"},
        modern_only=False,
        needs="tools",
    ),
    _Negative(
        "A resource that does not exist",
        "resources/read",
        {"uri": "wirelab://no-such-resource"},
        modern_only=False,
        needs="resources",
    ),
    _Negative("An unknown version", spoil=MISTAKES["unknown-version"].apply),
    _Negative(f"No {METHOD_HEADER}", spoil=MISTAKES["no-method-header"].apply, http_only=True),
    _Negative(
        f"An {METHOD_HEADER} that differs from the body",
        spoil=lambda raw: raw.with_header(METHOD_HEADER, "prompts/list"),
        http_only=True,
    ),
    _Negative("A body that is not JSON", spoil=MISTAKES["not-json"].apply, http_only=True),
    _Negative(
        "A foreign Origin",
        "tools/list",
        spoil=lambda raw: raw.with_header("Origin", "https://wirelab.invalid"),
        http_only=True,
        modern_only=False,
    ),
    # Last, because a server of both eras may take it for an older client's.
    _Negative("No _meta", spoil=MISTAKES["no-meta"].apply),
)


def _in_words(outcome: Outcome) -> str:
    head = outcome.response.http if outcome.response else None
    status = f"HTTP {head.status}" if head and head.status != 200 else ""
    if outcome.error is not None:
        error = f"error {outcome.error.get('code')}: {outcome.error.get('message')}"[:200]
        return f"{status}, {error}" if status else error
    if outcome.result is not None:
        return "result, with isError" if outcome.result.get("isError") is True else "result"
    return "denied" if outcome.denied else outcome.failure or status


class _Probe:
    def __init__(self, host: Host, server: str) -> None:
        self.host = host
        self.client = host.clients[server]
        self.report = Report(server)
        self.flows: set[int] = set()

    def note(self, title: str, outcome: Outcome, *, problem: bool) -> None:
        self.flows.add(outcome.flow)
        shown = outcome.response or outcome.request
        check = Check(title, _in_words(outcome), shown.seq if shown else outcome.flow)
        (self.report.problems if problem else self.report.checks).append(check)

    async def find_era(self) -> None:
        server = self.report.server
        flow = Flow(self.host.trace, server)
        outcome = await self.host.connect(server, flow)
        # A child that was slow to start last answered `initialize`, which says little about it.
        discovered = flow.last and flow.last.request.method == "server/discover"
        if not outcome.failure and self.client.session.era == "modern" and not discovered:
            outcome = await self.host.request(Request(server, "server/discover"), flow)
        era = self.client.detected
        if outcome.failure or era is None:
            self.note("Connecting", outcome, problem=True)
            return
        self.flows.add(outcome.flow)
        self.report.era = era
        self.report.revision = self.client.session.version or protocol.REVISION
        if era == "modern" and (answer := outcome.response):
            # On stdio it was the host's own probe, whose outcome holds no more than the message.
            outcome = replace(outcome, result=answer.result, error=answer.error or None)
            self.note("server/discover", outcome, problem=bool(answer.error))

    async def list_offers(self) -> None:
        declared = self.host.knowledge[self.report.server].capabilities
        for method, listing in LISTS.items():
            promised = method.partition("/")[0] in declared
            # A server that declares nothing may have left out `server/discover`, not its tools.
            if declared and not promised:
                continue
            outcome = await self.host.request(Request(self.report.server, method))
            # A server with resources need not have templates.
            refused = promised and outcome.error is not None and listing.attribute != "templates"
            self.note(method, outcome, problem=refused or bool(outcome.failure))
            known = getattr(self.host.knowledge[self.report.server], listing.attribute)
            self.report.offers[listing.attribute] = list(known)

    def suits(self, negative: _Negative) -> bool:
        capabilities = self.host.knowledge[self.report.server].capabilities
        return (
            (isinstance(self.client.server, HttpServer) or not negative.http_only)
            and (self.report.era == "modern" or not negative.modern_only)
            and (not negative.needs or negative.needs in capabilities)
        )

    async def send_negatives(self) -> None:
        server = self.report.server
        for negative in filter(self.suits, _NEGATIVES):
            draft = self.host.draft(Request(server, negative.method, negative.params))
            outcome = await self.host.send_raw(server, negative.spoil(draft))
            silent = outcome.response is None
            self.note(negative.title, outcome, problem=silent)
            if silent:
                return


async def probe(
    host: Host, server: str, *, tool: str | None = None, arguments: dict[str, Any] | None = None
) -> Report:
    """Probe one of the host's servers. If `tool` is given it is called, with consent."""
    run = _Probe(host, server)
    report = run.report
    await run.find_era()
    if report.era:
        await run.list_offers()
        if tool:
            params = {"name": tool, "arguments": arguments or {}}
            outcome = await host.request(Request(server, "tools/call", params))
            run.note(f"tools/call {tool}", outcome, problem=bool(outcome.failure))
        await run.send_negatives()
        report.info = host.knowledge[server].info
        # A fault that comes back on every page of a list is one piece of news.
        firsts: dict[str, Finding] = {}
        for finding in lint(host.trace):
            if finding.party == "server" and host.trace[finding.seq].flow in run.flows:
                request = host.trace.request_of(host.trace[finding.seq])
                paging = request and request.method in LISTS and "cursor" in request.params
                firsts.setdefault(finding.message + ("" if paging else str(finding.seq)), finding)
        report.findings = list(firsts.values())
    return report
