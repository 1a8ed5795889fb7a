"""The parts of a message that the host writes: the envelope, `_meta` and the headers."""

import hashlib
import secrets
from collections.abc import Set
from importlib.metadata import version
from typing import Any

from sandbox.host.capabilities import declare
from sandbox.wire import jsontext, protocol
from sandbox.wire.trace import Headers

CLIENT_INFO = {"name": "wirelab", "version": version("wirelab")}
LOG_LEVEL = "debug"
#: Drafts that were never sent leave gaps among a stored trace's ids, but hardly one this wide.
_CLOSE = 100

JSON_HEADERS: Headers = (
    ("Content-Type", "application/json"),
    ("Accept", "application/json, text/event-stream"),
)
STREAM_HEADERS: Headers = (("Accept", "text/event-stream"),)


def encode(body: Any, *, indent: int | None = None) -> bytes:
    # Half a surrogate pair has no UTF-8, but its backslash form is a JSON escape.
    return jsontext.dumps(body, indent=indent).encode(errors="backslashreplace")


class Envelopes:
    """Writes one host's messages, never giving out an id that the trace has seen."""

    def __init__(self) -> None:
        self._last_id = 0
        self._taken: set[int] = set()
        self._salt = secrets.token_bytes(16)

    def reserve(self, request_id: Any) -> None:
        """Count on from an id that is close ahead. Remember a far one, to step over it later."""
        if type(request_id) is not int or request_id <= self._last_id:
            return
        if request_id <= self._last_id + _CLOSE:
            self._last_id = request_id
        else:
            self._taken.add(request_id)

    def _fresh_id(self) -> int:
        self._last_id += 1
        while self._last_id in self._taken:
            self._taken.remove(self._last_id)
            self._last_id += 1
        return self._last_id

    def write(
        self, method: str, params: dict[str, Any], enabled: Set[str], *, modern: bool, flow: int
    ) -> dict[str, Any]:
        """A request or a notification. A `_meta` among `params` is laid over the host's own."""
        if method.startswith("notifications/"):
            return {"jsonrpc": "2.0", "method": method} | ({"params": params} if params else {})
        request_id = self._fresh_id()
        meta: dict[str, Any] = {}
        if modern:
            meta[protocol.VERSION_KEY] = protocol.REVISION
            meta[protocol.CLIENT_INFO_KEY] = CLIENT_INFO
            meta[protocol.CAPABILITIES_KEY] = declare(enabled, modern=True)
            if "logging" in enabled:
                meta[protocol.LOG_LEVEL_KEY] = LOG_LEVEL
        if "progress" in enabled and method == "tools/call":
            meta["progressToken"] = f"progress-{request_id}"
        if "tracing" in enabled:
            # One W3C trace for the whole operation, and one span for each of its requests.
            trace_id = hashlib.sha256(self._salt + str(flow).encode()).hexdigest()[:32]
            meta["traceparent"] = f"00-{trace_id}-{secrets.token_hex(8)}-01"
        given = params.get("_meta", {})
        if meta and isinstance(given, dict):
            params = params | {"_meta": meta | given}
        body = {"jsonrpc": "2.0", "id": request_id, "method": method}
        return body | ({"params": params} if params else {})
