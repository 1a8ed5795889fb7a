"""What the clients of one host share."""

import asyncio
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from sandbox.host.capabilities import DEFAULT_CAPABILITIES
from sandbox.host.connections import Connections, to_bundled
from sandbox.host.consent import Grants
from sandbox.host.envelope import Envelopes
from sandbox.host.oauth.authoriser import Authoriser
from sandbox.host.servers import HttpServer
from sandbox.host.user import User
from sandbox.wire.knowledge import Knowledge
from sandbox.wire.trace import Trace

#: `legacy` is the `initialize` handshake over Streamable HTTP or stdio; `sse` is HTTP+SSE.
Era = Literal["modern", "legacy", "sse"]
EraChoice = Literal["auto"] | Era


@dataclass(eq=False)
class Context:
    trace: Trace
    user: User
    #: Keys of `CAPABILITIES`. A change applies from the next request.
    capabilities: set[str] = field(default_factory=lambda: set(DEFAULT_CAPABILITIES))
    knowledge: Knowledge = field(default_factory=Knowledge)
    grants: Grants = field(default_factory=Grants)
    envelopes: Envelopes = field(default_factory=Envelopes)
    connections: Connections = field(default_factory=Connections)
    #: By URL, not by origin as the specification has it: the bundled servers share one origin.
    eras: dict[str, Era] = field(default_factory=dict)

    @cached_property
    def authoriser(self) -> Authoriser:
        return Authoriser(self.connections_to)

    def connections_to(self, server: HttpServer) -> Connections:
        return to_bundled(asyncio.get_running_loop()) if server.is_bundled else self.connections
