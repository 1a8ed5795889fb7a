"""What every transport offers a client, and the routing that shared channels need."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

from sandbox.host import limits
from sandbox.host.exchange import Allowance, Background, Clock, Exchange, Flow, same_id
from sandbox.host.requests import Failure, RawRequest
from sandbox.wire.jsontext import dig
from sandbox.wire.protocol import SUBSCRIPTION_KEY
from sandbox.wire.trace import HttpHead, Message, Trace, Transport, placed

#: Told of each request or notification from the server, with the exchange that it came in.
Listener = Callable[[Message, Exchange | None], None]

CLOSED = "The host closed its connection to this server before an answer came."


class Link(ABC):
    transport: Transport

    def __init__(self, trace: Trace, server: str, clock: Clock, listener: Listener) -> None:
        self.trace = trace
        self.server = server
        self.clock = clock
        self.listener = listener
        self.pending: list[Exchange] = []
        self.background = Background()
        #: Once set, the link is of no more use and the client makes another.
        self.broken: Failure | None = None

    @abstractmethod
    async def open(self, flow: Flow) -> None:
        """Make ready to send, or raise `Failure`."""

    @abstractmethod
    def send(self, raw: RawRequest, flow: Flow, *, answering: int = 0) -> Exchange:
        """Record and send a message, or raise `Refused`. `answering` is a request's `seq`."""

    async def aclose(self) -> None:
        self.fail(Failure("died", CLOSED))
        await self.background.cancel()

    def begin(self, body: bytes, head: HttpHead | None, flow: Flow, answering: int) -> Exchange:
        """Record a message that is about to be sent."""
        request = Message(
            server=self.server,
            outbound=True,
            transport=self.transport,
            raw=body,
            http=head,
            exchange=answering,
        )
        exchange = Exchange(flow.add(request), self.clock)
        self.pending.append(exchange)
        exchange.ended.add_done_callback(lambda _: self.pending.remove(exchange))
        if self.broken:
            exchange.end(failure=self.broken)
        return exchange

    def fail(self, failure: Failure) -> None:
        self.broken = self.broken or failure
        for exchange in self.pending:
            exchange.end(failure=failure)


def _well_formed(request: Message) -> bool:
    return request.kind == "request" and type(request.id) in (int, str)


class Channel:
    """Sorts messages into exchanges where all share one stream: stdio, and HTTP+SSE."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._recent: deque[Exchange] = deque(maxlen=limits.OPEN_REQUESTS)
        self.allowance = Allowance()

    @property
    def flow(self) -> int:
        """The flow to file a stray line under: the latest, if it is still waiting."""
        waiting = self._waiting()
        return waiting[-1].request.flow if waiting else 0

    def expect(self, exchange: Exchange) -> bool:
        """Take note of a sent message, and say whether to wait for an answer to it."""
        request = exchange.request
        if request.kind not in ("result", "error"):
            # Replies earn the server nothing, or it could keep up a stream of pings for ever.
            self.allowance = Allowance()
        split = request.transport == "stdio" and b"\n" in request.raw
        if request.kind in ("notification", "result", "error") and not split:
            return False
        if split or not _well_formed(request):
            exchange.patience = limits.MALFORMED_SECONDS
        self._recent.append(exchange)
        return True

    def receive(self, message: Message) -> None:
        """Record a message and hand it on. Raises `Failure` if the channel is being flooded."""
        owner = self._owner(message)
        flow = Flow(self._link.trace, self._link.server, owner.request.flow if owner else self.flow)
        if owner and message.kind != "request":
            message = placed(message, exchange=owner.request.seq)
        message = flow.add(message)
        if owner is None or owner.ended.done():
            self.allowance.spend(len(message.raw))
        elif message.kind in ("request", "notification"):
            owner.heard(message)
        elif message.json_error:
            owner.heard(message)
            owner.suspect(message)
        else:
            owner.end(message)
        if message.method == "notifications/cancelled" and owner:
            sentence = "The server ended the subscription. Send it again to go on listening."
            owner.end(failure=Failure("died", sentence))
        if message.kind in ("request", "notification"):
            self._link.listener(message, owner)

    def _waiting(self) -> list[Exchange]:
        return [exchange for exchange in self._link.pending if not exchange.ended.done()]

    def _owner(self, message: Message) -> Exchange | None:
        waiting = self._waiting()
        # A request that the host gave up on still owns its late messages.
        known = [*waiting, *reversed(self._recent)]
        calls = [each for each in waiting if each.request.method != "subscriptions/listen"]
        only = calls[0] if len(calls) == 1 else None

        def find(wanted: object, *path: str) -> Exchange | None:
            found = (each for each in known if same_id(dig(each.request.json, *path), wanted))
            return next(found, None)

        if message.kind in ("request", "notification"):
            params = message.params
            if (subscription := dig(params, "_meta", SUBSCRIPTION_KEY)) is not None:
                return find(subscription, "id")
            if message.method == "notifications/cancelled":
                ended = find(params.get("requestId"), "id")
                return ended if ended and ended.request.method == "subscriptions/listen" else None
            if (token := params.get("progressToken")) is not None:
                return find(token, "params", "_meta", "progressToken")
            return only
        if message.id is not None:
            # With one request in flight, an answer under a wrong id can only be meant for it.
            return find(message.id, "id") or (only if "jsonrpc" in message.json else None)
        malformed = next((each for each in calls if not _well_formed(each.request)), None)
        if message.kind in ("result", "error"):
            return malformed or only
        if message.json_error and b"jsonrpc" in message.raw and b"method" not in message.raw:
            return only
        return malformed if isinstance(message.json, list) else None
