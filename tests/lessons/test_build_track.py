"""The Build track's programs run, and what its lessons say of them and their libraries is true."""

import json
import os
import re
import runpy
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import fastmcp
import httpx
import pytest
from mcp import Client, MCPError
from mcp.server import MCPServer
from mcp.types import ElicitResult, InputRequiredResult, ListToolsResult

from tests.site import ROOT

TRACK = ROOT / "lessons/content/05-build-it"
COMMANDS = {"python": [sys.executable], "wirelab": [sys.executable, "-m", "wirelab"]}
TYPED_ANSWER = re.compile(r"(?<=\[y/N\] )(\w+)\n")

pytestmark = pytest.mark.anyio


def fences(language, lessons="*.md"):
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(TRACK.glob(lessons)))
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def quotes(quoted, output):
    """Whether the output is as quoted, where a line of `…` stands for any lines."""
    return re.fullmatch("(?s:.*)".join(map(re.escape, quoted.split("…\n"))), output)


@pytest.fixture
def folder(tmp_path):
    """A learner's folder, with the downloads in it."""
    for program in TRACK.glob("*.py"):
        shutil.copy(program, tmp_path)
    return tmp_path


def run(folder, command, typed=""):
    return subprocess.run(
        [part for word in shlex.split(command) for part in COMMANDS.get(word, [word])],
        cwd=folder,
        env=os.environ | {"WIRELAB_DATA_DIR": str(folder / "data"), "PYTHONUTF8": "1"},
        input=typed,
        capture_output=True,
        encoding="utf-8",
    )


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


@contextmanager
def serving(program, **env):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    command = [sys.executable, TRACK / program, str(address[1])]
    with subprocess.Popen(command, env=os.environ | env) as process:
        try:
            while not listening(address):
                assert process.poll() is None
                time.sleep(0.05)
            yield f"http://127.0.0.1:{address[1]}/mcp"
        finally:
            process.kill()


def listening(address):
    with socket.socket() as caller:
        return caller.connect_ex(address) == 0


def server_in(program):
    return runpy.run_path(str(TRACK / program))["server"]


# What the lessons quote


@pytest.mark.parametrize("session", fences("console"), ids=lambda text: text.split("\n")[0])
def test_a_quoted_command_prints_what_the_lesson_shows(folder, session):
    command, _, shown = session.removeprefix("$ ").replace("\\\n", "").partition("\n")
    typed = "".join(f"{answer}\n" for answer in TYPED_ANSWER.findall(shown))
    printed = run(folder, command, typed).stdout
    assert quotes(TYPED_ANSWER.sub("", shown), printed), printed
    if "--save" in command:
        findings = json.loads(run(folder, "wirelab lint trams.har --format json").stdout)
        assert {finding["party"] for finding in findings} == {"client"}


@pytest.mark.parametrize(
    ("fence", "old", "new", "status"),
    [
        (0, "# region tool", 'print("Trams ready!", flush=True)', 1),
        (1, "@server.tool(", "# (", 0),
    ],
    ids=["a banner", "no decorator"],
)
def test_a_spoilt_server_is_reported_as_the_lesson_shows(folder, fence, old, new, status):
    edit(folder / "tram_server.py", old, new)
    probed = run(folder, "wirelab probe -- python tram_server.py")
    assert quotes(f"…\n{fences('text', '04-*.md')[fence]}…\n", probed.stdout), probed.stdout
    assert probed.returncode == status


# The servers and clients


async def test_the_tram_server_offers_a_tool_a_resource_and_a_prompt():
    async with Client(server_in("tram_server.py")) as client:
        found = await client.call_tool("next_tram", {"line": "28", "after": "09:45"})
        lines = await client.read_resource("trams://lines")
        prompt = await client.get_prompt("day_out", {"interest": "tiles"})
    assert found.structured_content == {"route": "Graça to Estrela", "leaves": "09:45"}
    assert json.loads(found.content[0].text) == found.structured_content
    assert "15: Figueira to Belém" in lines.contents[0].text
    assert [(said.role, "tiles" in said.content.text) for said in prompt.messages] == [
        ("user", True)
    ]


@pytest.mark.parametrize(
    ("line", "after", "remedy"),
    [("99", "09:00", "15 or 28"), ("28", "22:00", "21:15"), ("28", "9am", "should match pattern")],
)
async def test_the_tram_server_says_why_a_call_failed(line, after, remedy):
    async with Client(server_in("tram_server.py")) as client:
        result = await client.call_tool("next_tram", {"line": line, "after": after})
    assert result.is_error
    assert remedy in result.content[0].text


def test_the_tram_server_passes_the_probe_over_http(folder):
    with serving("tram_server.py") as url:
        probed = run(folder, f"wirelab probe {url}")
    assert "Tools (1): next_tram" in probed.stdout
    assert probed.returncode == 0, probed.stdout


def test_the_client_to_be_watched_gets_the_weather(folder, site):
    edit(folder / "watched_client.py", "paste the address here", f"{site.url}/mcp")
    assert "Lisbon" in run(folder, "python watched_client.py").stdout


# Where the two libraries differ


def crash() -> str:
    raise KeyError("db_password")


