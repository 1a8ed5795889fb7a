"""A SCRIPTED STAND-IN for a model. It understands nothing, and needs no API key.

To use a real model, rewrite `ask_model` and keep the rest.
"""

from dataclasses import dataclass
from typing import Any, Literal

from mcp.types import Tool


# region shapes
@dataclass
class Call:
    name: str
    arguments: dict[str, Any]


@dataclass
class Turn:
    role: Literal["user", "model", "tool"]
    text: str = ""
    call: Call | None = None


# endregion

SCRIPT = [
    Call("trams__next_tram", {"line": "28E", "after": "09:00"}),  # Wrong on purpose.
    Call("trams__next_tram", {"line": "28", "after": "09:00"}),
    Call("cafes__find_cafes", {"district": "Estrela"}),
]


# region model
async def ask_model(conversation: list[Turn], tools: list[Tool]) -> Turn:
    """A real model goes here. Send it both; return its reply as a Turn."""
    done = sum(turn.role == "tool" for turn in conversation)
    if done < len(SCRIPT):
        return Turn("model", call=SCRIPT[done])
    return Turn("model", f"I saw {len(tools)} tools and {done} outcomes.")


# endregion
