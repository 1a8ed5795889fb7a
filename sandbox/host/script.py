"""The steps that lessons' `mcp` blocks and missions are written in, and how a host plays them.

A script is one step, a list of steps, or `steps:` beside keys that every step shares.

Where to send
    server        A server's name. Default: demo.
    transport     http (default) or stdio.
    era           auto (default), modern, legacy or sse.
    user          Whom the server sees. Default: alice.
    fault         The mistake that the `broken` server makes.
    capabilities  The whole list of what the host offers, from elicitation.form, elicitation.url,
                  tasks, progress (the default four), tracing, sampling, roots and logging.

What to send
    method        The host adds the envelope, `_meta` and headers.
    params        The method's parameters.
    meta          Keys to set in `_meta`. protocolVersion, clientInfo, clientCapabilities and
                  logLevel need no prefix. Headers that mirror them follow.
    say           The user's words to the model, shown before the step.

What to send wrongly. Such a step goes once, as written, with no consent, as in raw mode.
    omit          What to leave out: id, jsonrpc, params, _meta, a key of `_meta`, or a header.
    envelope      Top-level keys to set, such as {id: null}.
    headers       Headers to set.
    http_method   Such as GET or DELETE, which have no body unless the step gives one.
    raw           The whole body, as text. The usual headers are worked out from it.

How it goes on
    consent       once (default), always, deny, or ask to leave it, and any question with no
                  answer here, to the host's own user.
    answers       Replies to the server's questions: a list, in order, or a mapping by key. For
                  elicitation: accept, decline, cancel, or the form's values. For sampling: the
                  model's text. For roots: a list of URIs. A whole JSON result works too.
    follow        false stops after one request: no more pages, rounds or task polls.
    cache         true uses a fresh cached result if there is one.
    cancel_after  Cancel the request after this many notifications.
    background    true goes on to the next step once the first notification has come, and cancels
                  the request when the script ends (first waiting for `cancel_after`, if given).
                  It is the default for subscriptions/listen without `cancel_after`.
    name          Lets a later step write ${name.result.nextCursor}; ${previous.…} needs no name.

When the vault asks for a token. The host keeps the token for later steps.
    oauth         all (default) gets one and retries. none stops at the 401 or 403, metadata after
                  the two documents, and deny at the user's Deny. ask leaves it to the host's guide.
    registration  document (default), preregistered or dynamic. Starts again with no token.
    spoil         A name from `oauth.spoils`. Starts again with no token, and ends at the refusal.

What should happen
    expect        Dotted paths and their values: result.…, error.…, status, headers.NAME,
                  request.… (the last body sent), notifications.… (a list), failure (true, or the
                  host's sentence), denied, era and oauth.…. A list takes an index, or `length`.
                  A value may be {contains: text} or {exists: true}; null means absent.
"""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.host import limits
from sandbox.host.exchange import Flow
from sandbox.host.expectations import Unmet, disappointment, fact
from sandbox.host.host import Host, outcome_of
from sandbox.host.oauth.facts import oauth_facts
from sandbox.host.oauth.guide import Plan
from sandbox.host.requests import Outcome, RawRequest, Refused
from sandbox.host.scripted import ScriptedUser, raw_request, request_of
from sandbox.host.servers import Server
from sandbox.host.steps import FILLABLE, REFERENCE, KeyPath, ScriptError, Step, parse_steps
from sandbox.wire import jsontext
from sandbox.wire.trace import Entry, Message

__all__ = ["Played", "Player", "ScriptError", "Step", "Unmet", "parse_steps", "run"]

#: Makes a step's server from its `server`, `transport`, `user` and `fault`.
Connect = Callable[[Step], Server]


@dataclass
class Played:
    """A step and what came of it. A background step's is complete once the player has finished."""

    step: Step
    outcome: Outcome = field(default_factory=lambda: Outcome(0))
    unmet: list[Unmet] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)


