"""Who knows what: all that each server was sent, beside all that the host has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from sandbox.wire import jsontext
from sandbox.wire.copying import MAX_SEARCHED, Passage, Sources
from sandbox.wire.protocol import CAPABILITIES_KEY, CLIENT_INFO_KEY
from sandbox.wire.trace import Entry, Event, Message, Trace, placed

CONVERSATION = "the conversation"


@dataclass(slots=True)
class Fact:
    """Something that one party learned, at one entry of the trace."""

    seq: int
    label: str
    #: Cut short at `MAX_SEARCHED`.
    value: str
    #: Where the host had the same words from, if not from this server.
    sources: tuple[str, ...] = ()


@dataclass
class ServerView:
    requests: int = 0
    client: str = ""
    capabilities: set[str] = field(default_factory=set)
    got_token: bool = False
    facts: list[Fact] = field(default_factory=list)

    @property
    def declared(self) -> str:
        return ", ".join(sorted(self.capabilities))


@dataclass
class Exposure:
    host: list[Fact] = field(default_factory=list)
    servers: dict[str, ServerView] = field(default_factory=dict)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)


def _label(request: Message) -> str:
    name = request.params.get("name") or request.params.get("uri")
    return f"{request.method} {name}" if isinstance(name, str) else request.method or "a message"


def _told(message: Message) -> Any:
    """What a message tells a server, apart from its envelope."""
    if not message.method:
        return message.text if message.kind in ("other", "empty") else message.result
    envelope = ("_meta", "name", "uri", "requestState")
    return {key: value for key, value in message.params.items() if key not in envelope}


def _note_introduction(view: ServerView, message: Message) -> None:
    meta, params = message.params.get("_meta"), message.params
    client = jsontext.dig(meta, CLIENT_INFO_KEY, "name") or jsontext.dig(
        params, "clientInfo", "name"
    )
    view.client = str(client or view.client)
    declared = jsontext.dig(meta, CAPABILITIES_KEY) or params.get("capabilities")
    view.capabilities |= set(declared) if isinstance(declared, dict) else set()
    view.got_token |= bool(message.http and message.http.get("authorization"))
    view.requests += 1


def _learned(result: dict[str, Any]) -> Any:
    """The data in a result. What a server offers is left out, being nobody's secret."""
    result = inner if isinstance(inner := result.get("result"), dict) else result
    return [result[key] for key in ("content", "contents", "messages") if key in result]


def _prose(value: Any) -> Iterator[str]:
    if isinstance(text := jsontext.dig(value, "text"), str):
        yield text
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _prose(child)


class _Reader:
    """Takes in each entry of one trace once."""

    def __init__(self) -> None:
        self.found = Exposure()
        self.count = 0
        self._sources = Sources()
        self._labels: dict[int, str] = {}

    def read(self, entries: Sequence[Entry]) -> None:
        sent: list[tuple[Fact, Passage]] = []
        # Copies, so that the trace's own messages are not left parsed.
        for entry in map(placed, entries):
            if isinstance(entry, Event):
                if entry.kind == "say":
                    self._learn(entry, "The user said", entry.text, CONVERSATION)
            elif entry.protocol != "mcp":
                continue
            elif entry.outbound:
                sent.append(self._tell(entry))
            elif (asked := self._labels.get(entry.exchange)) and (data := _learned(entry.result)):
                prose = "\n".join(_prose(data))
                self._learn(entry, f"{entry.server} · {asked}", prose, entry.server)
        origins = self._sources.copied_into([passage for _, passage in sent])
        for fact, _ in sent:
            fact.sources = origins.get(fact.seq, ())
        self.count += len(entries)

    def _learn(self, entry: Entry, label: str, text: str, source: str) -> None:
        text = text[:MAX_SEARCHED]
        self.found.host.append(Fact(entry.seq, label, text))
        self._sources.add(Passage(entry.seq, source, text))

    def _tell(self, message: Message) -> tuple[Fact, Passage]:
        view, told = self.found.servers.setdefault(message.server, ServerView()), _told(message)
        _note_introduction(view, message)
        value = told if isinstance(told, str) else jsontext.dumps(told) if told else ""
        fact = Fact(message.seq, _label(message), value[:MAX_SEARCHED])
        view.facts.append(fact)
        self._labels[message.seq] = fact.label
        return fact, Passage(message.seq, message.server, " ".join(_strings(told))[:MAX_SEARCHED])


_readers: WeakKeyDictionary[Trace, _Reader] = WeakKeyDictionary()


def exposure(trace: Trace) -> Exposure:
    """Reads only what is new since the last call, whose result it brings up to date."""
    reader = _readers.setdefault(trace, _Reader())
    reader.read(trace.entries[reader.count :])
    return reader.found
