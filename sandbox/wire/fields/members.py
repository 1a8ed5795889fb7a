"""What each member of an MCP message is for."""

#: By `parent.key`, or else by `key`. The top has no parent; `*` is a key that a server chose.
MEMBERS = {
    # The envelope.
    ".jsonrpc": 'The version of JSON-RPC, which is always "2.0" and is not the MCP revision.',
    ".id": "Ties a response to its request: the sender picks it, and the response repeats it.",
    ".method": "What the sender is asking for or announcing.",
    ".params": "The inputs of the method.",
    ".result": "The answer to a request that the receiver was able to handle.",
    ".error": "Sent in place of a result when the request itself could not be handled.",
    "error.code": "An integer that tells a program which kind of error this is.",
    "error.message": "A short description of the error, for people.",
    "error.data": "More about the error, in a form that depends on its code.",
    "data.supported": "The protocol versions that the server would accept.",
    "data.uri": "The resource that could not be read.",
    "data.requested": "The protocol version that the server refused.",
    "data.requiredCapabilities": "The capabilities that the client must declare for this request.",
    "resultType": "Whether the result is final, asks for input or stands for a task.",
    # Metadata.
    "_meta": "Facts about the message, kept apart from the method's own data.",
    "_meta.io.modelcontextprotocol/protocolVersion": (
        "The revision that this request speaks, which every request states afresh."
    ),
    "_meta.io.modelcontextprotocol/clientCapabilities": (
        "What the client can do for this request; the server may rely on nothing else."
    ),
    "_meta.io.modelcontextprotocol/clientInfo": (
        "The client's own account of its name and version, which proves nothing."
    ),
    "_meta.io.modelcontextprotocol/serverInfo": (
        "The server's own account of its name and version, which proves nothing."
    ),
    "_meta.io.modelcontextprotocol/logLevel": (
        "Asks for log messages of this severity or worse while this request runs."
    ),
    "_meta.io.modelcontextprotocol/subscriptionId": (
        "The id of the subscriptions/listen request that this message belongs to."
    ),
    "_meta.progressToken": "Asks for progress notifications, each of which will carry this token.",
    "_meta.traceparent": "W3C trace context, which links this message into a distributed trace.",
    "_meta.tracestate": "Tracing vendors' own data, which travels with traceparent.",
    "_meta.baggage": "W3C baggage: names and values that follow a trace from service to service.",
    "_meta.ui": "MCP Apps: how this item relates to an interactive view.",
    "io.modelcontextprotocol/clientInfo.name": (
        "The client program's name, for logs and display only."
    ),
    "io.modelcontextprotocol/serverInfo.name": (
        "The server program's name, which need not be unique."
    ),
    "version": "The program's own version, not the protocol's.",
    "websiteUrl": "A page about the program.",
    # Discovery, the older handshake and capabilities.
    "supportedVersions": "The protocol versions that a client may name in its requests.",
    "instructions": "The server's advice on how to use it, which a host may give to the model.",
    "protocolVersion": "In the older handshake, the revision that is offered or agreed.",
    "clientInfo": "In the older handshake, the client's own account of its name and version.",
    "serverInfo": "In the older handshake, the server's own account of its name and version.",
    "capabilities": "The optional features that the sender supports.",
    "capabilities.tools": "The server offers tools.",
    "capabilities.resources": "The server offers resources.",
    "capabilities.prompts": "The server offers prompts.",
    "completions": "The server can suggest values for the arguments of prompts and templates.",
    "logging": "The server can send log messages, a feature that is deprecated.",
    "listChanged": "Whether the sender will announce changes to this list.",
    "subscribe": "Whether the server can announce changes to individual resources.",
    "elicitation": "The client can put a server's questions to the user.",
    "elicitation.form": "The client can show a form.",
    "elicitation.url": "The client can send the user to a web page.",
    "sampling": "The client can ask its model on a server's behalf, a feature that is deprecated.",
    "sampling.tools": "The client lets its model use a server's tools during sampling.",
    "sampling.context": "The client can add context from servers to a sampling request.",
    "capabilities.roots": "The client can say which folders the server should work in.",
    "io.modelcontextprotocol/clientCapabilities.roots": (
        "The client can say which folders to work in, a feature that is deprecated."
    ),
    "extensions": "The extensions that the sender supports, each with its settings.",
    "extensions.io.modelcontextprotocol/tasks": (
        "The Tasks extension, with which a slow call returns a handle to poll."
    ),
    "extensions.io.modelcontextprotocol/ui": (
        "The MCP Apps extension, with which a tool can come with an interactive view."
    ),
    "experimental": "Features outside the specification, which both sides must know by agreement.",
    # Lists and caching.
    "cursor": "Asks for the page that an earlier nextCursor pointed to.",
    "nextCursor": "An opaque token for the next page, which is absent on the last.",
    "ttlMs": "For how many milliseconds the client may treat this result as fresh.",
    "cacheScope": "Whether a cache may share this result (public) or must keep it to one caller.",
    # Shared by tools, resources and prompts.
    "name": "The identifier that programs use for this item.",
    "title": "A name to show to people.",
    "description": "What this item is for, in words that a model or a person will read.",
    "icons": "Images that a host may show for this item.",
    "src": "Where the icon is, as an https or data URI.",
    "sizes": "The sizes at which the icon can be shown.",
    "theme": "Whether the icon is drawn for a light or a dark background.",
    "mimeType": "The format of the data, as a media type.",
    "annotations": "Hints for the host, which are only as trustworthy as the server.",
    "audience": "Whether this is meant for the user, the model (assistant) or both.",
    "priority": "How much this matters, from 0 (optional) to 1 (needed).",
    "lastModified": "When this last changed, in ISO 8601 form.",
    # Tools.
    "tools": "The tools that a model may ask to call.",
    "tools.name": "The name by which the tool is called, which should be unique within its server.",
    "tools.description": (
        "Tells the model what the tool does; it is the server's text, so it may mislead."
    ),
    "inputSchema": "A JSON Schema that the tool's arguments must fit.",
    "outputSchema": "A JSON Schema that the tool's structuredContent must fit.",
    "readOnlyHint": "The server's claim that the tool changes nothing.",
    "destructiveHint": "The server's claim that the tool may delete or overwrite, not only add.",
    "idempotentHint": "The server's claim that repeating the call has no further effect.",
    "openWorldHint": (
        "The server's claim that the tool deals with the outside world, such as the web."
    ),
    "execution": "In 2025-11-25, how the tool may be run.",
    "taskSupport": "In 2025-11-25, whether the tool may, must or must not be run as a task.",
    "content": "What is being said or returned, as text, images, audio or resources.",
    "type": "Which kind of block this is, and so which other members it has.",
    "text": "The text itself.",
    "content.data": "The bytes of the image or audio, in Base64.",
    "content.resource": "A resource whose contents are included here.",
    "structuredContent": "The tool's result as JSON, for programs to read.",
    "isError": "True if the tool ran and failed; the model can read why and try again.",
    # Resources.
    "resources": "The resources that the host may read.",
    "resourceTemplates": "Patterns for the URIs of resources that are not listed one by one.",
    "uri": "The address that identifies the resource, which need not be a web address.",
    "uriTemplate": "An RFC 6570 pattern whose {variables} are filled in to make a URI.",
    "size": "The size of the resource in bytes, before any Base64.",
    "contents": "What the resource holds, in one part or several.",
    "blob": "The bytes of the resource, in Base64.",
    # Prompts and completion.
    "prompts": "The prompt templates that a user may choose from.",
    "prompts.arguments": "The values that the prompt can be given.",
    "arguments.name": "The key under which this argument is sent.",
    "arguments.required": "Whether the prompt needs this argument.",
    "messages": "A conversation to give to the model, in order.",
    "role": "Who is speaking: the user, or the model (assistant).",
    "ref": "The prompt or resource template whose argument is being completed.",
    "ref.type": "Whether a prompt or a resource template is meant.",
    "ref.uri": "The resource template, as it was listed.",
    "argument": "The argument that the user is typing.",
    "argument.name": "Which argument is being typed.",
    "argument.value": "What the user has typed so far.",
    "context": "What is already settled, which may narrow the suggestions.",
    "context.arguments": "The values already chosen for other arguments.",
    "completion": "The server's suggestions.",
    "values": "Up to 100 suggestions, best first.",
    "completion.total": "How many suggestions there are in all.",
    "hasMore": "Whether there are more suggestions than these.",
    # Asking for input.
    "inputRequests": "What the server needs from the client before it can go on.",
    "inputRequests.*": "A key that the server chose, under which the answer must come back.",
    "inputResponses": "The client's answers to the server's input requests.",
    "inputResponses.*": "The key of the input request that this answers.",
    "requestState": "The server's note to itself, which the client returns untouched in the retry.",
    "*.method": "The kind of input wanted: elicitation, sampling or roots.",
    "*.params": "The details of what is being asked.",
    "*.content": "What the user entered in the form, or what the model said.",
    "mode": "Whether the user fills in a form or is sent to a web page.",
    "message": "Tells the user what is being asked, and why.",
    "requestedSchema": "The form's fields, as a flat JSON Schema.",
    "url": "A page that the user may choose to open; the client never sees what is typed there.",
    "elicitationId": (
        "In 2025-11-25, identifies a URL elicitation so that its end can be announced."
    ),
    "action": "Whether the user accepted, declined, or closed the question without choosing.",
    "roots": "The folders that the server should work in, which is advice and not a barrier.",
    "roots.uri": "The folder or file, as a file:// URI.",
    "systemPrompt": "A system prompt that the server would like; the client may change or drop it.",
    "maxTokens": "The most tokens that the model may produce.",
    "temperature": "How much randomness the server would like in the model's reply.",
    "stopSequences": "Strings at which the model should stop.",
    "includeContext": (
        "Asks for context from servers to be added; values other than none are deprecated."
    ),
    "metadata": "Extra settings for the model's provider.",
    "modelPreferences": "What the server would like in a model; the client still chooses.",
    "hints": "Names or parts of names of suitable models, best first.",
    "costPriority": "How much a low price matters, from 0 to 1.",
    "speedPriority": "How much speed matters, from 0 to 1.",
    "intelligencePriority": "How much ability matters, from 0 to 1.",
    "toolChoice": "How the model is to use the tools that come with this request.",
    "toolChoice.mode": (
        "Whether the model may (auto), must (required) or must not (none) use a tool."
    ),
    "content.id": "Identifies this use of a tool, so that its result can refer to it.",
    "content.input": "The arguments that the model chose for the tool.",
    "toolUseId": "The id of the tool use that this result answers.",
    "model": "The model that wrote the reply.",
    "stopReason": "Why the model stopped.",
    # Progress, cancellation, logging and subscriptions.
    "progressToken": "The token from the request that this progress is about.",
    "progress": "How much is done, which must be more each time.",
    "total": "How much there is to do in all, if that is known.",
    "requestId": "The id of the request to cancel.",
    "reason": "Why the request is being cancelled, for logs or display.",
    "level": "A severity, from debug up to emergency.",
    "logger": "The part of the server that wrote the log message.",
    "params.data": "What is being logged, which may be any JSON.",
    "notifications": "The kinds of change that the subscription is for.",
    "toolsListChanged": "Be told when the list of tools changes.",
    "promptsListChanged": "Be told when the list of prompts changes.",
    "resourcesListChanged": "Be told when the list of resources changes.",
    "resourceSubscriptions": "Be told when a resource at one of these URIs changes.",
    "taskIds": "Be told when one of these tasks changes.",
    # Tasks.
    "capabilities.tasks": "In 2025-11-25, the sender's support for experimental tasks.",
    "tasks.list": "In 2025-11-25, tasks can be listed.",
    "tasks.cancel": "In 2025-11-25, tasks can be cancelled.",
    "tasks.requests": "In 2025-11-25, the kinds of request that can be run as a task.",
    "params.task": "In 2025-11-25, asks for the request to be run as a task.",
    "result.task": "In 2025-11-25, the task that stands in for the result.",
    "taskId": "The handle with which the client polls, answers or cancels the task.",
    "status": "Whether the task is working, waiting for input, completed, failed or cancelled.",
    "statusMessage": "How the task is getting on, in words for people.",
    "createdAt": "When the task was created, in ISO 8601 form.",
    "lastUpdatedAt": "When the task last changed, in ISO 8601 form.",
    "pollIntervalMs": "How many milliseconds the client should wait between polls.",
    "result": "What the original request would have returned, now that the task is complete.",
    "error": "The JSON-RPC error that made the task fail.",
}

