"""Reading a request's body ahead of the app that it is meant for. Cheap to import: no SDK."""

from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

MAX_BYTES = 1024 * 1024


async def read_body(receive: Receive) -> bytes:
    """The request's body, or just enough of it to show that it is too long."""
    body = bytearray()
    while len(body) <= MAX_BYTES:
        event = await receive()
        if event["type"] == "http.disconnect":
            raise ClientDisconnect
        body += event.get("body", b"")
        if not event.get("more_body"):
            break
    return bytes(body)


def replay(body: bytes, receive: Receive) -> Receive:
    """Let the next app read a body that has been read already."""
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return waiting.pop() if waiting else await receive()

    return receive_again
