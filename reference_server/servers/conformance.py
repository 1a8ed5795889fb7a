"""The fixtures that the official conformance suite calls for, under the names that it expects."""

from typing import Annotated, Any

import anyio
from mcp import MCPError
from mcp.server.mcpserver import Audio, Context, Image, UserMessage, require_client_extension
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp_types import (
    INTERNAL_ERROR,
    Completion,
    CreateMessageRequest,
    CreateMessageRequestParams,
    EmbeddedResource,
    InputRequests,
    InputRequiredResult,
    ListRootsRequest,
    SamplingMessage,
    TextContent,
    TextResourceContents,
)
from pydantic import BaseModel, Field, create_model

from reference_server.kit import tasks
from reference_server.kit.asking import answer, ask, form, lacking
from reference_server.kit.logs import ClientLog
from reference_server.kit.media import bell_wav, sunset_png
from reference_server.kit.server import ExampleServer
from reference_server.servers import demo

Round = str | InputRequiredResult
PICTURE = Image(data=sunset_png(), format="png")


async def json_schema_2020_12_tool() -> str:
    """Has a schema that uses the whole of JSON Schema 2020-12."""
    return "The arguments fit the schema."


schema_tool = Tool.from_function(json_schema_2020_12_tool, structured_output=False)
TEXT = {"type": "string"}
schema_tool.parameters = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "$defs": {
        "address": {
            "$anchor": "addressDef",
            "type": "object",
            "properties": {"street": TEXT, "city": TEXT},
        }
    },
    "properties": {
        **dict.fromkeys(("name", "phone", "email"), TEXT),
        "address": {"$ref": "#/$defs/address"},
        "contactMethod": {**TEXT, "enum": ["phone", "email"]},
    },
    "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
    "if": {"properties": {"contactMethod": {"const": "phone"}}, "required": ["contactMethod"]},
    "then": {"required": ["phone"]},
    "else": {"required": ["email"]},
    "additionalProperties": False,
}

server = ExampleServer("conformance", tools=[schema_tool], extensions=[tasks.Tasks()])
server.add_tool(demo.greet)
log = ClientLog(server)
tool = server.tool(structured_output=False)


def embedded(uri: str, text: str, kind: str = "text/plain") -> EmbeddedResource:
    return EmbeddedResource(resource=TextResourceContents(uri=uri, mime_type=kind, text=text))


# Content, progress and notifications.


@tool
async def test_simple_text() -> str:
    """Returns text."""
    return "This is a simple text response for testing."


@tool
async def test_image_content() -> Image:
    """Returns an image."""
    return PICTURE


@tool
async def test_audio_content() -> Audio:
    """Returns a sound."""
    return Audio(data=bell_wav(), format="wav")


@tool
async def test_embedded_resource() -> EmbeddedResource:
    """Returns a resource."""
    return embedded("test://embedded-resource", "This is an embedded resource content.")


@tool
async def test_multiple_content_types() -> list[Any]:
    """Returns text, an image and a resource."""
    data = embedded("test://mixed-content-resource", '{"test":"data"}', "application/json")
    return ["Multiple content types test:", PICTURE, data]


@tool
async def test_error_handling() -> str:
    """Always fails."""
    raise ToolError("This tool intentionally returns an error for testing")


@tool
async def test_tool_with_progress(ctx: Context) -> str:
    """Reports progress three times."""
    for done in (0, 50, 100):
        await ctx.report_progress(done, 100)
        await anyio.sleep(0.05)
    return "Finished."


@tool
async def test_logging_tool(ctx: Context) -> str:
    """Logs a line, if the request asks for logs."""
    await log.send(ctx, "info", "The tool ran.")
    return "Finished."


@tool
async def test_trigger_tool_change(ctx: Context) -> str:
    """Tells listeners that the tools have changed."""
    await ctx.notify_tools_changed()
    return "Announced."


@tool
async def test_trigger_prompt_change(ctx: Context) -> str:
    """Tells listeners that the prompts have changed."""
    await ctx.notify_prompts_changed()
    return "Announced."


@tool
async def test_custom_headers(
    region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})],
) -> str:
    """Has an argument that is mirrored in a header."""
    return f"The region is {region}."


# Rounds of input_required.


class Name(BaseModel):
    name: str


def sample(text: str) -> CreateMessageRequest:
    message = SamplingMessage(role="user", content=TextContent(text=text))
    params = CreateMessageRequestParams(messages=[message], max_tokens=100)
    return CreateMessageRequest(params=params)


NAME: InputRequests = {"user_name": form("What is your name?", Name)}
CONFIRM: InputRequests = {"confirm": form("Please confirm", create_model("Confirm", ok=bool))}
CAPITAL: InputRequests = {"capital_question": sample("What is the capital of France?")}
ROOTS: InputRequests = {"client_roots": ListRootsRequest()}
EVERYTHING: InputRequests = {**NAME, "greeting": sample("Generate a greeting"), **ROOTS}


def gather(ctx: Context, requests: InputRequests, state: str | None = None) -> Round:
    """Ask until every request has an answer and the state has come back, then repeat them."""
    given = ctx.input_responses or {}
    if not requests.keys() <= given.keys() or ctx.request_state != state:
        return ask(ctx, requests, state)
    answers = [given[key].model_dump_json(by_alias=True, exclude_none=True) for key in requests]
    return " ".join(["state-ok" if state else "Received", *answers])


