"""Reads a trace as moments: each request with all that came of it, and each host event."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from sandbox.wire import protocol
from sandbox.wire.jsontext import dig
from sandbox.wire.lint import Finding, Linter
from sandbox.wire.trace import Entry, Event, HttpHead, Message, Trace

REQUEST_FACTS = (
    *("server", "transport", "era", "user", "protocol", "http_method", "path", "request_headers"),
    *("request", "method", "params", "tool", "arguments", "words", "copied_from", "same_body"),
    *("by_hand", "automatic", "clean", "findings"),
    *("ok", "result", "error", "status", "headers", "response", "notifications"),
    *("cancelled", "failure"),
)
EVENT_FACTS = ("event", "server", "tool", "arguments", "decision", "text", "data")

#: The topic of the note that comes just before a request from the raw editor.
BY_HAND = "by-hand"
#: Random text in these could pass for a word.
_NOT_WORDS = ("authorization", "host", "content-length")


@dataclass(eq=False)
class Moment:
    seq: int
    facts: dict[str, Any]


def _headers(head: HttpHead | None) -> dict[str, str | None]:
    return {name.lower(): head.get(name) for name, _ in head.headers} if head else {}


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _leaves(child)
    else:
        yield str(value)


def _words(message: Message) -> str:
    """Parsed first, so that an escape such as \\u006d hides nothing."""
    body = message.text if message.json_error else message.json
    if isinstance(body, dict):
        body = {key: value for key, value in body.items() if key != "id"}
    headers = [text for name, text in _headers(message.http).items() if name not in _NOT_WORDS]
    return "\n".join(_leaves([body, headers]))


def _era(message: Message) -> str:
    if message.transport == "http+sse":
        return "sse"
    return "modern" if dig(message.params, "_meta", protocol.VERSION_KEY) else "legacy"


def _sent(message: Message) -> dict[str, Any]:
    head, params = message.http or HttpHead(), message.params
    address, calls = urlsplit(head.url), message.method == "tools/call"
    if message.protocol == "oauth":
        form = message.json if isinstance(message.json, dict) else dict(parse_qsl(message.text))
        params = dict(parse_qsl(address.query)) | form
    token = (head.get("authorization") or "").partition(" ")[2]
    return {
        "era": _era(message) if message.protocol == "mcp" else None,
        "user": token.partition(".")[0] or None,
        "protocol": message.protocol,
        "http_method": head.method or None,
        "path": address.path or None,
        "request_headers": _headers(message.http),
        "request": message.json,
        "method": message.method or None,
        "params": params,
        "tool": params.get("name") if calls else None,
        "arguments": params.get("arguments", {}) if calls else None,
        "words": _words(message),
        "ok": False,
        "cancelled": False,
    }


def _is_unfinished(result: dict[str, Any]) -> bool:
    return result.get("resultType") in ("input_required", "task")


class Moments:
    """Keeps up with a trace as it grows."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._read = 0
        self._linter = Linter()
        self._by_seq: dict[int, Moment] = {}
        #: By flow: the arguments proposed, and the flows that the host carries on by itself.
        self._proposed: dict[int, Any] = {}
        self._continuing: set[int] = set()
        #: The servers whose next flow comes from the raw editor, and the flows that did.
        self._announced: set[str] = set()
        self._by_hand: set[int] = set()

    def by_seq(self) -> dict[int, Moment]:
        for entry in self._trace.entries[self._read :]:
            self._take(entry)
        self._read = len(self._trace)
        return self._by_seq

    def _add(self, entry: Entry, **facts: Any) -> Moment:
        always = {"server": entry.server, "error": None, "failure": None}
        self._by_seq[entry.seq] = Moment(entry.seq, always | facts)
        return self._by_seq[entry.seq]

    def _take(self, entry: Entry) -> None:
        findings = self._linter.feed(entry)
        if isinstance(entry, Event):
            self._event(entry)
            return
        request = self._by_seq.get(entry.exchange)
        if entry.outbound or request is None:
            moment = self._message(entry, findings)
        else:
            moment = request
            self._answer(entry, moment.facts)
        moment.facts["findings"] += [finding.rule.id for finding in findings]
        # For the evidence of a fault, which the learner's own mistakes must not supply.
        blamed = [finding.rule.id for finding in findings if finding.party == "server"]
        moment.facts.setdefault("server_findings", []).extend(blamed)

    def _message(self, message: Message, findings: list[Finding]) -> Moment:
        """One that the host sent, or one from a server that belongs to no request."""
        moment = self._add(message, transport=message.transport, findings=[], notifications=[])
        if not message.outbound:
            self._answer(message, moment.facts)
            return moment
        if message.server in self._announced and message.flow == message.seq:
            self._announced.remove(message.server)
            self._by_hand.add(message.flow)
        moment.facts |= _sent(message) | {
            "by_hand": message.flow in self._by_hand,
            "automatic": message.flow in self._continuing,
            "clean": all(finding.level == "advice" for finding in findings),
        }
        if message.method == "notifications/cancelled":
            self._withdraw(message)
        return moment

    def _withdraw(self, cancellation: Message) -> None:
        wanted = (cancellation.server, cancellation.params.get("requestId"))
        for moment in self._by_seq.values():
            facts = moment.facts
            unanswered = facts.get("method") and "response" not in facts and wanted[1] is not None
            if unanswered and (facts["server"], dig(facts["request"], "id")) == wanted:
                facts |= {"cancelled": True, "failure": "cancelled"}

    def _answer(self, message: Message, facts: dict[str, Any]) -> None:
        # The old transport acknowledges a POST, and answers on a stream with a head of its own.
        if message.http and "status" not in facts:
            facts |= {"status": message.http.status, "headers": _headers(message.http)}
        if message.kind == "notification":
            facts["notifications"].append(message.json)
        elif message.protocol == "oauth":
            facts |= {"response": message.json, "ok": facts.get("status", 0) < 400}
        elif message.kind == "error":
            facts |= {"response": message.json, "error": message.error}
        elif message.kind == "result":
            result = message.result
            done = not _is_unfinished(result) and result.get("isError") is not True
            facts |= {"response": message.json, "result": result, "ok": done}
            if _is_unfinished(result) or "nextCursor" in result:
                self._continuing.add(message.flow)

    def _event(self, event: Event) -> None:
        data = event.data
        if event.kind == "proposal":
            self._proposed[event.flow] = data.get("arguments")
        if event.kind == "note" and data.get("topic") == BY_HAND:
            self._announced.add(event.server)
        elif event.kind == "failure":
            self._announced.discard(event.server)
        if request := self._by_seq.get(event.exchange):
            if event.kind == "cancel":
                request.facts |= {"cancelled": True, "failure": "cancelled"}
            elif event.kind == "failure":
                request.facts |= {"failure": data.get("cause"), "ok": False}
        self._add(
            event,
            event=event.kind,
            text=event.text,
            data=dict(data),
            tool=data.get("name"),
            arguments=self._proposed.get(event.flow),
            decision=data.get("decision"),
        )
