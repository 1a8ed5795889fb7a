"""What the request form is about, and how its value becomes a request's `params`."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sandbox.wire.knowledge import ServerKnowledge
from sandbox.wire.values import string


def _object(required: dict[str, Any], optional: dict[str, Any] | None = None) -> dict[str, Any]:
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required)}


def _text(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


_PAGE = _object({}, {"cursor": _text("The nextCursor of an earlier page.")})
_TASK = {"taskId": _text("From the result that created the task.")}
_ARGUMENTS = {"arguments": {"type": "object"}}
_CHANGES = {
    "resourceSubscriptions": {"type": "array", "items": _text("A resource’s URI.")},
    "toolsListChanged": {"type": "boolean", "default": True},
    "resourcesListChanged": {"type": "boolean"},
    "promptsListChanged": {"type": "boolean"},
}

#: What each method is for, and a form for its `params`.
METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "server/discover": ("Ask which versions and capabilities the server has.", _object({})),
    "tools/list": ("Ask the server which tools it offers.", _PAGE),
    "tools/call": (
        "Call a tool by name. Pick it from a list instead, and you get a form for its arguments.",
        _object({"name": _text("The tool’s name.")}, _ARGUMENTS),
    ),
    "resources/list": ("Ask the server which resources it offers.", _PAGE),
    "resources/templates/list": ("Ask for the patterns from which URIs can be made.", _PAGE),
    "resources/read": ("Read a resource.", _object({"uri": _text("The resource’s address.")})),
    "prompts/list": ("Ask the server which prompts it offers.", _PAGE),
    "prompts/get": (
        "Fill in a prompt, and get its messages.",
        _object({"name": _text("The prompt’s name.")}, _ARGUMENTS),
    ),
    "subscriptions/listen": (
        "Open a stream of change notifications. It stays open while you send other requests.",
        _object({"notifications": _object({}, _CHANGES)}),
    ),
    "tasks/get": ("Ask how a task is getting on.", _object(_TASK)),
    "tasks/update": (
        "Give a task the input that it is waiting for.",
        _object(_TASK | {"inputResponses": {"type": "object"}}),
    ),
    "tasks/cancel": ("Ask the server to stop a task.", _object(_TASK)),
}


@dataclass(frozen=True)
class Subject:
    server: str
    method: str
    description: str
    schema: Any
    params: Callable[[Any], dict[str, Any]] = dict
    #: The tool, prompt, resource or template, if one was picked.
    name: str = ""
    definition: dict[str, Any] | None = None
    #: What `completion/complete` calls it, if its arguments can be completed.
    ref: dict[str, str] | None = None

    @property
    def edition(self) -> str:
        """Changes when the server's schema does, which a form that is already open can't know."""
        schema = self.definition and self.schema
        return hashlib.sha256(repr(schema).encode()).hexdigest()[:16]

    @property
    def cacheable(self) -> bool:
        return self.method.endswith(("/list", "/read", "/discover"))


def _prompt_schema(prompt: dict[str, Any]) -> dict[str, Any]:
    given = prompt.get("arguments")
    groups: dict[bool, dict[str, Any]] = {True: {}, False: {}}
    for argument in given if isinstance(given, list) else []:
        if isinstance(argument, dict) and isinstance(argument.get("name"), str):
            about = _text(string(argument, "description"))
            groups[argument.get("required") is True][argument["name"]] = about
    return _object(groups[True], groups[False])


def _template(server: str, name: str, definition: dict[str, Any]) -> Subject:
    # Imported here because the SDK is slow to load, and no page should wait for it.
    from mcp.shared.uri_template import InvalidUriTemplate, UriTemplate

    about = string(definition, "description")
    try:
        template = UriTemplate.parse(name)
    except InvalidUriTemplate:
        uri = _text("This template can’t be read, so write the address out.") | {"default": name}
        return Subject(server, "resources/read", about, _object({"uri": uri}), name=name)
    variables = {variable: {"type": "string"} for variable in template.variable_names}
    return Subject(
        server,
        "resources/read",
        about,
        _object({}, variables),
        lambda value: {
            "uri": template.expand({key: str(value[key]) for key in variables & value.keys()})
        },
        name,
        definition,
        {"type": "ref/resource", "uri": name},
    )


def subject_for(server: str, method: str, name: str, known: ServerKnowledge) -> Subject:
    """A form for the named tool, prompt or resource, or else for the method's own `params`."""

    def picked(definition: dict[str, Any], schema: Any, ref: dict[str, str] | None) -> Subject:
        about = string(definition, "description")
        return Subject(server, method, about, schema, with_name, name, definition, ref)

    def with_name(arguments: Any) -> dict[str, Any]:
        return {"name": name, "arguments": arguments}

    if method == "tools/call" and name in known.tools:
        return picked(known.tools[name], known.tools[name].get("inputSchema"), None)
    if method == "prompts/get" and name in known.prompts:
        prompt = known.prompts[name]
        return picked(prompt, _prompt_schema(prompt), {"type": "ref/prompt", "name": name})
    if method == "resources/read" and name in known.templates:
        return _template(server, name, known.templates[name])
    about, schema = METHODS[method]
    if name and schema["required"]:
        first = schema["required"][0]
        filled = {first: schema["properties"][first] | {"default": name}}
        schema = schema | {"properties": schema["properties"] | filled}
    listed = known.resources.get(name) if method == "resources/read" else None
    if listed:
        return Subject(server, method, string(listed, "description"), schema, name=name)
    return Subject(server, method, about, schema)
