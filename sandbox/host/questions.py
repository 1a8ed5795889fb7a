"""Puts a server's input requests to the user, whether they came in a result or as requests."""

from typing import Any

from sandbox.host import limits
from sandbox.host.capabilities import covers
from sandbox.host.exchange import Flow
from sandbox.host.requests import Failure
from sandbox.host.user import InputRequest, User
from sandbox.wire.jsontext import dig

_ASKS = {
    "elicitation/create": "The server asks the user for input",
    "sampling/createMessage": "The server asks for a reply from the model",
    "roots/list": "The server asks which folders it may work in",
}
_ACTIONS = {"accept": "Accepted", "decline": "Declined", "cancel": "Cancelled"}


async def ask(
    user: User, key: str, method: str, params: dict[str, Any], flow: Flow
) -> dict[str, Any]:
    message = params.get("message")
    text = message if isinstance(message, str) and message else _ASKS[method]
    flow.event("question", text, key=key, method=method, params=params)
    response = await user.answer(InputRequest(flow.server, key, method, params, flow.seq))
    text = _ACTIONS.get(str(response.get("action")), "Answered")
    flow.event("answer", text, key=key, response=response)
    return response


async def ask_all(user: User, requests: Any, declared: Any, flow: Flow) -> dict[str, Any]:
    """The `inputResponses` for some `inputRequests`. If one can't be asked, none is."""
    if not isinstance(requests, dict):
        raise Failure("nonsense", "The server's `inputRequests` is not an object.")
    if len(requests) > limits.QUESTIONS:
        raise Failure(
            "limit",
            f"The server asked {len(requests)} questions at once. "
            f"The host puts at most {limits.QUESTIONS} to the user.",
        )
    questions = []
    for key, request in requests.items():
        method, params = dig(request, "method"), dig(request, "params") or {}
        if method not in list(_ASKS) or not isinstance(params, dict):
            raise Failure(
                "nonsense",
                f"The server's input request “{key[:80]}” is not a well-formed elicitation, "
                "sampling or roots request.",
            )
        if not covers(declared, method, params):
            raise Failure(
                "capability",
                f"The server asked for {method} in a form that the request did not declare, so "
                "the host gave no answer. Switch that capability on to let the server ask.",
            )
        questions.append((key, method, params))
    return {key: await ask(user, key, method, params, flow) for key, method, params in questions}
