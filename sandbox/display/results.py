"""A result as people read it. The server may have sent any shape at all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from sandbox.wire import jsontext
from sandbox.wire.knowledge import LISTS
from sandbox.wire.protocol import SERVER_INFO_KEY
from sandbox.wire.values import string

MAX_BLOCKS = 100

# An SVG in an <img> can run no script and fetch nothing.
_IMAGES = {"image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"}
_AUDIO = {"audio/wav", "audio/x-wav", "audio/mpeg", "audio/ogg", "audio/webm", "audio/mp4"}
_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")

#: The method that uses an item from each list.
_USED_BY = {
    "tools/list": "tools/call",
    "prompts/list": "prompts/get",
    "resources/list": "resources/read",
    "resources/templates/list": "resources/read",
}


@dataclass(frozen=True)
class Block:
    kind: Literal["text", "json", "image", "audio", "file", "offer"]
    #: The text, JSON text or `data:` address; for an offer, its description.
    content: str
    caption: str = ""
    #: An offer is something to pick and use next: `caption` names it, and this method takes it.
    method: str = ""


def _json(value: Any, caption: str = "") -> Block:
    return Block("json", jsontext.dumps(value), caption)


def _each(value: Any) -> list[Any]:
    return value[: MAX_BLOCKS + 1] if isinstance(value, list) else []


def _binary(data: str, media_type: Any, caption: str) -> Block:
    media_type = str(media_type or "application/octet-stream").lower()
    if not _BASE64.fullmatch(data):
        return Block("text", "These bytes are not valid Base64, so they can’t be shown.", caption)
    caption = " · ".join(
        filter(None, [caption, media_type, f"{len(data.rstrip('=')) * 3 // 4:,} bytes"])
    )
    if media_type in _IMAGES | _AUDIO:
        kind: Literal["image", "audio"] = "image" if media_type in _IMAGES else "audio"
        return Block(kind, f"data:{media_type};base64,{data}", caption)
    return Block("file", f"data:application/octet-stream;base64,{data}", caption)


def _resource(item: Any) -> Block:
    match item:
        case {"uri": str(uri), "text": str(text)}:
            return Block("text", text, uri)
        case {"uri": str(uri), "blob": str(blob)}:
            return _binary(blob, item.get("mimeType"), uri)
    return _json(item, "Unrecognised contents")


def _content(item: Any, caption: str = "") -> Block:
    match item:
        case {"type": "text", "text": str(text)}:
            return Block("text", text, caption)
        case {"type": "image" | "audio", "data": str(data)}:
            return _binary(data, item.get("mimeType"), caption)
        case {"type": "resource_link", "uri": str(uri)}:
            about = item.get("description") or item.get("name") or ""
            return Block("offer", str(about), uri, "resources/read")
        case {"type": "resource", "resource": resource}:
            return _resource(resource)
    return _json(item, "Unrecognised content")


def _repeats(item: Any, structured: Any) -> bool:
    """Whether this is the copy of structured content that a server sends for older clients."""
    text = jsontext.dig(item, "text")
    try:
        return isinstance(text, str) and bool(jsontext.loads(text) == structured)
    except jsontext.NotJson:
        return False


def _blocks(method: str, result: dict[str, Any]) -> Iterator[Block]:
    if result.get("resultType", "complete") != "complete":
        return
    if listing := LISTS.get(method):
        for item in _each(result.get(listing.key)):
            if name := string(item, listing.name):
                yield Block("offer", string(item, "description"), name, _USED_BY[method])
    elif method == "tools/call":
        has_structure, structured = "structuredContent" in result, result.get("structuredContent")
        for item in _each(result.get("content")):
            if not (has_structure and _repeats(item, structured)):
                yield _content(item)
        if has_structure:
            yield _json(structured, "structuredContent")
    elif method == "resources/read":
        yield from map(_resource, _each(result.get("contents")))
    elif method == "prompts/get":
        for turn in _each(result.get("messages")):
            yield _content(jsontext.dig(turn, "content"), str(jsontext.dig(turn, "role")))
    elif method == "server/discover":
        if isinstance(instructions := result.get("instructions"), str):
            yield Block("text", instructions, "instructions")
        yield _json(jsontext.dig(result, "_meta", SERVER_INFO_KEY), "serverInfo")
        yield _json(result.get("supportedVersions"), "supportedVersions")
        yield _json(result.get("capabilities"), "capabilities")


def blocks(method: str, result: dict[str, Any]) -> list[Block]:
    found = list(_blocks(method, result))
    if len(found) > MAX_BLOCKS:
        more = Block(
            "text", f"Only the first {MAX_BLOCKS} are shown here; the arrows hold them all."
        )
        found = [*found[:MAX_BLOCKS], more]
    if found and isinstance(cursor := result.get("nextCursor"), str):
        found.append(Block("text", cursor, "nextCursor: send it as cursor to get the next page"))
    return found or [_json({key: value for key, value in result.items() if key != "_meta"})]
