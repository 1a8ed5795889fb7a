"""What the host holds for one protected server."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mcp.client.oauth import RegisteredClient, Tokens


@dataclass(eq=False, repr=False)
class Access:
    tokens: "Tokens | None" = None
    #: By issuer, because a client id means nothing to any other.
    clients: "dict[str, RegisteredClient]" = field(default_factory=dict)
    #: The vault's sign-in cookie, which the host keeps as a browser would.
    cookie: str = ""
    #: Held while getting a token, so that requests which are refused together ask the user once.
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    #: Whether a step is waiting for its guide.
    consulting: bool = False
