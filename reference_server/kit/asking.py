"""Asking the client for input in the middle of a call, with `input_required` rounds.

The SDK's `Resolve` does this for forms in both eras. These helpers leave the rounds in plain
sight, and cover URL mode too.
"""

from typing import Any, TypeVar

from mcp import MCPError
from mcp.server.elicitation import render_elicitation_schema
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import (
    INVALID_REQUEST,
    MISSING_REQUIRED_CLIENT_CAPABILITY,
    ClientCapabilities,
    CreateMessageRequest,
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitRequestURLParams,
    ElicitResult,
    InputRequest,
    InputRequests,
    InputRequiredResult,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError

Form = TypeVar("Form", bound=BaseModel)


def form(message: str, fields: type[BaseModel]) -> ElicitRequest:
    schema = render_elicitation_schema(fields)
    return ElicitRequest(params=ElicitRequestFormParams(message=message, requested_schema=schema))


def link(message: str, url: str) -> ElicitRequest:
    return ElicitRequest(params=ElicitRequestURLParams(message=message, url=url))


def lacking(ctx: Context, request: InputRequest) -> dict[str, Any]:
    """The capability that a request needs, if the client has not declared it."""
    declared = ctx.client_capabilities or ClientCapabilities()
    if isinstance(request, ElicitRequest):
        modes = declared.elicitation
        if request.params.mode == "url":
            return {} if modes and modes.url is not None else {"elicitation": {"url": {}}}
        # An empty `elicitation` means forms.
        takes_forms = modes is not None and (modes.form is not None or modes.url is None)
        return {} if takes_forms else {"elicitation": {"form": {}}}
    name = "sampling" if isinstance(request, CreateMessageRequest) else "roots"
    return {} if getattr(declared, name) is not None else {name: {}}


def require(ctx: Context, requests: InputRequests) -> None:
    needed = {key: value for one in requests.values() for key, value in lacking(ctx, one).items()}
    if needed:
        raise MCPError(
            MISSING_REQUIRED_CLIENT_CAPABILITY,
            f"This call needs a client that declares {' and '.join(needed)}.",
            {"requiredCapabilities": needed},
        )


def ask(ctx: Context, requests: InputRequests, state: str | None = None) -> InputRequiredResult:
    """End this round. The SDK seals `state`, and ties it to the user, the call and a deadline."""
    if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        raise MCPError(INVALID_REQUEST, "This call needs revision 2026-07-28 of MCP.")
    require(ctx, requests)
    return InputRequiredResult(input_requests=requests, request_state=state)


def accepted(ctx: Context, key: str) -> ElicitResult | None:
    """The user's yes, or None if they have not answered. A refusal ends the call."""
    response = (ctx.input_responses or {}).get(key)
    if not isinstance(response, ElicitResult):
        return None
    if response.action != "accept":
        choice = "declined" if response.action == "decline" else "cancelled"
        raise ToolError(f"The user {choice}, so nothing was done.")
    return response


def answer(ctx: Context, key: str, fields: type[Form]) -> Form | None:
    """The filled form, or None if it is missing or does not fit, and so must be asked for."""
    response = accepted(ctx, key)
    try:
        return fields.model_validate(response.content) if response else None
    except ValidationError:
        return None
