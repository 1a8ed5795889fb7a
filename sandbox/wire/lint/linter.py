"""Running the rules over a trace, one entry at a time."""

from dataclasses import replace
from functools import lru_cache
from itertools import islice

from cachetools import LRUCache

from sandbox.wire.jsontext import dumps
from sandbox.wire.lint.allowance import SchemaChecks
from sandbox.wire.lint.authorization import Authorization
from sandbox.wire.lint.context import Era, Party, Seen
from sandbox.wire.lint.learning import learn, learn_event
from sandbox.wire.lint.memory import MAX_REMEMBERED, MAX_SERVERS, Peer
from sandbox.wire.lint.rule import Finding, Rule
from sandbox.wire.lint.rules import RULES
from sandbox.wire.logs.sse import UNTERMINATED
from sandbox.wire.trace import Entry, Event, Message, Trace
from sandbox.wire.values import objects

#: How many instances of one fault a finding spells out.
MAX_SENTENCES = 3

_NAMED_METHODS = frozenset(method for rule in RULES for method in rule.methods)


@lru_cache(maxsize=4096)
def _rules_for(kind: str, sender: Party, method: str, era: Era, http: bool) -> list[Rule]:
    return [
        rule
        for rule in RULES
        if kind in rule.on
        and rule.by in (None, sender)
        and (not rule.methods or method in rule.methods)
        and rule.era in (None, era)
        and (http or not rule.http)
    ]


def _judge(seen: Seen) -> list[Finding]:
    findings = []
    method = seen.method if seen.method in _NAMED_METHODS else ""
    for rule in _rules_for(seen.kind, seen.sender, method, seen.era, seen.http):
        if rule.needs and rule.needs not in seen.message.raw:
            continue
        faults = rule.check(seen)
        if (first := next(faults, None)) is None:
            continue
        sentences = [first, *islice(faults, MAX_SENTENCES)]
        if len(sentences) > MAX_SENTENCES:
            sentences[-1] = "There are more like these."
        findings.append(
            Finding(rule, seen.message.seq, rule.blames or seen.sender, " ".join(sentences))
        )
        if rule.refusal:
            seen.as_call.refusals.setdefault(rule.refusal, first)
        elif rule.level == "must":
            seen.as_call.malformed = True
        if rule.final:
            break
    learn(seen)
    return findings


def _is_judged(message: Message) -> bool:
    if message.protocol == "oauth":
        return message.http is not None
    if message.transport == "http+sse" and message.http and not message.outbound:
        # The rest is the `endpoint` event, and the receipts for POSTs.
        return message.sse_event in ("", "message")
    return True


class Linter:
    """Feed it a trace's entries in order."""

    def __init__(self, max_answered: int = MAX_REMEMBERED) -> None:
        self._max_answered = max_answered
        self._peers: LRUCache[tuple[str, bool], Peer] = LRUCache(MAX_SERVERS)
        self._schemas = SchemaChecks()
        self._authorization = Authorization()

    def _peer(self, server: str, *, stdio: bool) -> Peer:
        if (peer := self._peers.get((server, stdio))) is None:
            peer = self._peers[server, stdio] = Peer(
                self._schemas, self._authorization, self._max_answered
            )
        return peer

    def feed(self, entry: Entry) -> list[Finding]:
        """What is wrong with this entry, given those before it."""
        if isinstance(entry, Event):
            if entry.data == UNTERMINATED.data:
                self._peer(entry.server, stdio=False).unterminated = entry.seq + 1
            for stdio in (True, False):
                if known := self._peers.get((entry.server, stdio)):
                    learn_event(known, entry)
            return []
        if not _is_judged(entry):
            return []
        self._schemas.top_up()
        peer = self._peer(entry.server, stdio=entry.transport == "stdio")
        findings = _judge(Seen(entry, peer))
        if entry.protocol == "oauth":
            return findings
        refused = any(finding.rule.final for finding in findings)
        for member in objects(entry.json)[:MAX_REMEMBERED]:
            # Even a forbidden batch's members are remembered, so that answers to them make sense.
            part = replace(entry, raw=dumps(member).encode())
            found = _judge(Seen(part, peer, in_batch=True))
            reported = {finding.rule for finding in findings}
            findings += [each for each in found if not refused and each.rule not in reported]
        return findings


def lint(trace: Trace) -> list[Finding]:
    linter = Linter()
    return [finding for entry in trace for finding in linter.feed(entry)]