@pytest.mark.parametrize(
    ("server", "leaks"),
    [
        (MCPServer("sdk"), False),
        (fastmcp.FastMCP("default"), True),
        (fastmcp.FastMCP("masked", mask_error_details=True), False),
    ],
)
async def test_only_fastmcp_sends_an_exceptions_text_by_default(server, leaks):
    server.add_tool(crash)
    async with fastmcp.Client(server) as client:
        result = await client.call_tool("crash", raise_on_error=False)
    assert result.is_error
    assert ("db_password" in result.content[0].text) == leaks


async def test_only_fastmcps_client_follows_cursors(site):
    url = f"{site.url}/servers/email/mcp"
    async with Client(url) as official, fastmcp.Client(url) as fast:
        assert len((await official.list_resources()).resources) == 3
        assert len(await fast.list_resources()) == 8


async def test_the_sdk_departs_from_the_bundled_servers_as_the_deep_dive_says():
    def double(number: int) -> int:
        return 2 * number

    server = MCPServer("sdk")
    server.add_tool(double)
    async with Client(server) as client:
        assert (await client.call_tool("no_such_tool")).is_error
        assert (await client.call_tool("double", {"number": "3"})).content[0].text == "6"


# The host


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(TRACK)
    monkeypatch.setattr("builtins.input", lambda prompt: "y")
    return SimpleNamespace(**runpy.run_path(str(TRACK / "host_loop.py")))


@pytest.mark.parametrize(
    ("name", "typed", "told", "ran"),
    [
        ("a__note", " Yes ", "a", ["a"]),
        ("b__note", "y", "b", ["b"]),
        ("a__note", "", "The user refused this call.", []),
        ("note", "y", "There is no tool called note.", []),
    ],
)
async def test_a_call_reaches_only_its_own_server_and_only_if_allowed(
    host, monkeypatch, name, typed, told, ran
):
    calls = []

    def noting(label):
        server = MCPServer("the same name")
        server.add_tool(lambda: calls.append(label) or label, name="note")
        return Client(server)

    monkeypatch.setattr("builtins.input", lambda prompt: typed)
    async with noting("a") as a, noting("b") as b:
        routes = await host.gather({"a": a, "b": b})
        assert await host.carry_out(host.Call(name, {}), routes) == told
    assert calls == ran


@pytest.mark.parametrize(
    "fault", ["retired-error-code", "content-as-string", "output-schema-unmet"]
)
async def test_the_host_outlives_a_broken_server(host, site, fault):
    async with Client(f"{site.url}/servers/broken/mcp?fault={fault}") as client:
        routes = await host.gather({"broken": client})
        told = await host.carry_out(host.Call("broken__get_weather", {"location": "Faro"}), routes)
    assert told.startswith("The call got no usable result")


async def test_the_host_follows_an_empty_cursor_but_not_for_ever(host):
    async def list_tools(cursor):
        return ListToolsResult(tools=[], next_cursor="")

    with pytest.raises(RuntimeError, match="did not end"):
        await host.list_tools(SimpleNamespace(list_tools=list_tools))


async def test_the_host_stops_a_model_that_never_answers(host, monkeypatch):
    monkeypatch.setattr("scripted_model.SCRIPT", [host.Call("again", {})] * 10)
    assert await host.answer("Well?", {}) == "Stopped after 8 steps, with no answer."


# Several copies


@pytest.fixture(scope="module")
def copies():
    """Two copies that share a key, and a third with its own."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(serving("ticket_server.py", STATE_KEY=key * 64)) for key in "aab"
        ]


async def two_people(context, params):
    return ElicitResult(action="accept", content={"people": 2})


async def test_a_retry_is_served_by_any_copy_with_the_same_key(copies):
    async def send(url, **retry):
        async with Client(url, elicitation_callback=two_people) as client:
            return await client.session.call_tool(
                "quote_pass", {"days": 3}, allow_input_required=True, **retry
            )

    asked = await send(copies[0])
    assert isinstance(asked, InputRequiredResult)
    retry = {
        "request_state": asked.request_state,
        "input_responses": dict.fromkeys(asked.input_requests, await two_people(None, None)),
    }
    assert (await send(copies[1], **retry)).content[0].text == "That comes to €42."
    with pytest.RaisesGroup(
        pytest.RaisesExc(MCPError, check=lambda error: error.code == -32602),
        flatten_subgroups=True,
        allow_unwrapped=True,
    ):
        await send(copies[2], **retry)


async def test_the_ticket_server_asks_a_legacy_host_too(copies):
    async with Client(copies[0], mode="legacy", elicitation_callback=two_people) as client:
        result = await client.call_tool("quote_pass", {"days": 1})
    assert result.content[0].text == "That comes to €14."


def test_the_ticket_server_passes_the_probe_and_answers_only_to_its_names(folder, copies):
    probed = run(folder, f"wirelab probe {copies[0]}")
    assert "Tools (1): quote_pass" in probed.stdout
    assert probed.returncode == 0, probed.stdout

    def status(**headers):
        return httpx.post(copies[0], json={}, headers=headers, trust_env=False).status_code

    assert status(host="tickets.example") == 400  # Let in, and then refused for its empty body.
    assert status(host="other.example") == 421
    assert status(origin="https://other.example") == 403
