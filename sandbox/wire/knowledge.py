"""What a host knows about each server, worked out from the trace alone."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sandbox.wire.headers import header_annotation_problems
from sandbox.wire.jsontext import dig
from sandbox.wire.protocol import SERVER_INFO_KEY, VERSION_KEY
from sandbox.wire.trace import Entry, Message

Definitions = dict[str, dict[str, Any]]


class Listing(NamedTuple):
    #: The array in the result, the field that names an item, and where the items are kept.
    key: str
    name: str
    attribute: str


LISTS = {
    "tools/list": Listing("tools", "name", "tools"),
    "prompts/list": Listing("prompts", "name", "prompts"),
    "resources/list": Listing("resources", "uri", "resources"),
    "resources/templates/list": Listing("resourceTemplates", "uriTemplate", "templates"),
}
CHANGED_LISTS: dict[str, tuple[str, ...]] = {
    "notifications/tools/list_changed": ("tools/list",),
    "notifications/prompts/list_changed": ("prompts/list",),
    "notifications/resources/list_changed": ("resources/list", "resources/templates/list"),
}
_INTRODUCTIONS = ("server/discover", "initialize")


@dataclass
class ServerKnowledge:
    tools: Definitions = field(default_factory=dict)
    prompts: Definitions = field(default_factory=dict)
    resources: Definitions = field(default_factory=dict)
    templates: Definitions = field(default_factory=dict)
    #: The server's own account of itself, which proves nothing.
    info: dict[str, Any] = field(default_factory=dict)
    capabilities: dict[str, Any] = field(default_factory=dict)
    instructions: str = ""
    #: The list methods that have been answered, and those said to have changed since.
    listed: set[str] = field(default_factory=set)
    stale: set[str] = field(default_factory=set)
    #: Tools that a client must not use, each with the reason. They are not among `tools`.
    rejected: dict[str, str] = field(default_factory=dict)


class RegisteredTool(NamedTuple):
    #: Unique within the registry. The server's own name for the tool is in its definition.
    name: str
    server: str
    definition: dict[str, Any]


class Knowledge:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        #: Grows whenever anything here changes.
        self.version = 0
        self._servers: dict[str, ServerKnowledge] = {}
        self._asked: dict[int, Message] = {}
        for entry in entries:
            self.feed(entry)

    def __getitem__(self, server: str) -> ServerKnowledge:
        return self._servers.get(server) or ServerKnowledge()

    def feed(self, entry: Entry) -> None:
        if not isinstance(entry, Message):
            return
        if entry.outbound:
            if entry.kind == "request" and entry.method in (*LISTS, *_INTRODUCTIONS):
                self._asked[entry.seq] = entry
        elif entry.kind == "notification" and entry.method in CHANGED_LISTS:
            self._changing(entry.server).stale.update(CHANGED_LISTS[entry.method])
        elif entry.kind in ("result", "error"):
            request = self._asked.pop(entry.exchange, None)
            if request and entry.kind == "result" and entry.id == request.id:
                learn = self._learn_list if request.method in LISTS else self._learn_introduction
                learn(request, entry)
            info = dig(entry.result, "_meta", SERVER_INFO_KEY)
            if isinstance(info, dict) and info != self[entry.server].info:
                self._changing(entry.server).info = info

    def _changing(self, server: str) -> ServerKnowledge:
        self.version += 1
        return self._servers.setdefault(server, ServerKnowledge())

    def _learn_introduction(self, request: Message, response: Message) -> None:
        known, result = self._changing(response.server), response.result
        if isinstance(result.get("capabilities"), dict):
            known.capabilities = result["capabilities"]
        if isinstance(result.get("serverInfo"), dict):
            known.info = result["serverInfo"]
        instructions = result.get("instructions")
        known.instructions = instructions if isinstance(instructions, str) else ""

    def _learn_list(self, request: Message, response: Message) -> None:
        listing = LISTS[request.method]
        items = response.result.get(listing.key)
        if not isinstance(items, list):
            return
        known = self._changing(response.server)
        definitions: Definitions = getattr(known, listing.attribute)
        tools = listing.key == "tools"
        if request.params.get("cursor") is None:
            definitions.clear()
            known.stale.discard(request.method)
            if tools:
                known.rejected.clear()
        known.listed.add(request.method)
        # Only a modern request over HTTP mirrors parameters into headers.
        mirrors = tools and request.http and dig(request.params, "_meta", VERSION_KEY)
        for item in items:
            name = dig(item, listing.name)
            if not isinstance(name, str):
                continue
            if mirrors and (problems := header_annotation_problems(item.get("inputSchema"))):
                known.rejected[name] = problems[0]
                definitions.pop(name, None)
            elif not (tools and name in known.rejected):
                definitions[name] = item

    def registry(self, servers: Iterable[str]) -> list[RegisteredTool]:
        """Every tool of these servers. A name that several use gets each server's as a prefix."""
        tools = [
            RegisteredTool(name, server, definition)
            for server in dict.fromkeys(servers)
            for name, definition in self[server].tools.items()
        ]
        uses = Counter(tool.name for tool in tools)
        prefixed = [f"{re.sub(r'[^A-Za-z0-9_-]', '_', tool.server)}.{tool.name}" for tool in tools]
        # A server must not be able to take another's prefixed name by calling its own tool that.
        reserved = {name for name, tool in zip(prefixed, tools, strict=True) if uses[tool.name] > 1}
        registry: dict[str, RegisteredTool] = {}
        for long_name, tool in zip(prefixed, tools, strict=True):
            name = long_name if uses[tool.name] > 1 or tool.name in reserved else tool.name
            while name in registry:
                name += "_"
            registry[name] = tool._replace(name=name)
        return list(registry.values())
