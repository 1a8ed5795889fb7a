"""Two web processes and a reference service, as on three machines, over PostgreSQL and Redis."""

import json
import os
import re
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from learners.identity import digest
from tests.lessons.missions.stored import eventually
from tests.lessons.samples import sample_course, write
from tests.reference_server.wire import ACCEPT, INITIALIZE
from tests.services import PostgreSQL, Redis, Service
from tests.site import Site
from tests.wirelab.test_serving import refusal
from tests.wirelab.visiting import COUNT, PROGRESS, Visitor, http, is_served, mcp, mcp_stream

ERAS = """\
# Eras

```mission
id: which-era
title: Which era?
goal: Find out what this server speaks.
eras: [modern, legacy]
solution: [{method: tools/list}, {method: tools/list, era: legacy}]
```
"""
PASSWORD = {"password1": "plum-anchor-71", "password2": "plum-anchor-71"}


class ReferenceService(Service):
    def __init__(self, env):
        super().__init__()
        self.env = env

    def prepare(self):
        variables = (f"{name}={value}" for name, value in self.env.items())
        wirelab = [sys.executable, "-m", "wirelab"]
        return ["env", *variables, *wirelab, "refservice", "--port", self.port]


@pytest.fixture(scope="module")
def stores():
    with PostgreSQL() as postgresql, Redis() as redis:
        yield postgresql, redis


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write(sample_course(tmp_path_factory.mktemp("cluster")), {"1-basics/4-eras.md": ERAS})


@pytest.fixture(scope="module")
def cluster(stores, course):
    postgresql, redis = stores
    database = postgresql.new_database()
    env = {"DATABASE_URL": database, "REDIS_URL": redis.url, "WIRELAB_SECRET_KEY": "k3" * 30}
    with ExitStack() as stack:
        service = stack.enter_context(ReferenceService(env))
        env = env | {"WIRELAB_REFERENCE_URL": f"http://127.0.0.1:{service.port}"}
        a, b = (Site(course.parent / name, "--course", course, env=env) for name in "ab")
        for site in (a, b):
            stack.callback(site.stop)
        with ThreadPoolExecutor() as both:  # At once, on an empty database.
            list(both.map(Site.start, (a, b)))

        def rows(query, *values):
            with psycopg.connect(database) as connection:
                return connection.execute(query, values).fetchall()

        # Whichever link was issued last, either process takes it.
        owner = Visitor(a)
        taken = [owner.get(urlsplit(site.owner_link).path).is_redirect for site in (a, b)]
        assert any(taken)
        yield SimpleNamespace(**locals())


@pytest.fixture
def a(cluster):
    return cluster.a


@pytest.fixture
def b(cluster):
    return cluster.b


def test_each_migration_ran_once(cluster):
    applied = cluster.rows("SELECT app, name FROM django_migrations")
    assert len(applied) == len(set(applied)) > 5


def test_a_quiz_begun_on_one_is_graded_on_the_other_and_counts_once(cluster, a, b):
    learner = Visitor(a)
    form = learner.paper() | {"answer": "-32601"}
    headers = learner.headers | {"X-CSRFToken": learner.csrf}

    def submit(site):
        return http.post(f"{site.url}/lessons/fruit/quiz/", data=form, headers=headers).status_code

    with ThreadPoolExecutor(8) as tabs:  # Racing to make the learner's first rows, too.
        assert list(tabs.map(submit, [b, a] * 4)) == [303] * 8
    assert learner.on(a).has_answered and learner.on(b).has_answered
    attempts = "SELECT count(*) FROM lessons_attempt WHERE learner_id = %s"
    assert cluster.rows(attempts, digest(learner.cookie)) == [(1,)]


def test_text_that_postgresql_cannot_hold_breaks_nothing(a):
    learner = Visitor(a)
    assert learner.answer("a\0b").status_code == 303
    assert "Not quite" in learner.get("/lessons/fruit/?question=code").text
    for path in ("/sandbox/traces/a%00b/", "/missions/a%00b/entry/"):
        assert learner.get(path).status_code == 404
    with learner.sandbox():
        raw = {"do": "send_raw", "server": "demo", "body": '{"method": "a\\u0000b\0"}'}
        learner.ask(raw, until="outcome-head")
    stored = learner.get(f"/sandbox/traces/{learner.key}/1.bin")
    assert stored.content == raw["body"].encode()


