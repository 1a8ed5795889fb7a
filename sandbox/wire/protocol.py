"""Names that the specification fixes, and addresses within it."""

from http import HTTPStatus

REVISION = "2026-07-28"
#: Those that open with a handshake, oldest first.
LEGACY_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
CLIENT_INFO_KEY = "io.modelcontextprotocol/clientInfo"
SERVER_INFO_KEY = "io.modelcontextprotocol/serverInfo"
LOG_LEVEL_KEY = "io.modelcontextprotocol/logLevel"
SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId"
TASKS_EXTENSION = "io.modelcontextprotocol/tasks"

SSE = "text/event-stream"
STATUS_PHRASES = {status.value: status.phrase for status in HTTPStatus}

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
HEADER_MISMATCH = -32020
MISSING_CAPABILITY = -32021
UNSUPPORTED_VERSION = -32022

ERROR_NAMES = {
    PARSE_ERROR: "Parse error",
    INVALID_REQUEST: "Invalid request",
    METHOD_NOT_FOUND: "Method not found",
    INVALID_PARAMS: "Invalid params",
    INTERNAL_ERROR: "Internal error",
    HEADER_MISMATCH: "Header mismatch",
    MISSING_CAPABILITY: "Missing client capability",
    UNSUPPORTED_VERSION: "Unsupported version",
}


def spec_url(address: str) -> str:
    """The public page for an address such as `server/tools#error-handling`.

    An address that starts with `/` is elsewhere on the same site: `/extensions/tasks/overview`.
    """
    path = address if address.startswith("/") else f"/specification/{REVISION}/{address}"
    return f"https://modelcontextprotocol.io{path}"
