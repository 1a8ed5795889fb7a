"""The host: one client for each server, one user, and one trace of everything."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

from sandbox.host import limits
from sandbox.host.capabilities import CAPABILITIES
from sandbox.host.client import Client
from sandbox.host.connections import to_bundled
from sandbox.host.context import Context, EraChoice
from sandbox.host.exchange import Background, Flow
from sandbox.host.operation import Denied, ErrorAnswer, Operation, definition, result_of
from sandbox.host.requests import Failure, Outcome, RawRequest, Refused, Request
from sandbox.host.sendable import check_http, check_size
from sandbox.host.servers import HttpServer, Server, StdioServer
from sandbox.host.user import User
from sandbox.wire import jsontext
from sandbox.wire.trace import Entry, Message, Trace

__all__ = ["CAPABILITIES", "Client", "Host", "Outcome", "RawRequest", "Refused", "Request"]

Work = Callable[[Client, Flow], Coroutine[Any, Any, dict[str, Any] | None]]


class Host(Context):
    """Carries on from whatever the trace holds already: its ids, lists and lasting consent."""

    def __init__(self, trace: Trace, user: User) -> None:
        super().__init__(trace, user)
        self.clients: dict[str, Client] = {}
        self._replaced: set[Client] = set()
        self._running: dict[asyncio.Task[Outcome], Client] = {}
        self._closing = Background()
        for entry in trace:
            self._learn(entry)
        # First, so that the trace's other listeners find the knowledge up to date.
        trace.listeners.insert(0, self._learn)

    def _learn(self, entry: Entry) -> None:
        self.knowledge.feed(entry)
        self.grants.feed(entry)
        if isinstance(entry, Message) and entry.outbound and entry.kind == "request":
            self.envelopes.reserve(entry.id)

    def add(self, server: Server, era: EraChoice = "auto") -> Client:
        """Make a client, unless the same one exists. One that it replaces finishes its requests."""
        old = self.clients.get(server.name)
        if old and (old.server, old.era) == (server, era):
            return old
        if isinstance(server, StdioServer):
            others = [each for each in (*self.clients.values(), *self._replaced) if each is not old]
            if era == "sse":
                raise Refused("HTTP+SSE needs an HTTP server. For stdio, choose the legacy era.")
            if sum(isinstance(c.server, StdioServer) for c in others) >= limits.CHILDREN_PER_HOST:
                raise Refused(
                    f"A host runs at most {limits.CHILDREN_PER_HOST} stdio servers. Remove one."
                )
        client = self.clients[server.name] = Client(self, server, era)
        if old and (old.busy or old.session.opened):
            self._replaced.add(old)
            self._close_if_replaced(old)
        return client

    def _close_if_replaced(self, client: Client) -> None:
        if client in self._replaced and not client.busy:
            self._replaced.remove(client)
            self._closing.start(client.aclose())

    async def remove(self, name: str) -> None:
        """Cancel the server's open requests, then end its session or its process."""
        leaving = {client for client in self._replaced if client.server.name == name}
        self._replaced -= leaving
        if name in self.clients:
            leaving.add(self.clients.pop(name))
        await asyncio.shield(self._closing.start(self._dismiss(leaving)))

    async def _dismiss(self, clients: set[Client]) -> None:
        if running := [task for task, client in self._running.items() if client in clients]:
            for task in running:
                task.cancel()
            await asyncio.wait(running)
        await asyncio.gather(*(client.aclose() for client in clients))
        for client in clients:
            client.sign_out()

    async def aclose(self) -> None:
        names = {client.server.name for client in (*self.clients.values(), *self._replaced)}
        await asyncio.gather(*map(self.remove, names))
        await self._closing.finish()
        await self.connections.aclose()
        await to_bundled(asyncio.get_running_loop()).aclose()
        if self._learn in self.trace.listeners:
            self.trace.listeners.remove(self._learn)

    def _client(self, name: str) -> Client:
        if name not in self.clients:
            raise Refused(f"The host has no server called “{name}”. Add it first.")
        return self.clients[name]

    async def request(self, request: Request, flow: Flow | None = None) -> Outcome:
        """Send a request and see it through. Cancel the awaiting task to cancel the request.

        Pass a `flow` of your own to watch the operation while it runs, or to answer for the user.
        Raises `Refused` while an earlier request waits for the user at a step of authorization.
        """
        self.authoriser.check_free(self._client(request.server).server)
        return await self._perform(
            request.server, lambda client, flow: Operation(self, client, request, flow).run(), flow
        )

    async def connect(self, server: str, flow: Flow | None = None) -> Outcome:
        """Do now the probe or handshake that the next request would need, if it needs one."""
        self.authoriser.check_free(self._client(server).server)
        return await self._perform(server, Client.connect, flow)

    def draft(self, request: Request) -> RawRequest:
        """What `request` would send now, laid out for editing."""
        session = self._client(request.server).session
        raw = session.write(request.method, request.params, definition(self, request))
        if session.link.transport == "stdio" or len(raw.body) > limits.INDENTED_BYTES:
            return raw
        return replace(raw, body=jsontext.pretty(raw.body.decode()).encode())

    async def send_raw(self, server: str, raw: RawRequest, flow: Flow | None = None) -> Outcome:
        """Send exactly this, with no consent, handshake or retry. Raises `Refused` if it can't."""
        check_size(raw)
        if isinstance(self._client(server).server, HttpServer):
            check_http(raw)

        async def send(client: Client, flow: Flow) -> dict[str, Any] | None:
            await client.open(flow)
            return result_of(await client.session.send(raw, flow))

        return await self._perform(server, send, flow)

    async def _perform(self, server: str, work: Work, flow: Flow | None) -> Outcome:
        """Run the work as a task of its own, so that removing its server can stop it."""
        client, flow = self._client(server), flow or Flow(self.trace, server)
        task = asyncio.create_task(self._conclude(work, client, flow))
        self._running[task] = client
        client.busy += 1
        try:
            return await task
        except asyncio.CancelledError:
            caller = asyncio.current_task()
            if caller and caller.cancelling():
                raise
            return outcome_of(flow, failure="The server was removed before it answered.")
        finally:
            del self._running[task]
            client.busy -= 1
            self._close_if_replaced(client)

    async def _conclude(self, work: Work, client: Client, flow: Flow) -> Outcome:
        try:
            return outcome_of(flow, result=await work(client, flow))
        except ErrorAnswer as answer:
            return outcome_of(flow, error=answer.error)
        except Denied:
            return outcome_of(flow, denied=True)
        except (Failure, Refused) as problem:
            flow.fail(problem if isinstance(problem, Failure) else Failure("refused", str(problem)))
            return outcome_of(flow, failure=str(problem))
        except asyncio.CancelledError:
            flow.cancel("Cancelled")
            raise


def outcome_of(flow: Flow, **ending: Any) -> Outcome:
    last = flow.last
    return Outcome(
        flow.seq, last.request if last else None, last.response if last else None, **ending
    )