def test_a_sandbox_keeps_its_open_question_and_call_on_the_other(a, b):
    learner = Visitor(a)
    with learner.sandbox():
        asked = learner.ask(COUNT | {"f/to": "4", "f/delay_ms": "300"}, until="The host asks you")
    ask = re.search(r'data-ask="(\w+)"', asked)[1]
    with learner.on(b).sandbox():
        learner.ask({"do": "decide", "ask": ask, "choice": "once"}, until=PROGRESS)
    with learner.on(a).sandbox():
        learner.hear("Counted to 4.")
    assert len(learner.on(b).sent("tools/call")) == 1


def test_two_tabs_on_two_processes_write_one_trace_and_deleting_it_is_final(cluster, a, b):
    one, other = Visitor(a), Visitor(b)
    other.headers, other.key, other.csrf = one.headers, one.key, one.csrf
    with one.sandbox(), other.sandbox():
        one.list_tools()
        other.hear("outcome-head")
        other.ask({"do": "send", "server": "demo", "method": "prompts/list"}, until="summarize")
        one.hear("summarize")
        assert len(one.sent("tools/list")) == len(one.sent("prompts/list")) == 1
    assert other.post(f"/sandbox/traces/{one.key}/delete").is_redirect
    assert cluster.rows("SELECT id FROM sandbox_storedtrace WHERE key = %s", one.key) == []


class Grid:
    """A class's open grid."""

    def __init__(self, owner):
        self.owner = owner
        lessons = re.findall(r'name="lesson_ids" value="([^"]+)"', owner.get("/classes/new/").text)
        made = owner.post("/classes/new/", key=os.urandom(8).hex(), name="Ours", lesson_ids=lessons)
        self.key = made.headers["Location"].split("/")[2]
        page = owner.get(f"/classes/{self.key}/").text
        self.invitation = re.search(r"/classes/join/[\w-]+", page)[0]
        self.hello = {"shape": re.search(r'data-shape="([^"]*)"', page)[1], "rows": {}}

    @contextmanager
    def watch(self, site):
        address = f"ws://127.0.0.1:{site.port}/classes/{self.key}/socket"
        with connect(address, additional_headers=self.owner.headers) as opened:
            opened.send(json.dumps(self.hello))
            yield opened


def until(opened, wanted):
    while wanted not in opened.recv(timeout=10):  # Sooner than a grid looks again by itself.
        pass


def watched_path(learner):
    shown = learner.ask({"do": "watch", "server": "demo"}, until="watched-address")
    return re.search(r"/watch/[\w-]+/mcp", shown)[0]


def test_a_grid_a_watched_client_and_a_sandbox_work_across_them_also_after_idling(cluster, a, b):
    grid, learner = Grid(cluster.owner.on(a)), Visitor(a)
    with grid.watch(a) as opened, learner.sandbox():
        path = watched_path(learner)
        assert learner.on(b).post(grid.invitation, name="Amara").is_redirect
        until(opened, "Amara")
        assert mcp(b.url + path, "resources/list").is_success
        learner.hear("resources/list")

        time.sleep(6)  # Past Redis's blocking read, and every connection's keep-alive.

        assert learner.post("/lessons/plain/quiz/", do="finish").is_redirect
        until(opened, 'class="learned"')
        assert mcp(b.url + path, "resources/templates/list").is_success
        learner.hear("resources/templates/list")
    with learner.on(b).sandbox():
        assert "get_weather" in learner.list_tools()
    assert "Traceback" not in a.log.read_text() + b.log.read_text()


def test_the_servers_are_one_and_a_closed_stream_cancels_its_call(a, b):
    count = {"name": "count_slowly", "arguments": {"to": 100}, "meta": {"progressToken": 1}}
    with mcp_stream(f"{a.url}/mcp", "tools/call", "alice.one", **count) as events:
        assert next(events)["method"] == "notifications/progress"
    status = (f"{b.url}/servers/demo/mcp", "resources/read", "alice.one")
    assert eventually(lambda: "cancelled" in mcp(*status, uri="status://app").text)


def test_the_servers_pages_are_at_the_sites_own_address(a, b):
    assert http.get(f"{a.url}/servers/flights/pay/checkout.css").is_success
    metadata = http.get(f"{b.url}/.well-known/oauth-authorization-server/servers/vault/auth")
    assert metadata.json()["issuer"] == f"{b.url}/servers/vault/auth"


