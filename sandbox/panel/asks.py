"""The host's questions for its user, held until the learner answers one in the page."""

import asyncio
import difflib
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import urlsplit

from sandbox.host.user import ConsentRequest, Decision, InputRequest
from sandbox.panel.schemaform import SchemaForm
from sandbox.wire import jsontext
from sandbox.wire.trace import Trace
from sandbox.wire.values import mapping, string

_SECRET = re.compile(r"passw|passphrase|secret|api.?key|token|card.?number|cvv|cvc", re.IGNORECASE)
_SAMPLING = {
    "properties": {
        "reply": {"type": "string", "description": "There is no model here, so answer for it."}
    },
    "required": ["reply"],
}
_ROOTS = {
    "properties": {
        "roots": {
            "type": "array",
            "items": {"type": "string", "pattern": "^file://"},
            "default": ["file:///home/alice/trip"],
        }
    }
}


@dataclass(eq=False)
class Ask:
    #: What is being asked. It names its `flow`.
    request: Any
    id: str = field(default_factory=lambda: secrets.token_hex(4), init=False)
    reply: asyncio.Future[Any] = field(default_factory=asyncio.Future, init=False)

    def context(self, on_show: Any) -> dict[str, Any]:
        """What its template needs. `on_show` is the definition in the composer, just above it."""
        return {}

    def latest_arrow(self, trace: Trace) -> int:
        """The arrow to open beside it, if any."""
        return 0


@dataclass(eq=False)
class ConsentAsk(Ask):
    request: ConsentRequest
    template = "sandbox/panel/consent.html"

    @property
    def arguments(self) -> str:
        return jsontext.dumps(self.request.arguments)

    @property
    def changes(self) -> list[str]:
        """How the definition differs from the one that was allowed, as the lines of a diff."""
        if self.request.previous_definition is None:
            return []
        before, after = (
            jsontext.dumps(definition, indent=2).split("\n")[:2000]
            for definition in (self.request.previous_definition, self.request.definition)
        )
        diff = list(difflib.unified_diff(before, after, lineterm="", n=1))[2:]
        return [line for line in diff if not line.startswith("@@")]

    def context(self, on_show: Any) -> dict[str, Any]:
        return {"described": on_show == self.request.definition}

    def answer(self, choice: str) -> None:
        self.reply.set_result(choice if choice in ("once", "always") else "deny")


@dataclass(eq=False)
class InputAsk(Ask):
    request: InputRequest
    template = "sandbox/panel/question.html"

    @property
    def mode(self) -> str:
        if self.request.method == "elicitation/create":
            return "url" if self.request.params.get("mode") == "url" else "form"
        return self.request.method.partition("/")[0]

    @property
    def params(self) -> str:
        return jsontext.dumps(self.request.params)

    @property
    def secrets(self) -> bool:
        """Whether a form seems to ask for what only URL mode may."""
        fields = mapping(self.request.params, "requestedSchema", "properties")
        return any(_SECRET.search(f"{key} {string(fields[key], 'title')}") for key in fields)

    @property
    def link_host(self) -> str:
        """The host that the link leads to, in Punycode. Empty unless it is a link to a web page."""
        url = str(self.request.params.get("url"))
        try:
            parts = urlsplit(url)
            host = (parts.hostname or "").encode("idna").decode()
        except ValueError:
            return ""
        # Browsers read a backslash as a slash, and so might go to another host than Python finds.
        plain = url.startswith(("http://", "https://")) and url.isprintable() and "\\" not in url
        return host if plain else ""

    @property
    def link_is_local(self) -> bool:
        return self.link_host in ("localhost", "127.0.0.1", "::1")

    def form(self, posted: Mapping[str, Any]) -> SchemaForm | None:
        schemas = {
            "form": self.request.params.get("requestedSchema") or {},
            "sampling": _SAMPLING,
            "roots": _ROOTS,
        }
        if self.mode not in schemas:
            return None
        return SchemaForm(schemas[self.mode], posted, prefix=f"ask-{self.id}")

    def context(self, on_show: Any) -> dict[str, Any]:
        return {"form": self.form({})}

    def accept(self, value: Any) -> None:
        response: dict[str, Any] = {"action": "accept"}
        if self.mode == "form":
            response["content"] = value
        elif self.mode == "sampling":
            content = {"type": "text", "text": jsontext.dig(value, "reply") or ""}
            response = {"role": "assistant", "content": content, "model": "a-learner-typing"}
        elif self.mode == "roots":
            roots = jsontext.dig(value, "roots")
            response = {"roots": [{"uri": uri} for uri in roots] if isinstance(roots, list) else []}
        self.reply.set_result(response)


class Asks:
    """The host's `User`."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self.open: dict[str, Ask] = {}
        self._changed = changed

    def waiting(self, ask_id: str) -> Ask | None:
        """None once it has been answered, so that a double click answers once."""
        ask = self.open.get(ask_id)
        return ask if ask and not ask.reply.done() else None

    async def put(self, ask: Ask) -> Any:
        self.open[ask.id] = ask
        self._changed()
        try:
            return await ask.reply
        finally:
            del self.open[ask.id]
            self._changed()

    async def consent(self, ask: ConsentRequest) -> Decision:
        return cast(Decision, await self.put(ConsentAsk(ask)))

    async def answer(self, ask: InputRequest) -> dict[str, Any]:
        return cast(dict[str, Any], await self.put(InputAsk(ask)))
