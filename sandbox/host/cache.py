"""One client's cached results. A client has one identity, so private results are safe here."""

import json
import time
from typing import Any

from sandbox.wire.knowledge import CHANGED_LISTS, LISTS
from sandbox.wire.trace import Message

_CACHEABLE = (*LISTS, "server/discover", "resources/read")


def _key(method: str, params: dict[str, Any]) -> tuple[str, str]:
    meaningful = {name: value for name, value in params.items() if name != "_meta"}
    return method, json.dumps(meaningful, sort_keys=True)


class Cache:
    def __init__(self) -> None:
        self._responses: dict[tuple[str, str], Message] = {}

    def store(self, method: str, params: dict[str, Any], response: Message) -> None:
        retried = "inputResponses" in params or "requestState" in params
        if method in _CACHEABLE and not retried:
            self._responses[_key(method, params)] = response

    def fresh(self, method: str, params: dict[str, Any]) -> tuple[Message, float] | None:
        """A response that may still be used, and for how many more seconds."""
        response = self._responses.get(_key(method, params))
        if response is None or response.result.get("resultType") != "complete":
            return None
        ttl = response.result.get("ttlMs")
        if type(ttl) is not int or ttl <= 0:
            return None
        # The bound keeps a huge integer from overflowing a float.
        left = response.at + min(ttl, 2**53) / 1000 - time.time()
        return (response, left) if left > 0 else None

    def clear(self) -> None:
        self._responses.clear()

    def invalidate(self, notification: Message) -> None:
        methods = CHANGED_LISTS.get(notification.method, ())
        if notification.method == "notifications/resources/updated":
            # The URI may name a part of what was read, so no read can be trusted.
            methods = ("resources/read",)
        if methods:
            kept = self._responses.items()
            self._responses = {key: value for key, value in kept if key[0] not in methods}