def add_gatherer(name: str, requests: InputRequests, state: str | None = None) -> None:
    async def run(ctx: Context) -> Round:
        return gather(ctx, requests, state)

    server.add_tool(run, name=name, description=f"Asks for {', '.join(requests)}.")


add_gatherer("test_input_required_result_sampling", CAPITAL)
add_gatherer("test_input_required_result_list_roots", ROOTS)
add_gatherer("test_input_required_result_request_state", CONFIRM, "asked")
add_gatherer("test_input_required_result_tampered_state", CONFIRM, "asked")
add_gatherer("test_input_required_result_multiple_inputs", EVERYTHING, "asked")
add_gatherer("test_streaming_elicitation", NAME)
add_gatherer("test_missing_capability", CAPITAL)


@tool
async def test_input_required_result_elicitation(ctx: Context) -> Round:
    """Asks for a name, then greets it."""
    user = answer(ctx, "user_name", Name)
    return f"Hello, {user.name}!" if user else ask(ctx, NAME)


@tool
async def test_input_required_result_multi_round(ctx: Context) -> Round:
    """Asks for a name and then a colour, carrying the name in the state."""
    state = ctx.request_state or ""
    if not state.startswith("name="):
        if (user := answer(ctx, "step1", Name)) is None:
            return ask(ctx, {"step1": form("Step 1: What is your name?", Name)}, "started")
        state = f"name={user.name}"
    colour = form("Step 2: What is your favourite colour?", create_model("Colour", color=str))
    return gather(ctx, {"step2": colour}, state)


@tool
async def test_input_required_result_capabilities(ctx: Context) -> Round:
    """Asks only for what the client can give."""
    return gather(ctx, {key: one for key, one in EVERYTHING.items() if not lacking(ctx, one)})


# Tasks.


@tool
async def slow_compute(seconds: Annotated[float, Field(ge=0, le=120)], label: str = "") -> str:
    """Waits, as a task if it can."""
    await tasks.detach()
    await anyio.sleep(seconds)
    return f"Computed {label}."


@tool
async def failing_job(ctx: Context) -> str:
    """Runs only as a task, and ends with a tool error."""
    require_client_extension(ctx.request_context, tasks.IDENTIFIER)
    await tasks.detach()
    await anyio.sleep(1)
    raise ToolError("The job failed, as it always does.")


@tool
async def protocol_error_job() -> str:
    """Ends with a protocol error."""
    await tasks.detach()
    raise MCPError(INTERNAL_ERROR, "The job broke, as it always does.")


@tool
async def confirm_delete(ctx: Context, filename: str = "") -> str:
    """Waits as a task for one answer. Deletes nothing."""
    return f"Asked about {filename}: {await tasks.wait_for_input(ctx, CONFIRM)}"


@tool
async def multi_input(ctx: Context) -> str:
    """Waits as a task for two answers."""
    return f"Received {await tasks.wait_for_input(ctx, {**NAME, **CONFIRM})}"


@tool
async def test_tool_with_task(ctx: Context) -> Round:
    """Asks for a name, and only then becomes a task."""
    require_client_extension(ctx.request_context, tasks.IDENTIFIER)
    if (user := answer(ctx, "user_name", Name)) is None:
        return ask(ctx, NAME)
    await tasks.detach()
    return f"Hello, {user.name}!"


# Resources and prompts.


@server.resource("test://static-text", mime_type="text/plain")
async def static_text() -> str:
    """Some text."""
    return "This is the content of the static text resource."


@server.resource("test://static-binary", mime_type="image/png")
async def static_binary() -> bytes:
    """Some bytes."""
    return sunset_png()


@server.resource("test://template/{id}/data", mime_type="application/json")
async def template(id: str) -> dict[str, Any]:
    """Data for any id."""
    return {"id": id, "templateTest": True, "data": f"Data for ID: {id}"}


@server.prompt()
async def test_simple_prompt() -> str:
    """Has no arguments."""
    return "This is a simple prompt for testing."


@server.prompt()
async def test_prompt_with_arguments(arg1: str, arg2: str) -> str:
    """Has two arguments."""
    return f"Prompt with arguments: arg1='{arg1}', arg2='{arg2}'"


@server.prompt()
async def test_prompt_with_embedded_resource(resourceUri: str) -> list[UserMessage]:
    """Holds a resource."""
    resource = embedded(resourceUri, "Embedded resource content for testing.")
    return [UserMessage(resource), UserMessage("Please process the embedded resource above.")]


@server.prompt()
async def test_prompt_with_image() -> list[UserMessage]:
    """Holds an image."""
    return [UserMessage(PICTURE), UserMessage("Please analyze the image above.")]


@server.prompt()
async def test_input_required_result_prompt(ctx: Context) -> Round:
    """Asks for some context first."""
    fields = create_model("Background", context=str)
    return gather(ctx, {"user_context": form("What context should the prompt use?", fields)})


@server.completion()  # type: ignore[no-untyped-call, untyped-decorator]
async def complete(*_: object) -> Completion:
    return Completion(values=[])