def test_the_private_addresses_answer_only_the_sites_own_processes(cluster, a):
    own = psutil.Process(a.process.pid).net_connections()
    [peer] = {each.laddr.port for each in own if each.status == "LISTEN"} - {a.port}
    for port in (peer, cluster.service.port):
        refused = mcp(f"http://127.0.0.1:{port}/mcp", "tools/list")
        assert (refused.status_code, "WIRELAB_SECRET_KEY" in refused.text) == (403, True)


def test_an_oauth_callback_finds_its_sandbox_on_the_other(cluster, a, b):
    owner = cluster.owner.on(a)

    def step(shown, until, **choices):
        ask = re.findall(r'data-ask="(\w+)"', shown)[-1]
        return owner.ask({"do": "step", "ask": ask, **choices}, until=until)

    with owner.sandbox():
        server = f"127.0.0.1:{b.port}"
        owner.ask({"do": "add_url", "url": f"{b.url}/servers/vault/mcp"}, until='id="composer"')
        listing = {"do": "send", "server": server, "method": "tools/list"}
        shown = step(owner.ask(listing, until='data-stage="discover"'), 'data-stage="register"')
        shown = step(shown, 'data-stage="consent"', registration="dynamic", choice="all")
        link = re.search(r'href="(http[^"]+/authorize[^"]+)"', shown)[1].replace("&amp;", "&")
        with httpx.Client(trust_env=False) as browser:
            application = re.search(r'name="application" value="([^"]+)"', browser.get(link).text)
            form = {"user": "bob", "application": application[1], "decision": "allow"}
            back = browser.post(f"{b.url}/servers/vault/auth/consent", data=form)
        returned = owner.on(b).get(back.headers["location"].removeprefix(a.url))
        assert returned.headers["location"] == "/sandbox/oauth/returned/"
        owner.hear("read_notes")


def test_signing_out_on_one_hangs_up_on_the_other(a, b):
    learner = Visitor(a)
    assert learner.post("/account/new/", username="esi", **PASSWORD).is_redirect
    with learner.sandbox():
        learner.list_tools()
        with learner.on(b).sandbox():
            assert learner.post("/account/sign-out").is_redirect
            with pytest.raises(ConnectionClosed, match="signed in or out"):
                learner.hear("never")


def test_a_rate_limit_is_one_for_both(a, b):
    learner = Visitor(a)
    pages = [learner.on(site).post("/sandbox/lint/").text for site in [a, b] * 31]
    assert ["logs a minute" in page for page in pages] == [False] * 60 + [True] * 2


def token_of(cluster, learner):
    query = "SELECT setup FROM sandbox_storedtrace WHERE learner_id = %s"
    [(setup,)] = eventually(lambda: cluster.rows(query, digest(learner.cookie)))
    return f"alice.{setup['suffix']}", setup


def shows_fault(site, token):
    answer = mcp(f"{site.url}/servers/broken/mcp", "tools/list", token)
    return answer.is_success and "get weather" in answer.text


def test_a_hidden_era_holds_on_both_for_its_token_alone(cluster, a, b):
    learner = Visitor(a)
    with learner.mission("which-era"):
        learner.list_tools("mystery")
    token, setup = token_of(cluster, learner)
    url = f"{b.url}/servers/mystery/mcp"
    for each, era in ((token, setup["attempt"]["secret"]), ("alice.other", "dual")):
        handshake = http.post(url, json=INITIALIZE, headers=ACCEPT | bearer(each))
        speaks = (mcp(url, "tools/list", each).is_success, handshake.is_success)
        assert speaks == (era != "legacy", era != "modern")


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_the_reference_service_can_restart(cluster, a, b):
    learner = Visitor(a)
    with learner.sandbox(server="broken", fault="space-in-tool-name"):
        assert "get weather" in learner.list_tools("broken")
        learner.ask({"do": "add", "server": "demo"}, until='id="composer"')
        learner.allow(COUNT | {"f/to": "100"}, until=PROGRESS)
        cluster.service.process.kill()
        learner.hear("The connection broke before the answer was complete")
        away = mcp(f"{b.url}/mcp", "tools/list")
        assert (away.status_code, "restarting" in away.text) == (503, True)
        assert Visitor(b).answer().status_code == 303

        cluster.service.start()
        assert shows_fault(b, token_of(cluster, learner)[0])
        assert len(learner.sent("tools/call")) == 1
    assert is_served(a)


