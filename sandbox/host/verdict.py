"""Reads a finished exchange: is it an answer, which era does it show, and if neither, why not?"""

from sandbox.host.exchange import Exchange, same_id
from sandbox.host.requests import Failure
from sandbox.wire import jsontext, protocol

_MODERN_CODES = (
    protocol.HEADER_MISMATCH,
    protocol.MISSING_CAPABILITY,
    protocol.UNSUPPORTED_VERSION,
)
#: Older servers use these codes too, but only a modern one pairs them with these statuses.
_MODERN_PAIRS = ((404, protocol.METHOD_NOT_FOUND), (400, protocol.INVALID_PARAMS))
#: These come from whatever guards a server, in any era.
_SAYS_NOTHING = (401, 403, 407, 408, 413, 429, 431)

_ADVICE = {
    403: "The server refuses this caller. Check the Origin header and, if it wants a token, "
    "the token's scopes.",
    404: "There is no MCP endpoint at this path. Check the address, which often ends in /mcp.",
    405: "The address does not take this HTTP method. An MCP endpoint takes POST.",
    406: "Accept must list both application/json and text/event-stream.",
    413: "The server wants a smaller request.",
    415: "Content-Type must be application/json.",
    429: "The server wants fewer requests. Wait, then try again.",
}


def is_modern(exchange: Exchange) -> bool:
    code = exchange.error.get("code")
    answered = exchange.response is not None and exchange.response.kind == "result"
    return answered or code in _MODERN_CODES or (exchange.status, code) in _MODERN_PAIRS


def is_legacy(exchange: Exchange) -> bool:
    """Whether a modern request was turned down in a way that calls for `initialize`."""
    if is_modern(exchange):
        return False
    if exchange.request.transport == "stdio":
        silent = exchange.failure is not None and exchange.failure.cause == "timeout"
        return silent or bool(exchange.error)
    if exchange.status == 200:
        return exchange.request.method == "server/discover" and bool(exchange.error)
    return exchange.status in range(400, 500) and exchange.status not in _SAYS_NOTHING


def status_failure(exchange: Exchange) -> Failure | None:
    """What an HTTP status means, unless it is a success or a JSON-RPC error explains it."""
    head = exchange.response.http if exchange.response else None
    if head is None or head.status in range(200, 300):
        return None
    answered = f"The server answered with HTTP {head.status}"
    if head.status in range(300, 400):
        target = head.get("location") or "an address that it did not name"
        return Failure(
            "redirect",
            f"{answered}, a redirect to {target}. The host does not follow redirects: "
            "if you trust that address, connect to it instead.",
        )
    if head.status == 401:
        oauth = "resource_metadata" in (head.get("www-authenticate") or "")
        source = " from the OAuth authorization server that its challenge leads to" if oauth else ""
        return Failure(
            "unauthorised",
            f"{answered}: it wants a valid access token. Get one{source}, "
            "and send it as Authorization: Bearer TOKEN.",
        )
    if exchange.error:
        return None
    otherwise = "Its own log should say why." if head.status >= 500 else "Its body may say why."
    return Failure(
        "unauthorised" if head.status == 403 else "status",
        f"{answered} and no JSON-RPC error. {_ADVICE.get(head.status, otherwise)}",
    )


def refused_handshake(exchange: Exchange) -> Failure:
    advice = f"It may speak only {protocol.REVISION} or later, which has no handshake."
    if exchange.status == 404 and not is_modern(exchange):
        advice = _ADVICE[404]
    words = str(exchange.error.get("message"))[:200]
    return Failure("era", f"The server answered `initialize` with the error “{words}”. {advice}")


def failure_of(exchange: Exchange) -> Failure | None:
    """Why the exchange holds no usable answer. None if it does, or if it needed none."""
    if failure := exchange.failure or status_failure(exchange):
        return failure
    sentence = _nonsense(exchange) if exchange.request.kind == "request" else None
    return Failure("nonsense", sentence) if sentence else None


def _nonsense(exchange: Exchange) -> str | None:
    request, response = exchange.request, exchange.response
    if response is None or response.kind == "empty":
        return "The server accepted the request but sent no answer to it."
    if response.sse_event and response.kind in ("request", "notification"):
        return "The server closed the stream without answering the request."
    if response.http and response.http.media_type == "text/html":
        return "The server sent a web page, not JSON-RPC. Check the path, which often ends in /mcp."
    if response.json_error:
        return f"The server's answer is not JSON: {response.json_error}."
    if response.kind not in ("result", "error"):
        return "The server's answer is JSON, but not a JSON-RPC response with a result or an error."
    if not isinstance(response.json[response.kind], dict):
        return f"The `{response.kind}` in the server's answer is not an object."
    if not same_id(response.id, request.id) and not (response.error and response.id is None):
        return (
            f"The request's id was {jsontext.dumps(request.id)[:80]} but the answer's is "
            f"{jsontext.dumps(response.id)[:80]}, so the host can't accept it."
        )
    return None
