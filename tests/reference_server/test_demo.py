import base64
import io
import json
import wave

import anyio
import pytest

from reference_server.kit import users
from tests.reference_server.wire import request, text

pytestmark = pytest.mark.anyio


@pytest.fixture
def demo(connect):
    return connect("demo")


async def test_get_weather_comes_first_in_a_cacheable_list(demo):
    listing = await demo.result("tools/list")
    assert [tool["name"] for tool in listing["tools"]][:3] == ["get_weather", "greet", "ping"]
    assert (listing["ttlMs"], listing["cacheScope"]) == (300_000, "public")


@pytest.mark.parametrize("place", ["Lisbon", "São Paulo", "東京", "<b>x</b>", "123", "null"])
async def test_weather_repeats_any_place_and_says_it_is_made_up(demo, place):
    result = await demo.call("get_weather", {"location": place})
    assert result["structuredContent"]["location"] == place
    assert "made up" in result["structuredContent"]["note"]
    assert json.loads(text(result)) == result["structuredContent"]
    assert result == await demo.as_user("bob").call("get_weather", {"location": place})


async def test_it_needs_no_token_and_is_at_the_short_path_too(connect):
    guest = connect("demo", "")
    guest.path = "/mcp"
    assert (await guest.call("ping"))["content"] == [{"type": "text", "text": "pong"}]
    assert (await guest.call("whoami"))["structuredContent"]["user"] == "guest"


async def test_an_unknown_tool_is_a_protocol_error(demo):
    reply = await demo.send("tools/call", name="get_wether")
    assert reply["error"] == {"code": -32602, "message": "Unknown tool: get_wether"}


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("get_weather", {"city": "Lisbon"}, "'location' is a required property"),
        ("get_weather", {"location": 3}, "location: 3 is not of type 'string'"),
        ("get_weather", {"location": " "}, "such as Lisbon"),
        ("count_slowly", {"to": "3"}, "to: '3' is not of type 'integer'"),
        ("echo", {"dish": "x", "size": "huge"}, "['small', 'medium', 'large']"),
        ("echo", {"dish": "x", "customer": '{"name": "A"}'}, "customer: "),
        ("echo", {"dish": "x", "extras": "y" * 5000}, "is not of type 'array'"),
    ],
)
async def test_bad_arguments_get_a_result_that_says_what_to_change(demo, tool, arguments, advice):
    result = await demo.call(tool, arguments)
    assert result["isError"]
    assert advice in text(result)
    assert len(text(result)) < 400


@pytest.mark.parametrize(
    "rest", [{}, {"note": None}, {"note": ""}, {"extras": []}, {"customer": {"name": "Zoë"}}]
)
async def test_echo_changes_nothing(demo, rest):
    order = {"dish": "crème", "order_number": 12345678901234567891, **rest}
    response = await demo.post(request("tools/call", name="echo", arguments=order))
    assert response.json()["result"]["structuredContent"] == order
    assert '"crème"' in response.text


async def test_the_postcard_has_every_content_type(demo):
    blocks = {block["type"]: block for block in (await demo.call("get_postcard"))["content"]}
    assert list(blocks) == ["text", "image", "audio", "resource_link", "resource"]
    assert blocks["image"]["data"] == (await demo.read("image://sunset"))["blob"]
    with wave.open(io.BytesIO(base64.b64decode(blocks["audio"]["data"]))) as sound:
        assert sound.getnframes() > 0
    assert "Porto" in (await demo.read(blocks["resource_link"]["uri"]))["text"]


async def test_whoami_shows_trace_context_and_never_the_suffix(demo):
    parent = "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01"
    result = await demo.call("whoami", meta={"traceparent": parent})
    assert result["structuredContent"]["trace_context"] == {"traceparent": parent}
    assert result["structuredContent"]["user"] == "alice"
    assert demo.token.partition(".")[2] not in str([result, await demo.read("status://app")])


async def test_cache_hints_follow_the_resource(demo):
    guide = await demo.result("resources/read", uri="guide://lisbon")
    status = await demo.result("resources/read", uri="status://app")
    assert (guide["ttlMs"], guide["cacheScope"]) == (3_600_000, "public")
    assert (status["ttlMs"], status["cacheScope"]) == (0, "private")
    assert (await demo.send("resources/read", uri="guide://mars"))["error"]["code"] == -32602


async def test_prompts_and_completion(demo):
    prompt = await demo.result("prompts/get", name="summarize", arguments={"text": "Olá"})
    assert prompt["messages"][0]["content"]["text"].endswith("Olá")
    assert (await demo.send("prompts/get", name="summarize"))["error"]["code"] == -32602
    template = {"type": "ref/resource", "uri": "guide://{city}"}
    typed = {"name": "city", "value": "L"}
    result = await demo.result("completion/complete", ref=template, argument=typed)
    assert result["completion"]["values"] == ["lisbon", "london"]


async def test_completing_an_unknown_prompt_is_an_error(demo):
    prompt, typed = {"type": "ref/prompt", "name": "nope"}, {"name": "style", "value": ""}
    reply = await demo.send("completion/complete", ref=prompt, argument=typed)
    assert reply["error"]["code"] == -32602


async def test_a_name_that_is_not_ascii_needs_base64(demo):
    message = request("prompts/get", name="café")
    assert demo.headers(message)["Mcp-Name"] == "=?base64?Y2Fmw6k=?="
    assert (await demo.post(message)).status_code == 200
    for plain in ("cafe", "café".encode(), "café".encode("latin-1")):
        assert (await demo.post(message, {"Mcp-Name": plain})).json()["error"]["code"] == -32020


async def test_progress_comes_before_the_result(demo):
    call = {"name": "count_slowly", "arguments": {"to": 3, "delay_ms": 0}}
    async with demo.stream("tools/call", meta={"progressToken": 7}, **call) as events:
        *progress, last = [event async for event in events]
    assert [event["params"]["progress"] for event in progress] == [1, 2, 3]
    assert text(last["result"]) == "Counted to 3."


async def test_closing_the_stream_stops_the_work(demo):
    async def last_count(user):
        return json.loads((await user.read("status://app"))["text"])["last_count"]

    call = {"name": "count_slowly", "arguments": {"to": 100, "delay_ms": 100}}
    async with demo.stream("tools/call", meta={"progressToken": 7}, **call) as events:
        await anext(events)
    with anyio.fail_after(5):
        while (count := await last_count(demo))["state"] == "running":
            pass
    assert count["state"] == "cancelled"
    assert 1 <= count["reached"] < 100
    assert (await last_count(demo.as_user("bob")))["state"] == "never started"


async def test_tool_calls_are_limited_for_each_user(demo, monkeypatch):
    monkeypatch.setattr(users, "CALLS_PER_WINDOW", 2)
    answers = [text(await demo.call("ping")) for _ in range(6)]
    assert answers[0] == "pong"
    assert "Too many calls. Wait 10 seconds and try again." in answers
    assert text(await demo.as_user("bob").call("ping")) == "pong"
