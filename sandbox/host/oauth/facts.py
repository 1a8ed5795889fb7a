"""What a script's `expect` can ask about one flow's authorization."""

from typing import Any

from sandbox.wire import oauth
from sandbox.wire.trace import Message, Trace

_DOCUMENTS = {
    oauth.RESOURCE_METADATA: "resource_metadata",
    oauth.SERVER_METADATA: "server_metadata",
}


def oauth_facts(trace: Trace, flow: int) -> dict[str, Any]:
    events: list[str] = []
    facts: dict[str, Any] = {"events": events}
    for entry in trace.entries[flow - 1 :] if flow else ():
        if entry.flow != flow or (isinstance(entry, Message) and entry.outbound):
            continue
        if isinstance(entry, Message):
            purpose = oauth.purpose_of(entry, trace.request_of(entry))
            if purpose in (oauth.CHALLENGE, oauth.SCOPE_CHALLENGE):
                facts["challenge"] = oauth.challenge(entry)
            elif purpose in _DOCUMENTS:
                facts[_DOCUMENTS[purpose]] = entry.json
        elif entry.data.get("topic") == "oauth":
            events.append(entry.data["event"])
            facts |= {key: entry.data[key] for key in entry.data.keys() - {"topic", "event"}}
    return facts
