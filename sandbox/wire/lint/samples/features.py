"""Examples for tools, content and lists."""

from typing import Any

from sandbox.wire.lint.samples.kit import (
    FRESH,
    OMIT,
    Sample,
    Script,
    answer,
    call,
    error,
    listing,
    request,
    result,
    taking,
    tool,
)

_JAR = tool(inputSchema=taking(jar={"type": "string"}))
_GRAMS = tool(outputSchema=taking(grams={"type": "number"}))
_RECIPE = {"name": "recipe", "arguments": [{"name": "dish", "required": True}]}
_STIR = tool(name="stir")


def _image(data: str = "iVBORw0K", kind: str = "image/png") -> Script:
    return [call(), answer(content=[{"type": "image", "data": data, "mimeType": kind}])]


def _name(bad: str, good: str) -> Sample:
    return Sample(lambda name: listing(tool(name=name)), bad, good)


def _two_pages(cursor: str = "p2", **second: Any) -> Script:
    return [*listing(tool(), nextCursor="p2"), *listing(_STIR, id=2, cursor=cursor, **second)]


SAMPLES = {
    "invalid-schema": Sample(
        lambda value: listing(tool(inputSchema={"type": "object", "properties": value})), [], {}
    ),
    "unusable-schema": Sample(
        lambda jar: listing(tool(inputSchema=taking(jar=jar))),
        {"$ref": "https://example.com/jar.json"},
        {"type": "string"},
    ),
    "schema-check-abandoned": Sample(
        lambda pattern: [
            *listing(tool(inputSchema=taking(jar={"pattern": pattern}))),
            call(2, arguments={"jar": "rice"}),
        ],
        "^([a-z]{999}){999}$",
        "^[a-z]+$",
    ),
    "tool-name": _name("weigh jar", "weigh_jar"),
    "unportable-tool-name": _name("pantry.weigh", "pantry_weigh"),
    "duplicate-tool": Sample(lambda name: listing(tool(), tool(name=name)), "weigh", "stir"),
    "invalid-arguments": Sample(
        lambda jar: [*listing(_JAR), call(2, arguments={"jar": jar})], 7, "rice"
    ),
    "bad-arguments-served": Sample(
        lambda failed: [*listing(_JAR), call(2, arguments={"jar": 7}), answer(2, isError=failed)],
        False,
        True,
    ),
    "unknown-tool": Sample(
        lambda last: [*listing(tool()), call(2, name="stir"), last],
        answer(2, isError=True),
        error(-32602, 2, "Unknown tool"),
    ),
    "output-schema": Sample(
        lambda grams: [*listing(_GRAMS), call(2), answer(2, structuredContent={"grams": grams})],
        "410",
        410,
    ),
    "structured-without-text": Sample(
        lambda content: [call(), answer(content=content, structuredContent={"grams": 410})],
        [],
        [{"type": "text", "text": '{"grams":410}'}],
    ),
    "not-base64": Sample(_image, "data:image/png;base64,iVBORw0K", "iVBORw0K"),
    "mime-type": Sample(lambda kind: _image(kind=kind), "png", "image/png"),
    "resource-uri": Sample(
        lambda uri: [
            request("resources/list"),
            result(resources=[{"name": "notes", "uri": uri}], **FRESH),
        ],
        "/notes.txt",
        "file:///notes.txt",
    ),
    "missing-resource": Sample(
        lambda last: [request("resources/read", uri="jar://none"), last],
        result(contents=[], **FRESH),
        error(-32602),
    ),
    "prompt-arguments": Sample(
        lambda code: [
            request("prompts/list"),
            result(prompts=[_RECIPE], **FRESH),
            request("prompts/get", 2, name="recipe"),
            error(code, 2),
        ],
        -32603,
        -32602,
    ),
    "icon-scheme": Sample(
        lambda source: listing(tool(icons=[{"src": source}])),
        "file:///scale.png",
        "https://example.com/scale.png",
    ),
    "cache-hints": Sample(lambda ttl: listing(tool(), ttlMs=ttl), OMIT, 60_000),
    "mixed-cache-scope": Sample(lambda scope: _two_pages(cacheScope=scope), "public", "private"),
    "invented-cursor": Sample(lambda cursor: _two_pages(cursor)[:3], "p3", "p2"),
    "endless-cursor": Sample(lambda cursor: _two_pages(nextCursor=cursor), "p2", OMIT),
    "empty-cursor": Sample(lambda cursor: listing(tool(), nextCursor=cursor), "", OMIT),
    "unstable-order": Sample(
        lambda tools: [*listing(_STIR, tool()), *listing(*tools, id=2)],
        [tool(), _STIR],
        [_STIR, tool()],
    ),
}