class _Performance:
    """A step under way."""

    def __init__(self, host: Host, step: Step) -> None:
        self.played = Played(step)
        self.flow = Flow(host.trace, step.server, user=ScriptedUser(step, host.user))
        if step.oauth != "ask":
            self.flow.guide = Plan(step.oauth, step.registration, step.spoil)
        self._host = host
        self._notifications: list[Any] = []
        self._heard = asyncio.Event()
        host.trace.listeners.append(self._hear)
        self.task = asyncio.create_task(self._send(step))
        self.task.add_done_callback(self._stop_hearing)

    async def _send(self, step: Step) -> Outcome:
        host, flow = self._host, self.flow
        if step.say:
            flow.event("say", step.say)
        if step.spoil or step.registration:
            host.clients[step.server].sign_out()
        if not step.by_hand:
            return await host.request(request_of(step), flow)
        # In a forced older era, a broken request still needs its session.
        if step.era != "auto" and step.raw is None and step.method != "initialize":
            connected = await host.connect(step.server, flow)
            if connected.failure:
                return connected
        return await host.send_raw(step.server, raw_request(host, step), flow)

    def _hear(self, entry: Entry) -> None:
        if not isinstance(entry, Message) or entry.outbound or entry.flow != self.flow.seq:
            return
        if entry.kind == "notification":
            self._notifications.append(entry.json)
            self._heard.set()
            if len(self._notifications) == self.played.step.cancel_after:
                self.task.cancel()

    def _stop_hearing(self, _: object) -> None:
        self._host.trace.listeners.remove(self._hear)
        self._heard.set()

    async def under_way(self) -> None:
        await self._heard.wait()
        self.observe(outcome_of(self.flow))

    async def stop(self) -> None:
        self.task.cancel()
        await asyncio.wait([self.task])

    def observe(self, outcome: Outcome) -> None:
        head = outcome.response.http if outcome.response else None
        client = self._host.clients.get(self.flow.server)
        self.played.outcome = outcome
        self.played.facts = {
            "result": outcome.result,
            "error": outcome.error,
            "status": head.status if head else None,
            "headers": {name.lower(): value for name, value in head.headers} if head else None,
            "request": outcome.request.json if outcome.request else None,
            "notifications": self._notifications,
            "failure": outcome.failure,
            "denied": outcome.denied,
            "era": client.detected if client else None,
            "oauth": oauth_facts(self._host.trace, self.flow.seq),
        }

    def judge(self) -> None:
        step, unmet = self.played.step, self.played.unmet
        try:
            self.observe(outcome_of(self.flow) if self.task.cancelled() else self.task.result())
        except Refused as refusal:
            self.observe(Outcome(self.flow.seq, failure=str(refusal)))
        except ScriptError as error:
            self.observe(Outcome(self.flow.seq, failure=str(error)))
            unmet.append(Unmet(str(error), error.path))
            return
        for dotted, wanted in step.expect.items():
            if sentence := disappointment(self.played.facts, dotted, wanted):
                unmet.append(Unmet(sentence, (*step.path, "expect", dotted)))
        if (failure := self.played.outcome.failure) and not step.expect:
            advice = "If the step is meant to fail, say `expect: {failure: true}`."
            unmet.append(Unmet(f"{failure} {advice}", step.path))


class Player:
    """Plays steps one at a time on a host, which may be in use. Call `finish` at the end."""

    def __init__(self, host: Host, connect: Connect) -> None:
        self._host = host
        self._connect = connect
        self._named: dict[str, Played] = {}
        self._open: list[_Performance] = []

    def _prepare(self, step: Step) -> Step:
        """Add the step's server to the host, and fill in what it takes from earlier steps."""
        try:
            server = self._connect(step)
            self._host.add(server, step.era)
        except Refused as refusal:
            raise ScriptError(str(refusal), step.path) from None
        filled = {key: self._fill(getattr(step, key), (*step.path, key)) for key in FILLABLE}
        return replace(step, server=server.name, **filled)

    def _fill(self, value: Any, path: KeyPath) -> Any:
        def earlier(name: str, dotted: str) -> Any:
            found = fact(self._named[name].facts, dotted) if name in self._named else None
            if found is None:
                raise ScriptError(f"The step `{name}` brought no `{dotted}`.", path)
            return found

        def as_text(name: str, dotted: str) -> str:
            found = earlier(name, dotted)
            return found if isinstance(found, str) else jsontext.dumps(found)

        if isinstance(value, dict):
            return {
                str(self._fill(key, path)): self._fill(item, path) for key, item in value.items()
            }
        if isinstance(value, list):
            return [self._fill(item, path) for item in value]
        if not isinstance(value, str):
            return value
        if (whole := REFERENCE.fullmatch(value)) and path[-1] != "raw":
            return earlier(whole[1], whole[2])
        return REFERENCE.sub(lambda found: as_text(found[1], found[2]), value)

    def remember(self, name: str, facts: dict[str, Any]) -> None:
        """Let later steps refer to one that another player played."""
        self._named[name] = Played(Step(name=name), facts=facts)

    def draft(self, step: Step) -> RawRequest:
        """What the step would send, for an editor to open with. Raises `ScriptError`."""
        step = self._prepare(step)
        before, self._host.capabilities = self._host.capabilities, set(step.capabilities)
        try:
            return raw_request(self._host, step)
        finally:
            self._host.capabilities = before

    async def play(self, step: Step) -> Played:
        try:
            step = self._prepare(step)
        except ScriptError as error:
            played = Played(step, Outcome(0, failure=str(error)), [Unmet(str(error), error.path)])
        else:
            played = await self._perform(step)
        self._named |= {step.name: played, "previous": played}
        return played

    async def _perform(self, step: Step) -> Played:
        before, self._host.capabilities = self._host.capabilities, set(step.capabilities)
        performance = _Performance(self._host, step)
        try:
            if step.background:
                await performance.under_way()
                self._open.append(performance)
            else:
                await asyncio.wait([performance.task])
                performance.judge()
        except asyncio.CancelledError:
            await performance.stop()
            raise
        finally:
            self._host.capabilities = before
        return performance.played

    async def finish(self) -> None:
        """Cancel the background steps, and judge them."""
        performances, self._open = self._open, []
        try:
            for each in performances:
                # What the last step set off may still be on its way.
                counted = each.played.step.cancel_after
                patience = limits.PROBE_SECONDS if counted else limits.SETTLE_SECONDS
                await asyncio.wait([each.task], timeout=patience)
        finally:
            for each in performances:
                await each.stop()
                each.judge()


async def run(steps: Iterable[Step], host: Host, connect: Connect) -> list[Played]:
    player = Player(host, connect)
    try:
        return [await player.play(step) for step in steps]
    finally:
        await player.finish()
