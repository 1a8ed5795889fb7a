"""Who knows what: all that each server was sent, beside all that the host has."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sandbox.wire import jsontext
from sandbox.wire.protocol import CAPABILITIES_KEY, CLIENT_INFO_KEY
from sandbox.wire.trace import Event, Message, Trace

CONVERSATION = "the conversation"
#: This many words in a row are taken to have been copied. Fewer would match names and dates.
COPIED_WORDS = 5
#: How much of one text is searched for copying.
MAX_SEARCHED = 20_000


@dataclass(frozen=True)
class Fact:
    """Something that one party learned, at one entry of the trace."""

    seq: int
    label: str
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
    servers: dict[str, ServerView] = field(default_factory=lambda: defaultdict(ServerView))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)


def _phrases(value: Any) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", " ".join(_strings(value))[:MAX_SEARCHED].lower())
    return set(zip(*(words[n:] for n in range(COPIED_WORDS)), strict=False))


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


def exposure(trace: Trace) -> Exposure:
    found = Exposure()
    first_from: dict[tuple[str, ...], str] = {}

    def remember(text: str, source: str) -> None:
        for phrase in _phrases(text):
            first_from.setdefault(phrase, source)

    for entry in trace:
        if isinstance(entry, Event):
            if entry.kind == "say":
                found.host.append(Fact(entry.seq, "The user said", entry.text))
                remember(entry.text, CONVERSATION)
        elif entry.protocol != "mcp":
            continue
        elif entry.outbound:
            view, told = found.servers[entry.server], _told(entry)
            _note_introduction(view, entry)
            origins = {first_from.get(phrase, entry.server) for phrase in _phrases(told)}
            sources = tuple(sorted(origins - {entry.server}))
            value = told if isinstance(told, str) else jsontext.dumps(told) if told else ""
            view.facts.append(Fact(entry.seq, _label(entry), value, sources))
        elif (request := trace.request_of(entry)) and (data := _learned(entry.result)):
            prose = "\n".join(_prose(data))
            found.host.append(Fact(entry.seq, f"{entry.server} · {_label(request)}", prose))
            remember(prose, entry.server)
    found.servers = dict(found.servers)
    return found
