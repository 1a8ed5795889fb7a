"""An MCP server that can run as several copies. It quotes made-up fares, and stores nothing.

Give every copy the same secret in STATE_KEY, and its own port: python ticket_server.py 3001
"""

import os
import sys
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.caching import CacheHint
from mcp.server.mcpserver import Elicit, RequestStateSecurity, Resolve
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel, Field

# region server
shared_key = os.environ["STATE_KEY"]
server = MCPServer(
    "tickets",
    version="1.0.0",
    request_state_security=RequestStateSecurity(keys=[shared_key]),
    cache_hints={"tools/list": CacheHint(ttl_ms=300_000, scope="public")},
)
# endregion


# region ask
class Party(BaseModel):
    people: int = Field(ge=1, le=9)


def ask_party() -> Elicit[Party]:
    return Elicit("How many people are travelling?", Party)


@server.tool()
def quote_pass(
    days: Annotated[int, Field(ge=1, le=7)],
    party: Annotated[Party, Resolve(ask_party)],
) -> str:
    """Quote the price of tram passes. Asks the user for how many people."""
    return f"That comes to €{7 * days * party.people}."


# endregion


if __name__ == "__main__":
    # region run
    server.run(
        "streamable-http",
        port=int(sys.argv[1]),
        transport_security=TransportSecuritySettings(
            allowed_hosts=["tickets.example", "127.0.0.1:*"],
            allowed_origins=["https://tickets.example"],
        ),
    )
    # endregion
