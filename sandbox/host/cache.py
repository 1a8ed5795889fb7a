"""One client's cached results. A client has one identity, so private results are safe here."""

import json
import time
from typing import Any

from cachetools import LRUCache

from sandbox.host import limits
from sandbox.wire.knowledge import CHANGED_LISTS, LISTS
from sandbox.wire.trace import Message

_CACHEABLE = (*LISTS, "server/discover", "resources/read")


def _key(method: str, params: dict[str, Any]) -> tuple[str, str]:
    meaningful = {name: value for name, value in params.items() if name != "_meta"}
    return method, json.dumps(meaningful, sort_keys=True)


def _seconds_left(response: Message) -> float:
    ttl = response.result.get("ttlMs")
    if response.result.get("resultType") != "complete" or type(ttl) is not int or ttl <= 0:
        return 0
    # The bound keeps a huge integer from overflowing a float.
    return response.at + min(ttl, 2**53) / 1000 - time.time()


class Cache:
    def __init__(self) -> None:
        self._responses: LRUCache[tuple[str, str], Message] = LRUCache(limits.CACHED_RESULTS)

    def store(self, method: str, params: dict[str, Any], response: Message) -> None:
        if method not in _CACHEABLE or "inputResponses" in params or "requestState" in params:
            return
        if _seconds_left(response) > 0:
            self._responses[_key(method, params)] = response
        else:
            self._responses.pop(_key(method, params), None)

    def fresh(self, method: str, params: dict[str, Any]) -> tuple[Message, float] | None:
        """A response that may still be used, and for how many more seconds."""
        response = self._responses.get(_key(method, params))
        return (response, left) if response and (left := _seconds_left(response)) > 0 else None

    def clear(self) -> None:
        self._responses.clear()

    def invalidate(self, notification: Message) -> None:
        methods = CHANGED_LISTS.get(notification.method, ())
        if notification.method == "notifications/resources/updated":
            # The URI may name a part of what was read, so no read can be trusted.
            methods = ("resources/read",)
        if methods:
            for key in [key for key in self._responses if key[0] in methods]:
                del self._responses[key]
