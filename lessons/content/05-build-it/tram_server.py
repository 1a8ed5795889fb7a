"""An MCP server on the official Python SDK. Its timetable is made up.

Run it with no arguments for stdio, or with a port number for Streamable HTTP.
"""

# region server
import sys
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

server = MCPServer("trams", version="1.0.0")

ROUTES = {"15": "Figueira to Belém", "28": "Graça to Estrela"}
TIMES = {"15": ["08:10", "18:10"], "28": ["07:30", "09:45", "21:15"]}
CLOCK = "^([01][0-9]|2[0-3]):[0-5][0-9]$"
# endregion


# region tool
class Departure(BaseModel):
    route: str
    leaves: str


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def next_tram(
    line: Annotated[str, Field(description="A line number, such as 28")],
    after: Annotated[str, Field(description="24-hour HH:MM", pattern=CLOCK)],
) -> Departure:
    """Find the first tram on a line at or after a given time."""
    if line not in TIMES:
        raise ToolError(f"No line {line}. Try {' or '.join(TIMES)}.")
    later = [time for time in TIMES[line] if time >= after]
    if not later:
        raise ToolError(f"The last one leaves at {TIMES[line][-1]}.")
    return Departure(route=ROUTES[line], leaves=later[0])


# endregion


# region resource-and-prompt
@server.resource("trams://lines", mime_type="text/plain")
def lines() -> str:
    """Every tram line, and where it runs."""
    return "\n".join(f"{line}: {route}" for line, route in ROUTES.items())


@server.prompt()
def day_out(interest: str) -> str:
    """Plan a day in Lisbon by tram."""
    return f"I love {interest}. Plan my day in Lisbon, with tram times."


# endregion


# region run
if __name__ == "__main__":
    if len(sys.argv) > 1:
        server.run("streamable-http", port=int(sys.argv[1]))
    else:
        server.run("stdio")
# endregion
