import asyncio
import io
import sys

import pytest
from django.core.management import CommandError, call_command

from sandbox.host import limits
from sandbox.host.probe import probe
from sandbox.host.servers import StdioServer
from sandbox.wire.logs import parse_log
from tests.sandbox.host.support import result, sent

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("name", "over", "era"),
    [
        ("calendar", "http", "modern"),
        ("calendar", "stdio", "modern"),
        ("legacy", "http", "legacy"),
        ("legacy", "stdio", "legacy"),
        ("legacy-sse", "http", "sse"),
    ],
)
async def test_a_sound_server_is_not_blamed_for_the_probes_own_mistakes(
    host, make, name, over, era
):
    host.add(make(name, over))
    report = await probe(host, name)
    assert (report.era, report.problems, report.exit_code) == (era, [], 0)
    assert [each.message for each in report.findings if each.level == "must"] == []
    assert report.offers["tools"]
    assert "tools/call" not in sent(host)


async def test_a_fault_is_reported_at_its_arrow(host, make, transport):
    host.add(make("broken", transport, "no-cache-hints"))
    report = await probe(host, "broken")
    assert report.exit_code == 1
    assert host.trace.request_of(host.trace[report.findings[0].seq]).method == "tools/list"


async def test_an_endless_list_is_reported_once(host, make):
    host.add(make("broken", "http", "endless-cursor"))
    rules = [each.rule.id for each in (await probe(host, "broken")).findings]
    assert rules.count("endless-cursor") == 1


async def test_a_sound_child_that_is_slow_to_start_is_not_blamed(host, monkeypatch):
    monkeypatch.setattr(limits, "PROBE_SECONDS", 0.01)
    host.add(StdioServer("slow", (sys.executable, "-m", "reference_server", "flights")))
    report = await probe(host, "slow")
    assert "initialize" in sent(host)
    assert (report.era, report.problems) == ("modern", [])


async def test_a_server_that_accepts_anything_is_found_out(host, fake):
    members = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public", "capabilities": {}}

    def respond(request):
        request.body = (
            request.body
            if request.body.endswith(b"\n}") or b"\n" not in request.body
            else b'{"id": 0}'
        )
        return result(request, supportedVersions=["2026-07-28"], **members)

    fake.respond = respond
    report = await probe(host, "fake")
    accepted = {each.title: each.seq for each in report.checks}
    blamed = {each.seq for each in report.findings if each.level == "must"}
    assert {accepted["No _meta"], accepted["No Mcp-Method"]} <= blamed


async def command(*arguments):
    output = io.StringIO()

    def run():
        try:
            call_command("probe", *arguments, stdout=output)
        except SystemExit as leaving:
            return leaving.code
        return 0

    return await asyncio.to_thread(run), output.getvalue()


async def test_the_command_calls_a_named_tool_and_saves_a_readable_trace(base_url, tmp_path):
    saved = tmp_path / "trace.har"
    options = ["--call", "greet", "--arguments", '{"name": "Ada"}', "--save", str(saved)]
    code, output = await command(
        f"{base_url}/mcp", "-H", "Authorization: Bearer s3cret-key", *options
    )
    assert (code, "tools/call greet: result" in output) == (0, True)
    assert any("Hello, Ada!" in each.text for each in parse_log(saved.read_bytes()).trace)
    assert "s3cret-key" not in saved.read_text()


async def test_the_command_explains_a_child_that_exits_at_once():
    source = "import os; raise SystemExit(os.environ['WORDS'] + '\\x1b[2J')"
    code, output = await command("--env", "WORDS=No API key", "--", sys.executable, "-c", source)
    assert (code, "No API key" in output, "\x1b" in output) == (2, True, False)


async def test_the_command_explains_a_wrong_path(base_url):
    code, output = await command(f"{base_url}/nowhere")
    assert (code, "no MCP endpoint at this path" in output) == (2, True)


async def test_the_command_asks_for_a_missing_scheme():
    with pytest.raises(CommandError, match="must start with http://"):
        await command("localhost:3000/mcp")
