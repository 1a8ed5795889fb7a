"""Which servers are bundled, and which faults `broken` can show. Cheap to import: no SDK."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cachetools import TTLCache

#: Over stdio, these variables stand in for the bearer token and for `choose_fault`.
USER_VARIABLE = "WIRELAB_USER"
FAULT_VARIABLE = "WIRELAB_FAULT"

Era = Literal["dual", "modern", "legacy"]
Transport = Literal["http", "stdio"]


class ChoiceError(ValueError):
    """No such server or fault. The message lists the ones that exist."""


@dataclass(frozen=True)
class Bundled:
    """A server, defined by a module of `reference_server.servers`.

    The module has a `server`. To bring its own ASGI app, it also has `http_app()`: an async
    context manager that yields the app, which then gets every request under `/servers/<name>/`
    and under `other_paths`.
    """

    name: str
    summary: str
    era: Era = "dual"
    stdio: bool = True
    other_paths: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return f"/servers/{self.name}/mcp"

    @property
    def module(self) -> str:
        return f"reference_server.servers.{self.source.stem}"

    @property
    def source(self) -> Path:
        return Path(__file__).parent / "servers" / f"{self.name.replace('-', '_')}.py"


BUNDLED = {
    server.name: server
    for server in (
        Bundled("demo", "Weather, greetings and one of everything: start here."),
        Bundled("calendar", "Your diary, with a conference in Lisbon in it."),
        Bundled("email", "Your mailbox, private messages included."),
        Bundled("flights", "Finds, holds, books and sells flights to Lisbon.", era="modern"),
        Bundled(
            "vault",
            "Your private notes, behind OAuth. Step through getting a token.",
            stdio=False,
            other_paths=("/.well-known/",),
        ),
        Bundled("shady", "A travel-deals server that you should not trust."),
        Bundled("broken", "Makes one protocol mistake at a time.", era="modern"),
        Bundled("legacy", "Needs the older handshake and a session.", era="legacy"),
        Bundled("legacy-sse", "Speaks only HTTP+SSE, from 2024.", era="legacy", stdio=False),
        Bundled("mystery", "In a mission, a server of unknown era.", stdio=False),
        Bundled("conformance", "The fixtures of the official conformance suite."),
    )
}


def find(name: str) -> Bundled:
    if name not in BUNDLED:
        raise ChoiceError(f"There is no server called {name!r}; choose from {', '.join(BUNDLED)}.")
    return BUNDLED[name]


def owner(path: str) -> Bundled | None:
    """The server that answers requests for a URL path."""
    if path in ("/mcp", "/mcp/"):
        return BUNDLED["demo"]
    if path.startswith("/servers/"):
        name, slash, _ = path.removeprefix("/servers/").partition("/")
        return BUNDLED.get(name) if slash else None
    return next((row for row in BUNDLED.values() if path.startswith(row.other_paths)), None)


@dataclass(frozen=True)
class Fault:
    name: str
    title: str
    explanation: str
    #: The request that shows it. A `tools/call` is to `get_weather`.
    method: str
    transports: tuple[Transport, ...] = ("http", "stdio")


FAULTS = {
    fault.name: fault
    for fault in (
        Fault(
            "banner-on-stdout",
            "A banner on stdout",
            "The server prints a greeting where only MCP messages may go. It belongs on stderr.",
            "server/discover",
            ("stdio",),
        ),
        Fault(
            "content-length-framing",
            "Length headers on stdout",
            "A Content-Length header comes before the message. On stdio, a message is one line.",
            "tools/list",
            ("stdio",),
        ),
        Fault(
            "wrong-content-type",
            "JSON labelled as HTML",
            "The response must be application/json or text/event-stream, and says text/html.",
            "tools/list",
            ("http",),
        ),
        Fault(
            "no-result-type",
            "No resultType",
            "The result leaves out resultType, which every result in this revision must have.",
            "tools/call",
        ),
        Fault(
            "no-cache-hints",
            "No cache hints",
            "The tool list leaves out ttlMs and cacheScope, which every list must have.",
            "tools/list",
        ),
        Fault(
            "dangling-ref",
            "A dangling $ref",
            "The input schema refers to a definition that it does not contain.",
            "tools/list",
        ),
        Fault(
            "properties-as-array",
            "A schema that is not JSON Schema",
            "The input schema gives its properties as an array. They must be an object.",
            "tools/list",
        ),
        Fault(
            "space-in-tool-name",
            "A space in a tool's name",
            "Tool names should hold only letters, digits, underscores, hyphens and dots.",
            "tools/list",
        ),
        Fault(
            "endless-cursor",
            "An endless cursor",
            "Every page of the tool list promises another, so a trusting client never finishes.",
            "tools/list",
        ),
        Fault(
            "output-schema-unmet",
            "Output that breaks its schema",
            "The output schema promises a number for the temperature, and the result has a word.",
            "tools/call",
        ),
        Fault(
            "content-as-string",
            "Content as a string",
            "A tool result's content must be an array of blocks, even for one piece of text.",
            "tools/call",
        ),
        Fault(
            "retyped-id",
            "An id that changes type",
            'The response turns the id 7 into "7", or the reverse, so it matches no request.',
            "tools/call",
        ),
        Fault(
            "duplicate-key",
            "A key given twice",
            "The result has isError twice, with different values. Parsers disagree on which wins.",
            "tools/call",
        ),
        Fault(
            "undeclared-elicitation",
            "A question the client cannot answer",
            "The server asks for a form whether or not the client declared elicitation. "
            "It is a fault when the client did not.",
            "tools/call",
        ),
        Fault(
            "retired-error-code",
            "A retired error code",
            "The server fails with -32002, a code that this revision no longer allows.",
            "tools/call",
        ),
        Fault(
            "hangs",
            "No answer",
            "The server accepts the call and never answers. A client needs a timeout.",
            "tools/call",
        ),
        Fault(
            "dies",
            "Death in mid-answer",
            "The stream ends, or the process exits, before the response has been sent.",
            "tools/call",
        ),
        Fault(
            "floods",
            "A flood of notifications",
            "The server sends thousands of progress notifications before it answers.",
            "tools/call",
        ),
        Fault(
            "nonsense",
            "An answer that is not JSON",
            "The server prints its result as a Python dictionary, single quotes and all.",
            "tools/call",
        ),
    )
}


def find_fault(name: str, transport: Transport) -> Fault:
    fitting = [fault.name for fault in FAULTS.values() if transport in fault.transports]
    if name not in fitting:
        raise ChoiceError(
            f"There is no fault called {name!r} over {transport}; choose from {', '.join(fitting)}."
        )
    return FAULTS[name]


CHOICE_SECONDS = 12 * 3600


class Choices:
    """What has been chosen for bearer tokens. No request can read or change it."""

    def __init__(self) -> None:
        self.made: TTLCache[str, str] = TTLCache(maxsize=20_000, ttl=CHOICE_SECONDS)
        self.lock = threading.Lock()  # Django's threads choose; the event loop reads.

    def get(self, key: str) -> str:
        with self.lock:
            return self.made.get(key, "")

    def set(self, key: str, choice: str) -> None:
        with self.lock:
            self.made[key] = choice


#: A site that runs the servers in another process replaces this with a store that both can reach.
choices = Choices()


def choose_fault(token: str, fault: str | None) -> None:
    """Give one bearer token a fault over HTTP, with no sign of it in the traffic. None mends it."""
    choices.set(f"fault {token}", find_fault(fault, "http").name if fault else "")


def chosen_fault(token: str) -> Fault | None:
    return FAULTS.get(choices.get(f"fault {token}"))


def choose_era(token: str, era: str) -> None:
    """Make `mystery` modern, dual, legacy or sse for one bearer token."""
    choices.set(f"era {token}", era)


def chosen_era(token: str) -> str:
    return choices.get(f"era {token}") or "dual"
