"""An MCP server on the official Python SDK. Its timetable is made up.

Run it with no arguments for stdio, or with a port number for Streamable HTTP.
"""

import sys
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

# region server
server = MCPServer("trams", version="1.0.0", instructions="Tram times for Lisbon.")

ROUTES = {"15": "Figueira to Belém", "28": "Graça to Estrela"}
TIMES = {"15": ["08:10", "12:40", "18:10"], "28": ["07:30", "09:45", "21:15"]}
# endregion


# region tool
class Departure(BaseModel):
    route: str
    leaves: str


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def next_tram(
    line: Annotated[str, Field(description="The line's number, such as 28")],
    after: Annotated[
        str, Field(description="24-hour time, HH:MM", pattern="^([01][0-9]|2[0-3]):[0-5][0-9]$")
    ],
) -> Departure:
    """Find the first tram on a line that leaves at or after a given time."""
    if line not in TIMES:
        raise ToolError(f"There is no line {line}. Choose from {', '.join(TIMES)}.")
    later = [time for time in TIMES[line] if time >= after]
    if not later:
        raise ToolError(f"The last tram on line {line} leaves at {TIMES[line][-1]}.")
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
    return f"Plan a day in Lisbon for someone who loves {interest}. Check each tram's time."


# endregion


# region run
if __name__ == "__main__":
    if len(sys.argv) > 1:
        server.run("streamable-http", port=int(sys.argv[1]))
    else:
        server.run("stdio")
# endregion
