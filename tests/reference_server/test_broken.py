import json

import anyio
import pytest

from reference_server import catalog
from reference_server.servers import broken as module
from tests.reference_server.wire import child, request, text

pytestmark = pytest.mark.anyio

CALL = {"name": "get_weather", "arguments": {"location": "Lisbon"}}

#: What shows in each spoilt response, and in no sound one.
SIGNS = {
    "no-result-type": lambda body: "resultType" not in body,
    "no-cache-hints": lambda body: "ttlMs" not in body and "cacheScope" not in body,
    "dangling-ref": lambda body: '"$ref"' in body and '"$defs"' not in body,
    "properties-as-array": lambda body: '"properties":[' in body,
    "space-in-tool-name": lambda body: '"get weather"' in body,
    "endless-cursor": lambda body: "nextCursor" in body,
    "output-schema-unmet": lambda body: '"temperature_c":"warm"' in body,
    "content-as-string": lambda body: '"content":"' in body,
    "retyped-id": lambda body: '"id":"' in body,
    "duplicate-key": lambda body: body.count('"isError"') == 2,
    "undeclared-elicitation": lambda body: "elicitation/create" in body,
    "retired-error-code": lambda body: "-32002" in body,
    "nonsense": lambda body: body.startswith("{'"),
}
TESTED_ALONE = {"banner-on-stdout", "content-length-framing", "wrong-content-type"}
TESTED_ALONE |= {"hangs", "dies", "floods"}


@pytest.fixture
def broken(connect):
    return connect("broken")


def showing(fault):
    method = catalog.FAULTS[fault].method
    return request(method, **(CALL if method == "tools/call" else {}))


def test_every_fault_is_tested():
    assert {*SIGNS, *TESTED_ALONE} == set(catalog.FAULTS)


@pytest.mark.parametrize("fault", SIGNS)
async def test_a_fault_shows_for_one_user_without_being_named(broken, fault):
    catalog.choose_fault(broken.token, fault)
    response = await broken.post(showing(fault))
    assert SIGNS[fault](response.text)
    assert fault not in f"{response.text} {response.headers}"
    assert not SIGNS[fault]((await broken.as_user("bob").post(showing(fault))).text)
    assert (await broken.send("tools/call", name="nope"))["error"]["code"] == -32602
    catalog.choose_fault(broken.token, None)
    assert not SIGNS[fault]((await broken.post(showing(fault))).text)


async def test_curl_can_name_a_fault(broken):
    broken.path += "?fault=wrong-content-type"
    assert "text/html" in (await broken.post(request("tools/list"))).headers["content-type"]
    broken.path += "o"
    assert "choose from" in (await broken.send("tools/list"))["error"]["message"]


def test_a_stdio_fault_cannot_be_chosen_for_http():
    with pytest.raises(catalog.ChoiceError, match="over http"):
        catalog.choose_fault("alice", "banner-on-stdout")


async def test_the_cursor_never_ends(broken):
    catalog.choose_fault(broken.token, "endless-cursor")
    page = await broken.result("tools/list")
    for _ in range(3):
        page = await broken.result("tools/list", cursor=page["nextCursor"])
    assert page["nextCursor"]


async def test_a_badly_named_tool_can_be_called(broken):
    catalog.choose_fault(broken.token, "space-in-tool-name")
    assert "Lisbon" in text(await broken.call("get weather", CALL["arguments"]))


async def test_hanging_and_dying_spoil_only_the_one_call(broken, caplog):
    catalog.choose_fault(broken.token, "hangs")
    with pytest.raises(TimeoutError), anyio.fail_after(0.2):
        await broken.post(showing("hangs"))
    catalog.choose_fault(broken.token, "dies")
    assert (await broken.post(showing("dies"))).text.endswith('"cont')
    assert await broken.result("tools/list")
    assert not caplog.records


async def test_a_flood_ends_with_the_answer(broken, monkeypatch):
    monkeypatch.setattr(module, "FLOOD", 300)
    catalog.choose_fault(broken.token, "floods")
    async with broken.stream("tools/call", **CALL) as events:
        *flood, last = [event async for event in events]
    assert len(flood) == 300
    assert "Lisbon" in text(last["result"])


@pytest.mark.parametrize(
    ("fault", "start"),
    [("banner-on-stdout", b"Weather server"), ("content-length-framing", b"Content-Length: ")],
)
async def test_stdout_gets_something_that_is_no_message(fault, start):
    async with child("broken", WIRELAB_FAULT=fault) as server:
        await server.write(showing(fault))
        assert (await server.line()).startswith(start)
        line = (await server.line()).strip() or await server.line()
        assert "result" in json.loads(line)


async def test_over_stdio_dying_is_an_exit():
    async with child("broken", WIRELAB_FAULT="dies") as server:
        await server.write(showing("dies"))
        assert await server.process.wait() == 1
