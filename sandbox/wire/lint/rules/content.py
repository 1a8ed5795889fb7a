"""Content blocks, resources, prompts and icons."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import RESPONSES, Faults, Topic
from sandbox.wire.methods import LISTS
from sandbox.wire.protocol import INVALID_PARAMS, SERVER_INFO_KEY
from sandbox.wire.values import mapping, objects, show, string

TOPIC = Topic("Content, resources and prompts", lesson="resources")
rule = TOPIC.rule

_CARRIERS = ("tools/call", "prompts/get", "resources/read")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_NEVER_IN_URI = re.compile(r'[\x00-\x20"<>\\^`{|}]')
_MEDIA_TYPE = re.compile(r"[\w!#$&^.+-]+/[\w!#$&^.+-]+\s*(;.*)?")
_TEMPLATE = re.compile(r"(?:[^{}]|\{[^{}\s]+\})*+")


def _blocks(seen: Seen) -> list[dict[str, Any]]:
    spoken = [mapping(message, "content") for message in objects(seen.result, "messages")]
    return objects(seen.result, "content") + spoken


def _resources(seen: Seen) -> Iterator[dict[str, Any]]:
    yield from objects(seen.result, "contents") + objects(seen.result, "resources")
    for block in _blocks(seen):
        yield block if block.get("type") == "resource_link" else mapping(block, "resource")


def _media(seen: Seen) -> list[dict[str, Any]]:
    return [block for block in _blocks(seen) if block.get("type") in ("image", "audio")]


@rule(
    "must",
    "server/resources#security-considerations",
    "Binary data is Base64",
    "Send the bytes in standard Base64 with padding, and no `data:` prefix.",
    on="result",
    methods=_CARRIERS,
    lesson="tool-results",
)
def not_base64(seen: Seen) -> Faults:
    if b'"data"' not in seen.message.raw and b'"blob"' not in seen.message.raw:
        return
    encoded = [string(block, "data") for block in _media(seen)]
    for text in encoded + [string(resource, "blob") for resource in _resources(seen)]:
        try:
            base64.b64decode("".join(text.splitlines()), validate=True)
        except ValueError:
            yield f"{show(text)} is not Base64."


@rule(
    "must",
    "server/prompts#image-content",
    "Images and audio have a valid MIME type",
    "Give a type and a subtype, as in `image/png`.",
    on="result",
    methods=_CARRIERS,
    lesson="tool-results",
    needs=b"mimeType",
)
def mime_type(seen: Seen) -> Faults:
    for block in _media(seen):
        if isinstance(found := block.get("mimeType"), str) and not _MEDIA_TYPE.fullmatch(found):
            yield f"{show(found)} is not a MIME type."


@rule(
    "must",
    "server/resources#custom-uri-schemes",
    "A resource's URI is a URI",
    "Start with a scheme, as in `file:///notes.txt`, and percent-encode spaces.",
    on="result",
    methods=(*_CARRIERS, "resources/list", "resources/templates/list"),
    needs=b'"uri',
)
def resource_uri(seen: Seen) -> Faults:
    asked = seen.call.params.get("uri") if seen.call else None
    for uri in (resource.get("uri") for resource in _resources(seen)):
        if not isinstance(uri, str) or uri == asked:
            continue
        if not _SCHEME.match(uri):
            yield f"{show(uri)} has no scheme."
        elif stray := _NEVER_IN_URI.search(uri):
            yield f"{show(uri)} contains {show(stray[0])}."
    for template in objects(seen.result, "resourceTemplates"):
        if not _TEMPLATE.fullmatch(text := string(template, "uriTemplate")):
            yield f"The braces in {show(text)} don't make a URI template."


@rule(
    "should",
    "server/resources#error-handling",
    "A missing resource is error -32602",
    "Answer with error -32602. For a resource that exists but is empty, send an empty `text`.",
    on=RESPONSES,
    methods=("resources/read",),
    era="modern",
)
def missing_resource(seen: Seen) -> Faults:
    words = string(seen.error, "message").lower()
    missing = "resource not found" in words or "unknown resource" in words
    if seen.result.get("contents") == []:
        yield "`contents` is empty, which is forbidden if the resource does not exist."
    elif missing and seen.code not in (INVALID_PARAMS, -32002, None):
        yield f"The error says that the resource is missing, but its code is {seen.code}."


@rule(
    "should",
    "server/prompts#error-handling",
    "A prompt without its required arguments is error -32602",
    "Check the arguments, and answer with error -32602 if one is missing.",
    on=RESPONSES,
    methods=("prompts/get",),
    lesson="prompts",
)
def prompt_arguments(seen: Seen) -> Faults:
    call = seen.call
    if not call or call.refusals or seen.status > 400:
        return
    if "messages" not in seen.result and seen.code in (None, INVALID_PARAMS):
        return
    for argument in objects(seen.peer.listed("prompts/list", call), "arguments"):
        name = string(argument, "name")
        if argument.get("required") is True and name not in mapping(call.params, "arguments"):
            yield f"The required argument {show(name)} was missing, and the answer is not -32602."


@rule(
    "should",
    "basic/index#icons",
    "Icons come from `https:` or `data:`",
    "Serve the icon over HTTPS or embed it. Clients must reject unsafe schemes.",
    on="result",
    by="server",
    lesson="trust-boundaries",
    needs=b"icons",
)
def icon_scheme(seen: Seen) -> Faults:
    owners = [seen.meta.get(SERVER_INFO_KEY), seen.result.get("serverInfo")]
    for owner in owners + objects(seen.result, LISTS.get(seen.method, "content")):
        for source in (string(icon, "src") for icon in objects(owner, "icons")):
            if source and not source.lower().startswith(("https:", "http:", "data:")):
                yield f"An icon's source is {show(source)}."
