"""What the front does with requests that are wrong, and with each era."""

import json
from contextlib import AsyncExitStack

import httpx
import pytest

from reference_server import catalog, loopback
from reference_server.app import create_app
from reference_server.kit.bodies import MAX_BYTES
from reference_server.kit.messages import MAX_DEPTH, MAX_VALUES
from tests.reference_server.wire import ACCEPT, FORM, INITIALIZE, VERSION, Caller, closes, request

pytestmark = pytest.mark.anyio

JSON = {**ACCEPT, "Content-Type": "application/json"}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


@pytest.fixture(autouse=True)
def no_tracebacks(caplog):
    yield
    assert not [record for record in caplog.get_records("call") if record.exc_info]


def outcome(response):
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize("path", ["/mcp", "/servers/legacy/mcp", "/servers/legacy-sse/messages"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"", (400, -32700)),
        (b"{'id': 1}", (400, -32700)),
        (b'{"id":1,"method":"\xff"}', (400, -32700)),
        (b'{"id":1,"method":"\\ud800"}', (400, -32700)),
        (b'{"id":1,"params":NaN}', (400, -32700)),
        (b"[" * 5000, (400, -32700)),
        (json.dumps([LIST]).encode(), (400, -32600)),
        (json.dumps({**LIST, "id": None}).encode(), (400, -32600)),
        (json.dumps({**LIST, "id": True}).encode(), (400, -32600)),
        (b"{}", (400, -32600)),
        (b" " * (MAX_BYTES + 1), (413, -32600)),
    ],
    ids=lambda value: repr(value)[:30],
)
async def test_an_unreadable_request_gets_an_error_without_an_id(http, path, body, expected):
    response = await http.post(path, content=body, headers=JSON)
    assert outcome(response) == expected
    assert "id" not in response.json()


async def test_nesting_and_breadth_have_limits(connect):
    wide = {"dish": "x", "extras": [""] * MAX_VALUES}
    reply = await connect("demo").send("tools/call", name="echo", arguments=wide)
    assert "10,000 values" in reply["error"]["message"]
    deep = json.loads("[" * MAX_DEPTH + "]" * MAX_DEPTH)
    reply = await connect("demo").send("tools/call", name="echo", arguments={"dish": deep})
    assert "64 levels" in reply["error"]["message"]


@pytest.mark.parametrize("server", ["demo", "flights"])
@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"MCP-Protocol-Version": None}, (400, -32020)),
        ({"MCP-Protocol-Version": "2025-11-25"}, (400, -32020)),
        ({"MCP-Protocol-Version": None, "Mcp-Session-Id": "x"}, (400, -32020)),
        ({"Mcp-Method": "tools/call"}, (400, -32020)),
        ({"Accept": "application/json"}, (406, -32600)),
        ({"Content-Type": "text/plain"}, (415, -32600)),
    ],
)
async def test_wrong_headers_get_a_modern_error(connect, server, headers, expected):
    message = request("tools/list")
    response = await connect(server).post(message, headers)
    assert outcome(response) == expected
    assert response.json()["id"] == message["id"]


@pytest.mark.parametrize("version", ["1900-01-01", "2025-11-25"])
async def test_an_unsupported_version_is_told_what_to_use(connect, version):
    message = request("tools/list", meta={VERSION_KEY: version})
    response = await connect("demo").post(message, {"MCP-Protocol-Version": version})
    assert outcome(response) == (400, -32022)
    assert response.json()["error"]["data"] == {"supported": [VERSION], "requested": version}


@pytest.mark.parametrize("headers", [{}, {"MCP-Protocol-Version": VERSION}])
async def test_a_request_without_meta_is_told_so(http, headers):
    response = await http.post("/mcp", json=LIST, headers=ACCEPT | headers)
    assert outcome(response) == (400, -32602)
    assert "_meta" in response.text