def test_redis_can_restart_and_lose_everything(cluster, a, b):
    grid, learner = Grid(cluster.owner.on(a)), Visitor(a)
    with learner.sandbox(server="broken", fault="space-in-tool-name"), grid.watch(b) as opened:
        learner.list_tools("broken")
        path = watched_path(learner)
        cluster.redis.stop()
        for hear in (lambda: learner.hear("never"), lambda: until(opened, "never")):
            with pytest.raises(ConnectionClosed) as closed:
                hear()
            assert closed.value.rcvd.code == 1013  # On which a page reconnects.
    assert learner.answer().status_code == 303 and learner.on(b).has_answered
    token = token_of(cluster, learner)[0]
    for refused in (
        learner.post("/account/sign-in/", username="esi", password="wrong"),
        mcp(b.url + path, "tools/list"),
        mcp(f"{b.url}/servers/broken/mcp", "tools/list", token),
    ):
        assert (refused.status_code, "busy or restarting" in refused.text) == (503, True)

    cluster.redis.start()
    assert eventually(lambda: shows_fault(b, token))
    with learner.sandbox(), grid.watch(b) as opened:
        assert mcp(a.url + watched_path(learner), "prompts/list").is_success
        learner.hear("prompts/list")
        learner.on(a).post(grid.invitation, name="Farid")
        until(opened, "Farid")


def test_postgresql_can_restart_under_an_open_sandbox(cluster, a, b):
    learner = Visitor(a)
    with learner.sandbox():
        cluster.postgresql.stop()
        assert "get_weather" in learner.list_tools()
        cluster.postgresql.start()
        eventually(
            lambda: cluster.rows("SELECT 1 FROM sandbox_storedtrace WHERE key = %s", learner.key)
        )
        assert len(learner.on(b).sent("tools/list")) == 1
    assert is_served(a) and is_served(b)


def test_when_a_process_is_killed_the_other_carries_on_from_what_is_stored(a, b):
    """Last of those that use both."""
    learner = Visitor(a)
    with learner.sandbox():
        learner.allow(COUNT | {"f/to": "100"}, until=PROGRESS)
    with learner.on(b).sandbox():
        assert len(learner.sent("tools/call")) == 1
        a.stop(signal.SIGKILL)
        with pytest.raises(ConnectionClosed) as closed:
            learner.hear("never")
        assert closed.value.rcvd.code == 1013

    def carries_on():
        try:
            with learner.sandbox():
                return "get_weather" in learner.list_tools()
        except InvalidStatus:  # PostgreSQL has yet to notice.
            return False

    assert eventually(carries_on)
    assert len(learner.sent("tools/call")) == 1


def test_workers_bring_their_own_service_come_back_and_end_with_their_parent(
    stores, course, tmp_path
):
    env = {"DATABASE_URL": stores[0].new_database(), "REDIS_URL": stores[1].url}
    site = Site(tmp_path / "data", "--course", course, "--workers", 2, env=env).start()
    parent = psutil.Process(site.process.pid)

    def workers():
        commands = {each: each.as_dict(["cmdline"])["cmdline"] for each in parent.children()}
        return [each for each, command in commands.items() if "spawn_main" in str(command)]

    try:
        first = workers()
        assert len(first) == 3
        assert is_served(site)
        first[0].kill()
        first[1].kill()
        eventually(lambda: len(set(workers()) - set(first)) == 2)
        assert http.get(f"{site.url}/mcp", timeout=90).status_code < 500  # It waits for them.
        assert is_served(site)
        last = workers()
    finally:
        site.stop(signal.SIGKILL)
    eventually(lambda: not any(each.is_running() and each.status() != "zombie" for each in last))
    assert "Traceback" not in site.log.read_text()


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"DATABASE_URL": "mysql://u:hunter2@127.0.0.1/x"}, "must start with postgresql://"),
        ({"DATABASE_URL": "postgresql://u:hunter2@127.0.0.1:{closed}/x"}, "can't use PostgreSQL"),
        ({"REDIS_URL": "redis://:hunter2@127.0.0.1:{closed}"}, "can't use Redis"),
        ({"WIRELAB_REFERENCE_URL": "http://127.0.0.1:{closed}"}, "set DATABASE_URL and REDIS_URL"),
    ],
)
def test_a_store_that_cannot_be_used_gets_one_sentence(env, words):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {name: url.format(closed=closed.getsockname()[1]) for name, url in env.items()}
        sentence = refusal("serve", "--port", 0, env=env)
    assert words in sentence
    assert "hunter2" not in sentence
