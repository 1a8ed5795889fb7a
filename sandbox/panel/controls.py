"""What a tab may ask of its bench, and what each request does."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from urllib.parse import urlsplit

from sandbox.host.exchange import Flow
from sandbox.host.host import Refused, Request
from sandbox.host.probe import probe
from sandbox.host.servers import typed
from sandbox.panel.asks import ConsentAsk, InputAsk
from sandbox.panel.aspects import ASPECTS
from sandbox.panel.benches import benches
from sandbox.panel.composer import Composer
from sandbox.panel.connections import Connection, listed, unused_name
from sandbox.panel.editor import Editor
from sandbox.panel.outcomes import Verdict
from sandbox.panel.posted import STALE, Posted
from sandbox.panel.screen import Screen, render
from sandbox.panel.shelves import KINDS
from sandbox.panel.stepper import StepAsk, identity_at

Action = Callable[[Posted], Awaitable[None]]


class Controls:
    def __init__(self, screen: Screen) -> None:
        self.screen, self.bench = screen, screen.bench
        self.composer = composer = Composer(screen)
        actions: list[Action] = [
            *(self.hello, self.inspect, self.show, self.survey, self.configure, self.declare),
            *(self.stop, self.decide, self.accept, self.refuse, self.reshape),
            *(self.step, self.forget),
            *(composer.pick, composer.respell, composer.send, composer.suggest, composer.raw),
            *(composer.form, composer.edit, composer.spoil, composer.mend, composer.send_raw),
        ]
        if not self.bench.fixed:
            actions += [self.add, self.add_url, self.remove, self.probe, self.watch, self.unwatch]
        if self.bench.owner:
            self.bench.host.authoriser.identity = identity_at(screen.public_url)
        #: By the name that a form or a button gives as `do`.
        self.actions = {action.__name__: action for action in actions}

    async def hello(self, posted: Posted) -> None:
        """The first message of every connection."""
        self.screen.catch_up(posted.number("after"), posted.texts("asks"))
        if posted.get("returning") and self.bench.connections:
            self.screen.server = next(iter(self.bench.connections))
        else:
            await self.arrive(posted)

    async def arrive(self, link: Posted) -> None:
        """Set the panel up as its link asks. Nothing is sent."""
        bench, server = self.bench, link.text("server")
        if bench.trace.entries and server not in bench.connections:
            link, server = Posted(), ""  # A reload must not bring back a removed server.
        model = benches.find(bench.visitor, link.text("like"))
        # A fixed bench's setup may hold a hidden fault.
        if model and not model.fixed and not bench.connections:
            bench.copy_setup(model)
        try:
            if server and server not in bench.connections:
                transport, era = link.text("transport") or "http", link.text("era") or "auto"
                bench.connect(Connection(server, transport, era, fault=link.text("fault")))
        except Refused as refusal:
            self.screen.refuse(str(refusal))
            link, server = Posted(), ""
        if not bench.connections:
            bench.connect(Connection("demo"))
        server = server or next(iter(bench.connections))
        # A link from elsewhere must not load the editor for somebody's real server.
        if "body" in link and bench.connections[server].bundled:
            self.composer.open_editor(server, Editor.posted(link))
        elif tool := link.text("tool"):
            await self.composer.open(server, "tools/call", tool)
        else:
            await self.composer.open(server, "tools/list", welcome=not bench.trace.entries)

    async def inspect(self, posted: Posted) -> None:
        if not 1 <= (seq := posted.number("seq")) <= len(self.bench.trace):
            raise Refused(STALE)
        self.screen.selected = seq

    async def show(self, posted: Posted) -> None:
        if posted.text("aspect") in ASPECTS:
            self.screen.aspect = posted.text("aspect")
            if self.screen.aspect != "diagram":
                self.screen.selected = 0  # To give it the inspector's room.

    async def survey(self, posted: Posted) -> None:
        methods, _ = KINDS.get(posted.text("kind"), ((), ""))
        for server in self.bench.connections:
            for method in methods:
                self.bench.request(Request(server, method))

    async def _connect(self, connection: Connection, token: str = "") -> None:
        self.bench.connect(connection, token)
        self.bench.save()
        await self.composer.open(connection.name, "tools/list", focus=True)

    async def add(self, posted: Posted) -> None:
        name = posted.text("server")
        await self._connect(self.bench.connections.get(name) or Connection(name))

    async def add_url(self, posted: Posted) -> None:
        url, known = posted.text("url").strip(), self.bench.connections
        name = next((name for name, each in known.items() if each.url == url), "")
        # What the host and the linter know of a server goes by its name, so none is used twice.
        taken = {*known, *listed(owner=True), *(entry.server for entry in self.bench.trace)}
        name = name or unused_name(urlsplit(typed("", url).url).netloc, taken)
        await self._connect(Connection(name, url=url), posted.text("token"))

    async def configure(self, posted: Posted) -> None:
        old = self.bench.connections[self.composer.server_in(posted)]
        choices = {key: posted.text(key) for key in ("transport", "era", "user") if key in posted}
        if not self.bench.fixed:
            choices["fault"] = posted.text("fault")
        self.bench.connect(replace(old, **choices).consistent())
        self.bench.save()
        self.screen.server, self.screen.settings_open = old.name, True
        if old.transport != self.bench.connections[old.name].transport:
            await self.composer.leave_editor(old.name)

    async def remove(self, posted: Posted) -> None:
        name = self.composer.server_in(posted)
        if len(self.bench.connections) > 1:
            await self.bench.disconnect(name)
            self.bench.save()
            await self.composer.open(next(iter(self.bench.connections)), "tools/list")

    async def declare(self, posted: Posted) -> None:
        self.bench.declare(posted.texts("capability"))
        self.screen.has_capabilities()
        self.bench.save()

    async def probe(self, posted: Posted) -> None:
        server = self.composer.server_in(posted)

        async def work(flow: Flow) -> Verdict:
            return Verdict("Probe", "accent", report=await probe(self.bench.host, server))

        self.screen.settings_open = True
        self.bench.start(server, f"probe {server}", work)

    async def watch(self, posted: Posted) -> None:
        await self.bench.begin_watch(posted.text("server"))

    async def unwatch(self, posted: Posted) -> None:
        await self.bench.end_watch()

    async def stop(self, posted: Posted) -> None:
        if operation := self.bench.running.get(posted.number("operation")):
            operation.task.cancel()

    async def decide(self, posted: Posted) -> None:
        if isinstance(ask := self.bench.asks.waiting(posted.text("ask")), ConsentAsk):
            ask.answer(posted.text("choice"))

    async def step(self, posted: Posted) -> None:
        if isinstance(ask := self.bench.asks.waiting(posted.text("ask")), StepAsk):
            ask.answer(posted)

    async def forget(self, posted: Posted) -> None:
        self.bench.host.clients[self.composer.server_in(posted)].sign_out()
        self.bench.changed()

    def _question(self, posted: Posted) -> InputAsk | None:
        ask = self.bench.asks.waiting(posted.text("ask"))
        return ask if isinstance(ask, InputAsk) else None

    async def accept(self, posted: Posted) -> None:
        if not (ask := self._question(posted)):
            return
        form = ask.form(posted)
        violations = form.violations() if form and not posted.get("force") else []
        if form and (form.unreadable or violations):
            html = render("question", ask=ask, form=form, violations=violations)
            self.screen.put(f"ask-{ask.id}", html)
        else:
            ask.accept(form.value if form else None)

    async def refuse(self, posted: Posted) -> None:
        if not (ask := self._question(posted)):
            return
        if ask.mode in ("form", "url"):
            declined = posted.text("choice") == "decline"
            ask.reply.set_result({"action": "decline" if declined else "cancel"})
        else:
            # Sampling and roots have no way to say no, other than not to retry.
            self.bench.abandon(ask)

    async def reshape(self, posted: Posted) -> None:
        """Add or remove an array's item, in a server's form or in the composer's."""
        if "ask" not in posted:
            await self.composer.reshape(posted)
        elif ask := self._question(posted):
            self.screen.put(f"ask-{ask.id}", render("question", ask=ask, form=ask.form(posted)))
