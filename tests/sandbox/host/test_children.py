import json
import os
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest

from sandbox.host import children, limits
from sandbox.host.host import Refused, Request
from sandbox.host.servers import StdioServer
from tests.sandbox.host.support import call, python, text_of

pytestmark = pytest.mark.anyio

#: Starts a child of its own, reports, and then heeds neither the end of its input nor SIGTERM.
STUBBORN = """
import json, os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
helper = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
result = {"pids": [os.getpid(), helper.pid], "env": dict(os.environ)}
print(json.dumps({"jsonrpc": "2.0", "id": json.loads(input())["id"], "result": result}))
time.sleep(60)
"""
DISCOVER = Request("fake", "server/discover")
posix = pytest.mark.skipif(os.name != "posix", reason="Process groups need POSIX.")


def ended(pid):
    """Whether the process ends soon. An orphan may stay a zombie where nothing reaps it."""
    for _ in range(500):
        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            process.wait(0.02)
        except psutil.NoSuchProcess:
            return True
        except psutil.TimeoutExpired:
            pass
    return False


@posix
async def test_a_child_gets_no_secrets_and_ends_with_its_host(host, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "secret")
    monkeypatch.setattr(limits, "GRACE_SECONDS", 0.1)
    host.add(python(STUBBORN, OWN="mine"))
    report = (await host.request(DISCOVER)).result
    assert report["env"]["OWN"] == "mine"
    assert "DATABASE_URL" not in report["env"]
    await host.aclose()
    assert all(map(ended, report["pids"]))


SITE = f"""
import asyncio, uvloop
from sandbox.host.host import Host, Request
from sandbox.host.servers import StdioServer
from sandbox.wire.trace import Trace

async def main():
    host = Host(Trace(), None)
    host.add(StdioServer("fake", {python(STUBBORN).command!r}))
    print((await host.request(Request("fake", "server/discover"))).result["pids"], flush=True)
    await asyncio.sleep(60)

uvloop.run(main())
"""


@posix
def test_no_child_outlives_a_site_that_is_killed():
    with subprocess.Popen([sys.executable, "-c", SITE], stdout=subprocess.PIPE) as site:
        pids = json.loads(site.stdout.readline())
        pids += [child.pid for child in psutil.Process(site.pid).children()]
        site.kill()
    assert len(pids) == 3
    assert all(map(ended, pids))


async def test_what_a_child_prints_of_its_operator_s_secrets_is_hidden(host):
    source = (
        "import os, sys; input(); said = [*sys.argv[1:], *os.environ.values()]\n"
        "print(*said, file=sys.stderr); print(*said)"
    )
    settings = {"API_KEY": "hush-one", "DB": "pg://me:hush-two@db", "MAX_TOKENS": "4096"}
    child = python(source, FOLDER="/srv/shared/notes", **settings)
    options = ("--token", "hush-three", "--api-key=hush-four")
    host.add(replace(child, command=(*child.command, *options)))
    await host.request(Request("fake", "tools/list"))
    recorded = repr(host.trace.entries)
    assert "hush" not in recorded
    assert all(word in recorded for word in ("pg://me:[hidden]@db", "4096", "/srv/shared/notes"))


async def test_forked_servers_keep_their_own_users(host, make):
    for user in ("alice", "bob"):
        host.add(make("demo", "stdio", user=user))
        assert f'"{user}"' in text_of(await host.request(call("demo", "whoami")))


async def test_a_platform_without_fork_starts_a_fresh_interpreter(host, make, monkeypatch):
    monkeypatch.setattr(children, "_HAS_NURSERY", False)
    host.add(make("demo", "stdio"))
    assert text_of(await host.request(call("demo", "ping"))) == "pong"


async def test_the_sites_cap_refuses_a_child_until_another_ends(host, make, monkeypatch):
    monkeypatch.setattr(children, "_places", threading.Semaphore(1))
    host.add(make("demo", "stdio"))
    host.add(make("email", "stdio"))
    await host.request(Request("demo", "tools/list"))
    assert "its limit" in (await host.request(Request("email", "tools/list"))).failure
    await host.remove("demo")
    assert (await host.request(Request("email", "tools/list"))).result["tools"]


async def test_one_host_has_a_cap_of_its_own(host):
    for number in range(limits.CHILDREN_PER_HOST):
        host.add(StdioServer(str(number), ("unused",)))
    with pytest.raises(Refused, match="at most"):
        host.add(StdioServer("more", ("unused",)))
