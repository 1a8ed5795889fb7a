"""Whatever a learner sends, the answer is JSON-RPC and the log holds no traceback."""

import random

import pytest

from reference_server import catalog
from tests.reference_server.wire import ACCEPT, INITIALIZE, TASKS, request

pytestmark = pytest.mark.anyio

VALUES = [None, True, -1, 1.5, 1e308, 10**400, "", "é\n\x00", "WL101", [], [[]], {}, {"a": {}}]
VALUES += [{"action": "accept"}, {"action": "accept", "content": {"name": 1}}, {"roots": []}]
EVERYTHING = TASKS | {"elicitation": {"form": {}, "url": {}}, "sampling": {}, "roots": {}}
METHODS = {
    "tools/list": ["cursor"],
    "resources/read": ["uri"],
    "prompts/get": ["arguments", "requestState"],
    "completion/complete": ["ref", "argument"],
    "subscriptions/listen": [],
    "tasks/update": ["inputResponses"],
    "logging/setLevel": ["level"],
    "initialize": ["protocolVersion"],
}
SERVERS = [name for name in catalog.BUNDLED if name not in ("legacy-sse", "vault", "conformance")]


def attempts(tools):
    pick = random.Random(0).choice
    for method, fields in METHODS.items():
        for _ in range(3):
            yield method, {field: pick(VALUES) for field in fields}
    for tool in tools:
        if tool["name"] != "count_slowly":
            for _ in range(5):
                arguments = {key: pick(VALUES) for key in tool["inputSchema"].get("required", [])}
                extra = pick([{}, {}, {"inputResponses": {"passenger": pick(VALUES)}}])
                yield "tools/call", {"name": tool["name"], "arguments": arguments, **extra}


@pytest.mark.parametrize("name", [name for name in SERVERS if name != "legacy"])
async def test_modern_requests(connect, caplog, name):
    user = connect(name)
    for method, params in attempts((await user.result("tools/list"))["tools"]):
        message = request(method, can=EVERYTHING, **params)
        headers = user.headers({"method": method, "params": {}}) | {
            "Mcp-Name": params.get("name", "")
        }
        reply = (await user.http.post(user.path, json=message, headers=headers)).json()
        assert reply["id"] == message["id"]
        assert reply.get("error", {}).get("code") != -32603, message
    assert not [record for record in caplog.records if record.exc_info]


@pytest.mark.parametrize("name", [n for n in SERVERS if catalog.BUNDLED[n].era != "modern"])
async def test_legacy_requests(connect, http, caplog, name):
    path = catalog.BUNDLED[name].path
    tools = (await connect(name if name != "legacy" else "demo").result("tools/list"))["tools"]
    opened = await http.post(path, json=INITIALIZE, headers=ACCEPT)
    headers = ACCEPT | {"Mcp-Session-Id": opened.headers["mcp-session-id"]}
    for number, (method, params) in enumerate(attempts(tools), start=1):
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        response = await http.post(path, json=message, headers=headers)
        assert '"jsonrpc"' in response.text
        assert "-32603" not in response.text, message
    assert not [record for record in caplog.records if record.exc_info]


async def test_malformed_params_are_named(connect):
    user = connect("demo")
    message = request("tools/call", name="greet", arguments=[])
    reply = await user.http.post(user.path, json=message, headers=user.headers(message))
    assert reply.json()["error"]["code"] == -32602
    assert "arguments" in reply.json()["error"]["message"]
