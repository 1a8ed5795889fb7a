"""The person in charge of a host: who allows tool calls, and answers a server's questions."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

Decision = Literal["once", "always", "deny"]


@dataclass(frozen=True)
class ConsentRequest:
    server: str
    name: str
    arguments: Any
    #: None if the host has never seen the tool listed.
    definition: dict[str, Any] | None
    #: What the user allowed for good, if the tool's definition has changed since.
    previous_definition: dict[str, Any] | None
    flow: int


@dataclass(frozen=True)
class InputRequest:
    server: str
    #: The key in `inputRequests`, or the id of a legacy server's request.
    key: str
    method: str
    params: dict[str, Any]
    flow: int


class User(Protocol):
    async def consent(self, ask: ConsentRequest) -> Decision: ...

    async def answer(self, ask: InputRequest) -> dict[str, Any]:
        """The JSON of an ElicitResult, a CreateMessageResult or a ListRootsResult."""


class Unattended:
    """A user who decides every call the same way, and tells a server nothing."""

    def __init__(self, decision: Decision = "once") -> None:
        self.decision = decision

    async def consent(self, ask: ConsentRequest) -> Decision:
        return self.decision

    async def answer(self, ask: InputRequest) -> dict[str, Any]:
        if ask.method == "roots/list":
            return {"roots": []}
        if ask.method == "sampling/createMessage":
            content = {"type": "text", "text": "This host has no model."}
            return {"role": "assistant", "content": content, "model": "none"}
        return {"action": "cancel"}