TASK_TTL = "For how many milliseconds from its creation the task is kept, or null for no limit."

#: By method, then by whole path. These come first.
BY_METHOD = {
    "tools/call": {
        "params.name": "The tool to call, as tools/list named it.",
        "params.arguments": "The values for the tool, which should fit its inputSchema.",
        "result.content": "The tool's result as blocks, which the host usually hands to the model.",
    },
    "prompts/get": {
        "params.name": "The prompt to fill in, as prompts/list named it.",
        "params.arguments": "The values for the prompt's arguments, all of them strings.",
    },
    "initialize": {
        "params.protocolVersion": "The revision that the client offers for this session.",
        "result.protocolVersion": "The revision that the server has chosen for this session.",
    },
    "notifications/progress": {"params.message": "What is happening now, in words for people."},
}

SCHEMA_KEYWORDS = {
    "$schema": "The dialect of JSON Schema, which is 2020-12 if this is absent.",
    "$ref": "Stands for another schema, usually one in $defs; a remote one is not fetched.",
    "$defs": "Named schemas that a $ref can point to.",
    "type": "The JSON type that the value must have.",
    "properties": "The object's members, each with its own schema.",
    "required": "The members that must be present.",
    "additionalProperties": "Whether other members are allowed, or what they must look like.",
    "items": "The schema that each item of the array must fit.",
    "enum": "The only values that are allowed.",
    "enumNames": "Labels for the choices, in an older style that oneOf with titles replaces.",
    "const": "The one value that is allowed.",
    "default": "The value to assume or suggest when none is given.",
    "examples": "Sample values, which restrict nothing.",
    "title": "A label for people.",
    "description": "What the value means, for the model or the person who supplies it.",
    "format": "The kind of string expected, such as a date; validators need not check it.",
    "pattern": "A regular expression that the string must match.",
    "minimum": "The smallest number allowed.",
    "maximum": "The largest number allowed.",
    "exclusiveMinimum": "The number must be greater than this.",
    "exclusiveMaximum": "The number must be less than this.",
    "minLength": "The fewest characters allowed.",
    "maxLength": "The most characters allowed.",
    "minItems": "The fewest items allowed.",
    "maxItems": "The most items allowed.",
    "anyOf": "The value must fit at least one of these schemas.",
    "oneOf": "The value must fit exactly one of these schemas.",
    "allOf": "The value must fit all of these schemas.",
    "x-mcp-header": (
        "Over HTTP, the client repeats this argument in the header Mcp-Param-{this name}."
    ),
}
