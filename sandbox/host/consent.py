"""Asks the user before a tool runs, and remembers what they allowed for good."""

import hashlib
from typing import Any

from sandbox.host.exchange import Flow
from sandbox.host.servers import HttpServer, Server
from sandbox.host.user import ConsentRequest, User
from sandbox.wire.trace import Entry, Event

_WORDS = {"once": "Allowed once", "always": "Always allowed", "deny": "Denied"}


def _identity(server: Server) -> str:
    """Tells a server from another that later takes its name, without giving its address away."""
    if isinstance(server, HttpServer):
        place: object = None if server.is_bundled else server.url
    else:
        place = None if server.bundled else (server.command, server.cwd)
    return "bundled" if place is None else hashlib.sha256(repr(place).encode()).hexdigest()[:16]


class Grants:
    """The definitions that the user allowed for good, as the trace's `consent` events tell."""

    def __init__(self) -> None:
        self._definitions: dict[tuple[str, str, str], dict[str, Any] | None] = {}

    def feed(self, entry: Entry) -> None:
        if isinstance(entry, Event) and entry.kind == "consent" and "grantee" in entry.data:
            key = (entry.server, entry.data["grantee"], entry.data["name"])
            self._definitions[key] = entry.data["definition"]

    async def allow(
        self,
        user: User,
        server: Server,
        params: dict[str, Any],
        definition: dict[str, Any] | None,
        flow: Flow,
    ) -> bool:
        name, grantee = str(params.get("name", "")), _identity(server)
        key = (server.name, grantee, name)
        if key in self._definitions and self._definitions[key] == definition:
            text = f"Always allowed: {name}"
            flow.event("consent", text, name=name, decision="always", remembered=True)
            return True
        previous = self._definitions.get(key)
        arguments = params.get("arguments", {})
        decision = await user.consent(
            ConsentRequest(server.name, name, arguments, definition, previous, flow.seq)
        )
        data: dict[str, Any] = {"name": name, "decision": decision}
        if decision == "always":
            data |= {"grantee": grantee, "definition": definition}
        if previous is not None:
            data["changed"] = True
        flow.event("consent", f"{_WORDS[decision]}: {name}", **data)
        return decision != "deny"