async def test_a_refused_notification_gets_no_null_id(http):
    note = {"jsonrpc": "2.0", "method": "notifications/cancelled"}
    response = await http.post("/mcp", json=note, headers=ACCEPT | {"MCP-Protocol-Version": "1"})
    assert outcome(response) == (400, -32022)
    assert "id" not in response.json()


async def open_session(http, path, token="alice"):
    headers = {**ACCEPT, "Authorization": f"Bearer {token}"}
    opened = await http.post(path, json=INITIALIZE, headers=headers)
    headers["Mcp-Session-Id"] = opened.headers["mcp-session-id"]
    done = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert (await http.post(path, json=done, headers=headers)).status_code == 202
    return headers


@pytest.mark.parametrize("path", ["/mcp", "/servers/legacy/mcp"])
async def test_an_old_client_gets_a_session_of_its_own(http, path):
    headers = await open_session(http, path)
    assert "get_weather" in (await http.post(path, json=LIST, headers=headers)).text
    borrowed = headers | {"Authorization": "Bearer bob"}
    assert (await http.post(path, json=LIST, headers=borrowed)).status_code == 404
    assert (await http.delete(path, headers=headers)).status_code == 200
    assert (await http.post(path, json=LIST, headers=headers)).status_code == 404


async def test_a_modern_only_server_names_its_version_to_an_old_client(http, connect):
    path = catalog.BUNDLED["flights"].path
    response = await http.post(path, json=INITIALIZE, headers=ACCEPT)
    assert outcome(response) == (400, -32022)
    assert VERSION in response.json()["error"]["message"]
    for method in ("GET", "DELETE"):
        assert (
            await http.request(method, path, headers={"Mcp-Session-Id": "x"})
        ).status_code == 405
    served = await connect("flights").post(request("tools/list"), {"Mcp-Session-Id": "x"})
    assert served.status_code == 200
    assert "mcp-session-id" not in served.headers


async def test_legacy_servers_give_no_modern_error(connect):
    assert outcome(await connect("legacy").post(request("server/discover"))) == (400, -32600)
    assert (await connect("legacy-sse").post(request("server/discover"))).status_code == 405


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "elsewhere.example"}, 421),
        ({"Origin": "http://localhost:6274"}, 200),
    ],
)
async def test_alone_it_checks_host_and_origin(connect, headers, status):
    assert (await connect("demo").post(request("tools/list"), headers)).status_code == status


async def test_behind_a_site_it_links_to_the_public_address():
    app = create_app(check_origin=False, public_url="https://class.example/", only="flights")
    transport = httpx.ASGITransport(app)
    async with app.running(), httpx.AsyncClient(transport=transport, base_url="http://in") as http:
        flights = Caller(http, "flights")
        held = await flights.call("hold_flight", {"flight_id": "WL101"})
        handle = {"reservation_id": held["structuredContent"]["reservation_id"]}
        state = (await flights.call("book_flight", handle, can=FORM))["requestState"]
        answer = {"passenger": {"action": "accept", "content": {"name": "A"}}}
        await flights.call("book_flight", handle, requestState=state, inputResponses=answer)
        asked = await flights.call("pay_booking", handle, can={"elicitation": {"url": {}}})
    url = asked["inputRequests"]["payment"]["params"]["url"]
    assert url.startswith("https://class.example/servers/flights/pay/")


async def test_a_wrong_path_lists_the_right_ones(http):
    response = await http.post("/servers/flight/mcp", json=LIST)
    assert response.status_code == 404
    assert "/servers/flights/mcp" in response.text


async def test_a_subscription_ends_with_its_result_when_the_server_stops():
    async with AsyncExitStack() as client:
        async with loopback.running(only="calendar") as url:
            http = await client.enter_async_context(
                httpx.AsyncClient(base_url=url, trust_env=False)
            )
            listen = Caller(http, "calendar").stream("subscriptions/listen", notifications={})
            events = await client.enter_async_context(listen)
            meta = (await anext(events))["params"]["_meta"]
        [last] = [event async for event in events]
    assert closes(last, meta["io.modelcontextprotocol/subscriptionId"])
