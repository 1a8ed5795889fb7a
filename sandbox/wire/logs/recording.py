"""Building a trace from a log, which holds no exchanges: they are worked out from ids."""

from typing import Any

from sandbox.wire.jsontext import dig
from sandbox.wire.methods import CANCELLED, PROGRESS
from sandbox.wire.protocol import SUBSCRIPTION_KEY
from sandbox.wire.trace import Entry, Message, Trace, placed
from sandbox.wire.values import key_of

MAX_MESSAGES = 100_000
#: What a server is called when the log gives it no name.
SERVER = "server"


class UnreadableLog(ValueError):
    """The message is a sentence that names the cause."""


def cut_off(line: int) -> UnreadableLog:
    return UnreadableLog(
        f"The log is cut off in the middle of a message, on line {line}. "
        "Copy the whole message, or leave it out."
    )


def check_count(count: int) -> None:
    if count > MAX_MESSAGES:
        raise UnreadableLog(
            f"The log has more than {MAX_MESSAGES:,} messages. Cut it down to the part you need."
        )


class Recording:
    def __init__(self) -> None:
        self.trace = Trace()
        #: The `seq` of each unanswered request, by (server, sent by the client, id).
        self._waiting: dict[tuple[str, bool, Any], int] = {}
        self._asked: set[tuple[str, bool, Any]] = set()
        self._tokens: dict[tuple[str, bool, Any], int] = {}

    def waiting(self, server: str, outbound: bool, request_id: Any) -> int:
        """The `seq` of the unanswered request with this id, or 0."""
        return self._waiting.get((server, outbound, key_of(request_id)), 0)

    def asked(self, server: str, outbound: bool, request_id: Any) -> bool:
        return (server, outbound, key_of(request_id)) in self._asked

    def token_owner(self, server: str, outbound: bool, token: Any) -> int:
        return self._tokens.get((server, outbound, key_of(token)), 0)

    def add(self, entry: Entry) -> int:
        """Append the entry, with no time unless it has one, and return its `seq`."""
        seq = len(self.trace) + 1
        check_count(seq)
        opener = self._follow(entry, seq) if isinstance(entry, Message) else 0
        exchange = entry.exchange or opener or seq
        flow = seq if exchange == seq else self.trace[exchange].flow
        self.trace.keep(placed(entry, seq=seq, exchange=exchange, flow=flow))
        return seq

    def _follow(self, message: Message, seq: int) -> int:
        """Keep track of requests, and return the `seq` of the one that the message belongs to."""
        server, outbound, params = message.server, message.outbound, message.params
        if message.kind == "request":
            self._waiting[server, outbound, key_of(message.id)] = seq
            self._asked.add((server, outbound, key_of(message.id)))
            if (token := dig(params, "_meta", "progressToken")) is not None:
                self._tokens[server, outbound, key_of(token)] = seq
            return 0
        if message.kind in ("result", "error"):
            opener = self._waiting.pop((server, not outbound, key_of(message.id)), 0)
        elif message.method == PROGRESS:
            opener = self.token_owner(server, not outbound, params.get("progressToken"))
        elif message.method == CANCELLED:
            opener = self.waiting(server, outbound, params.get("requestId"))
        elif (subscription := dig(params, "_meta", SUBSCRIPTION_KEY)) is not None:
            opener = self.waiting(server, True, subscription)
        else:
            return 0
        # Every HTTP request opens an exchange, since it gets a reply of its own.
        return 0 if outbound and message.http else opener
