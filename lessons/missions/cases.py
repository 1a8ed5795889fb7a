"""What a diagnosis can hide, and what a trace must hold to show each one."""

from lessons.missions.model import Case, Pattern
from reference_server import catalog

#: The linter's rule that each fault breaks.
_RULES = {
    "banner-on-stdout": "stdout-noise",
    "content-length-framing": "length-header",
    "wrong-content-type": "response-content-type",
    "no-result-type": "missing-result-type",
    "no-cache-hints": "cache-hints",
    "dangling-ref": "invalid-schema",
    "properties-as-array": "invalid-schema",
    "space-in-tool-name": "tool-name",
    "endless-cursor": "endless-cursor",
    "output-schema-unmet": "output-schema",
    "content-as-string": "result-shape",
    "retyped-id": "response-id",
    "duplicate-key": "duplicate-key",
    "undeclared-elicitation": "undeclared-capability",
    "retired-error-code": "retired-error-code",
    "nonsense": "not-json",
}
_SIGNS: dict[str, Pattern] = {
    **{fault: {"server_findings": rule} for fault, rule in _RULES.items()},
    "hangs": {"tool": "get_weather", "status": None, "failure": {"any": ["cancelled", "timeout"]}},
    "dies": {"tool": "get_weather", "failure": {"any": ["died", "nonsense"]}},
    "floods": {"tool": "get_weather", "notifications.length": {"at_least": 100}},
}

FAULTS = {
    name: Case(name, "broken", fault.title, fault.explanation, (_SIGNS[name],))
    for name, fault in catalog.FAULTS.items()
}

_MODERN = {"era": "modern", "ok": True}
_HANDSHAKE = {"method": "initialize", "transport": "http", "ok": True}

ERAS = {
    case.name: case
    for case in (
        Case(
            "modern",
            "mystery",
            "Only 2026-07-28",
            "It answers a request that stands alone, and turns down initialize.",
            (_MODERN, {"method": "initialize", "error": {"exists": True}}),
        ),
        Case(
            "dual",
            "mystery",
            "Both 2026-07-28 and the handshake",
            "It answers a request that stands alone, and it also accepts initialize.",
            (_MODERN, _HANDSHAKE),
        ),
        Case(
            "legacy",
            "mystery",
            "Only the handshake, over Streamable HTTP",
            "It turns down a request that stands alone, but a POST of initialize opens a session.",
            ({"era": "modern", "status": 400}, _HANDSHAKE),
        ),
        Case(
            "sse",
            "mystery",
            "Only the handshake, over HTTP+SSE",
            "It takes no POST at its address. A GET opens a stream that names another.",
            ({"http_method": "GET", "status": 200},),
        ),
    )
}
