"""What one browser tab shows of a bench.

`Screen.updates` compares the bench with what the tab was last sent, and renders only the regions
that differ. So a burst of changes costs one message, a slow browser queues nothing, and a tab that
reconnects needs no history.
"""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import mark_safe

from reference_server import catalog
from sandbox.display.inspection import Inspection
from sandbox.display.rows import gravest_first
from sandbox.host.host import CAPABILITIES
from sandbox.panel import aspects, connections
from sandbox.panel.bench import Bench, Operation
from sandbox.panel.shelves import shelves
from sandbox.panel.stepper import held_token
from sandbox.panel.subjects import Subject
from sandbox.wire.trace import Message

#: A long trace arrives in several messages, so that other learners are served in between.
ROWS_AT_ONCE = 250


def render(template: str, **context: Any) -> str:
    # Stripped, so that a region with nothing to show is `:empty`.
    return render_to_string(f"sandbox/panel/{template}.html", context).strip()


def _swap(region: str, html: str, how: str = "innerHTML") -> str:
    return render("swap", region=region, how=how, html=mark_safe(html))


class Screen:
    def __init__(self, bench: Bench, public_url: str, wake: Callable[[], None]) -> None:
        self.bench, self.public_url, self.wake = bench, public_url, wake
        #: The server and the thing that the composer is about.
        self.server = ""
        self.subject: Subject | None = None
        self.settings_open = False
        self.aspect = "diagram"
        self.selected = 0
        self.dismissed: Operation | None = None
        #: The last entry that the tab has drawn, and the questions that it is showing.
        self.drawn = 0
        self.asks: set[str] = set()
        self._latest: Operation | None = bench.latest
        self._sent: dict[str, Hashable] = {}
        self._pending: dict[str, str] = {}
        self._refusing, self._veiled = False, bench.veiled

    def put(self, region: str, html: str) -> None:
        """Fill a region that belongs to this tab alone, such as the composer."""
        self._pending[region] = html
        self.wake()

    def refuse(self, sentence: str) -> None:
        self.put("refusal", render("refusal", sentence=sentence))
        self._refusing = True

    def clear_refusal(self) -> None:
        if self._refusing:
            self._refusing = False
            self.put("refusal", "")

    def catch_up(self, drawn: int, asks: list[str]) -> None:
        """Start from what the tab says it has."""
        self.asks = {ask for ask in asks if ask.isalnum()}
        # If the site was killed, the tab may hold the last few rows that were never stored.
        self.drawn = drawn if drawn <= len(self.bench.trace) else 0
        if not self.drawn:
            self.put("rows", "")

    def updates(self) -> Iterator[str]:
        """The messages that bring the tab up to date. What is awaited goes first."""
        self._follow()
        yield "".join([*self._diagram(), *self._own(), *self._questions(), *self._stage()])
        yield "".join([*self._rail(), *self._scope()])

    @property
    def _linted(self) -> bool:
        """Until a long trace has all been drawn, some of its findings are missing."""
        return len(self.bench.rows) == len(self.bench.trace)

    def _region(self, region: str, state: Hashable, html: Callable[[], str]) -> Iterator[str]:
        if region not in self._sent or self._sent[region] != state:
            self._sent[region] = state
            yield _swap(region, html())

    def _own(self) -> Iterator[str]:
        pending, self._pending = self._pending, {}
        return (_swap(region, html) for region, html in pending.items())

    def _follow(self) -> None:
        """When a request ends, open its response."""
        latest = self.bench.latest
        if latest and latest is not self._latest:
            self.selected = latest.seq or self.selected

    def _diagram(self) -> Iterator[str]:
        bench = self.bench
        if self._veiled != bench.veiled:
            self._veiled, self.drawn, self._pending["rows"] = bench.veiled, 0, ""
        bench.draw(ROWS_AT_ONCE)
        if "rows" in self._pending:
            yield _swap("rows", self._pending.pop("rows"))
        yield from self._region("lanes", bench.rows.drawing.lanes, lambda: bench.rows.head)
        through = min(len(bench.rows), self.drawn + ROWS_AT_ONCE)
        if rows := bench.rows.between(self.drawn, through):
            yield _swap("rows", render("rows", rows=rows, veiled=bench.veiled), "beforeend")
        self.drawn = max(self.drawn, through)
        if through < len(bench.trace):
            self.wake()

    def _questions(self) -> Iterator[str]:
        """Added and taken away one by one, so that a half-filled form is left alone."""
        waiting = self.bench.asks.open
        for gone in self.asks - waiting.keys():
            yield _swap(f"ask-{gone}", "", "delete")
        for ask in waiting.values():
            if ask.id not in self.asks:
                # An older outcome would pass for this request's. One that comes later is shown.
                self.dismissed = self._latest
                self.selected = ask.latest_arrow(self.bench.trace) or self.selected
                context = ask.context(self.subject.definition if self.subject else None)
                yield _swap("asks", render("ask", ask=ask, **context), "beforeend")
        self.asks = set(waiting)

    def _rail(self) -> Iterator[str]:
        bench, host, subject = self.bench, self.bench.host, self.subject
        servers = [(each, host.clients[name]) for name, each in bench.connections.items()]
        yield from self._region(
            "servers",
            (self.server, *((each, client.detected) for each, client in servers)),
            lambda: render(
                "servers",
                bench=bench,
                servers=servers,
                selected=self.server,
                settings_open=self.settings_open,
                transports=connections.TRANSPORTS,
                eras=connections.ERAS,
                users=connections.USERS,
                faults=catalog.FAULTS.values(),
            ),
        )
        picked = subject and (subject.server, subject.method, subject.name)
        yield from self._region(
            "offers",
            (host.knowledge.version, picked, *bench.connections),
            lambda: render(
                "offers",
                shelves=shelves(host.knowledge, list(bench.connections)),
                subject=subject,
                several=len(servers) > 1,
            ),
        )
        changed = "capabilities" in self._sent
        yield from self._region(
            "capabilities",
            frozenset(host.capabilities),
            lambda: render(
                "capabilities", labels=CAPABILITIES, declared=host.capabilities, open=changed
            ),
        )

    def has_capabilities(self) -> None:
        """This tab's own boxes are right already. Only other tabs need them drawn again."""
        self._sent["capabilities"] = frozenset(self.bench.host.capabilities)

    def _stage(self) -> Iterator[str]:
        bench, latest = self.bench, self.bench.latest
        # While a question is open, it is the learner who is being waited for.
        asking = {ask.request.flow for ask in bench.asks.open.values()}
        running = [op for op in bench.running.values() if op.slow and op.flow.seq not in asking]
        yield from self._region(
            "running", tuple(running), lambda: render("running", operations=running)
        )
        watch = bench.watch if bench.watch and not bench.watch.task.done() else None
        yield from self._region(
            "notice", watch, lambda: render("watch", watch=watch, site=self.public_url)
        )
        news, self._latest = latest is not self._latest, latest
        shown = None if latest is self.dismissed else latest
        yield from self._region(
            "outcome",
            (shown, bench.veiled, shown and self._linted),
            lambda: self._outcome(shown, news) if shown else "",
        )
        held = held_token(bench.host, self.server)
        yield from self._region(
            "token", held, lambda: render("oauth/held", held=held) if held else ""
        )
        if news and latest and latest.verdict:
            yield _swap("announcer", escape(f"{latest.label[:80]}: {latest.verdict.title}"))

    def _outcome(self, operation: Operation, news: bool) -> str:
        """With the linter's findings, since the cause of a refusal is back on the request."""
        bench, first = self.bench, operation.flow.seq
        own = [e.seq for e in bench.trace.entries[first - 1 :] if e.flow == first] if first else []
        findings = {
            finding.rule: finding
            for seq in ([] if bench.veiled else own)
            for finding in bench.rows.findings(seq)
            if finding.level != "advice"
        }
        gravest = gravest_first(findings.values())[:3]
        several = len(bench.connections) > 1
        return render("outcome", operation=operation, news=news, findings=gravest, several=several)

    def _scope(self) -> Iterator[str]:
        bench, aspect, logged = self.bench, self.aspect, len(self.bench.stderr)
        yield from self._region(
            "tabs",
            (aspect, logged),
            lambda: render("tabs", aspects=aspects.ASPECTS, aspect=aspect, stderr=logged),
        )
        watched = bench.watch and bench.watch.requests
        # These views read the whole trace, so they are not redone for every event of a stream.
        yield from self._region(
            "aspect",
            aspect != "diagram"
            and (
                aspect,
                bench.latest,
                logged,
                watched,
                *bench.asks.open,
                *bench.rows.drawing.lanes,
            ),
            lambda: "" if aspect == "diagram" else render(aspect, **aspects.context(aspect, bench)),
        )
        inspected = self.selected, bench.veiled, self.selected and self._linted
        yield from self._region("inspector", inspected, self._inspector)

    def _inspector(self) -> str:
        bench, seq = self.bench, self.selected
        if not seq:
            return ""
        entry = bench.shown(bench.trace[seq])
        findings = bench.rows.findings(seq)
        return render(
            "inspector",
            inspection=Inspection(bench.trace, entry, findings, bench.base_url, self.public_url),
            editable=entry.server in bench.connections and self.request_at(seq),
            download=f"/sandbox/traces/{bench.key}/{seq}.bin",
            veiled=bench.veiled,
        )

    def request_at(self, seq: int) -> Message | None:
        """What the host sent at this arrow, or in the exchange that it belongs to."""
        if not 1 <= seq <= len(self.bench.trace):
            return None
        entry = self.bench.trace[seq]
        for message in (entry, self.bench.trace.request_of(entry)):
            if isinstance(message, Message) and message.outbound and message.protocol == "mcp":
                return message
        return None
