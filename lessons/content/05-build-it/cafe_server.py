"""An MCP server on FastMCP, over stdio. Its cafés are made up."""

# region server
from typing import Literal

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

server = FastMCP("cafes", version="1.0.0", mask_error_details=True)

District = Literal["Belém", "Estrela", "Graça"]
CAFES = {
    "Estrela": ["O Jardim", "Nata da Estrela"],
    "Graça": ["O Miradouro"],
}


@server.tool(annotations={"readOnlyHint": True})
def find_cafes(district: District) -> list[str]:
    """Name the cafés that are open today in a district of Lisbon."""
    if district not in CAFES:
        others = " or ".join(CAFES)
        raise ToolError(f"Nothing is open in {district}. Try {others}.")
    return CAFES[district]


if __name__ == "__main__":
    server.run(show_banner=False)
# endregion
