"""All that the connected servers offer, merged into one list of each kind."""

from dataclasses import dataclass
from typing import NamedTuple

from sandbox.wire.knowledge import LISTS, Knowledge

MAX_SHOWN = 300

#: For each kind: the methods that list it, and the method that uses one.
KINDS = {
    "tools": (("tools/list",), "tools/call"),
    "resources": (("resources/templates/list", "resources/list"), "resources/read"),
    "prompts": (("prompts/list",), "prompts/get"),
}


class Offer(NamedTuple):
    #: What the host calls it, which for a tool is unique across servers.
    label: str
    server: str
    name: str


@dataclass(frozen=True)
class Shelf:
    kind: str
    method: str
    offers: list[Offer]
    more: int
    listed: bool
    stale: bool

    @property
    def title(self) -> str:
        return self.kind.capitalize()


def _shelf(kind: str, knowledge: Knowledge, servers: list[str]) -> Shelf:
    lists, method = KINDS[kind]
    if kind == "tools":
        registry = knowledge.registry(servers)
        offers = [Offer(tool.name, tool.server, tool.definition["name"]) for tool in registry]
    else:
        offers = [
            Offer(name, server, name)
            for server in servers
            for listing in reversed(lists)
            for name in getattr(knowledge[server], LISTS[listing].attribute)
        ]
    return Shelf(
        kind,
        method,
        offers[:MAX_SHOWN],
        more=max(len(offers) - MAX_SHOWN, 0),
        listed=any(knowledge[server].listed.intersection(lists) for server in servers),
        stale=any(knowledge[server].stale.intersection(lists) for server in servers),
    )


def shelves(knowledge: Knowledge, servers: list[str]) -> list[Shelf]:
    return [_shelf(kind, knowledge, servers) for kind in KINDS]
