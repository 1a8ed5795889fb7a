"""The host's authorization: against the vault, and against servers that misbehave."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import httpx
import jwt
import pytest
import yaml

from sandbox.host import script
from sandbox.host.host import Refused, Request
from sandbox.host.oauth import policy
from sandbox.host.oauth.guide import Choice, Identity
from sandbox.host.oauth.spoils import SPOILS
from sandbox.host.probe import probe
from sandbox.host.servers import HttpServer, bundled, typed
from sandbox.links import edit_url
from sandbox.wire import oauth
from sandbox.wire.exports import to_har
from sandbox.wire.lint import lint
from sandbox.wire.logs import read_log
from sandbox.wire.masking import masked_trace
from tests.sandbox.host.support import call, events, fake_http, http, result, text_of
from tests.site import Site

pytestmark = pytest.mark.anyio

LIST = Request("fake", "tools/list")
METADATA = "/.well-known/oauth-authorization-server"
READ, SAVE = call("vault", "read_notes"), call("vault", "save_note", title="Locker", text="14")


def story(host):
    return [note.data["event"] for note in events(host, "note") if note.data["topic"] == "oauth"]


@pytest.fixture
def play(host, make):
    async def play(text):
        steps = script.parse_steps({"server": "vault", "steps": yaml.safe_load(text)})
        played = await script.run(steps, host, lambda step: make(step.server, user=step.user))
        assert [unmet.sentence for each in played for unmet in each.unmet] == []
        return played

    return play


async def test_the_whole_flow_is_recorded_explained_and_clean(host, make):
    host.add(make("vault"))
    assert "Notes of alice" in text_of(await host.request(READ))
    requests = [each for each in host.trace.messages() if each.outbound and each.protocol != "mcp"]
    assert [(each.server, oauth.purpose_of(each, None)) for each in requests] == [
        ("vault", oauth.RESOURCE_METADATA),
        ("auth server", oauth.SERVER_METADATA),
        ("auth server", oauth.AUTHORIZATION),
        ("auth server", oauth.CONSENT),
        ("auth server", oauth.TOKEN),
    ]
    assert len({entry.flow for entry in host.trace}) == 1
    await host.request(SAVE)
    assert "Locker" in text_of(await host.request(READ))
    assert story(host) == ["token", "step-up"]
    assert lint(host.trace) == []


async def test_the_older_era_is_authorised_too(host, make):
    host.add(make("vault"), "legacy")
    assert "Saved" in text_of(await host.request(SAVE))
    assert lint(host.trace) == []


async def test_a_script_can_stop_at_each_point(play, host):
    await play("""
    - {method: tools/list, oauth: none, expect: {status: 401, oauth.challenge.scope: "notes:read"}}
    - method: tools/list
      oauth: metadata
      expect:
        status: 401
        oauth.resource_metadata.resource_name: Vault
        oauth.server_metadata.code_challenge_methods_supported: [S256]
    - {method: tools/list, oauth: deny, expect: {failure: true, oauth.error: access_denied}}
    - {method: tools/list, user: bob, expect: {oauth.events: [token], oauth.claims.sub: bob}}
    - method: tools/call
      user: bob
      params: &save {name: save_note, arguments: {title: a, text: b}}
      oauth: none
      expect: {status: 403, oauth.challenge.error: insufficient_scope}
    - method: tools/call
      user: bob
      params: *save
      expect: {oauth.events: [step-up], oauth.scopes: ["notes:read", "notes:write"]}
    """)


@pytest.mark.parametrize("way", ["document", "preregistered", "dynamic"])
async def test_each_registration_gets_a_token(play, host, way):
    await play(
        f"- {{method: tools/list, registration: {way}, expect: {{oauth.registration: {way}}}}}"
    )
    assert lint(host.trace) == []


@pytest.mark.parametrize(
    ("spoil", "by", "error", "recovery"),
    [
        ("wrong-audience", "MCP server", "invalid_token", "token"),
        ("missing-scope", "MCP server", "insufficient_scope", "step-up"),
        ("wrong-issuer", "host", "iss_mismatch", "token"),
        ("wrong-verifier", "authorization server", "invalid_grant", "token"),
        ("reused-code", "authorization server", "invalid_grant", "token"),
        ("expired-token", "MCP server", "invalid_token", "refresh"),
    ],
)
async def test_each_spoil_is_refused_and_the_next_request_recovers(
    play, host, spoil, by, error, recovery
):
    spoiled, _ = await play(f"""
    - method: tools/list
      spoil: {spoil}
      expect: {{failure: true, oauth.by: {by}, oauth.error: {error}, oauth.spoil: {spoil}}}
    - {{method: tools/list, expect: {{status: 200, oauth.events: [{recovery}]}}}}
    """)
    assert SPOILS[spoil].why in spoiled.outcome.failure
    assert [each.message for each in lint(host.trace) if each.party == "server"] == []


async def test_a_code_from_the_wrong_issuer_is_sent_nowhere(play, host):
    await play("- {method: tools/list, spoil: wrong-issuer, expect: {failure: true}}")
    assert oauth.TOKEN not in map(oauth.step_of, host.trace.messages())
    assert edit_url(host.trace).startswith("/sandbox/?server=vault&")


def test_a_spoil_needs_the_whole_flow():
    with pytest.raises(script.ScriptError, match="needs the whole flow"):
        script.parse_steps({"method": "tools/list", "spoil": "reused-code", "oauth": "none"})


async def test_requests_refused_together_share_one_sign_in(host, make):
    host.add(make("vault"))
    outcomes = await asyncio.gather(*(host.request(READ) for _ in range(4)))
    assert all(outcome.result for outcome in outcomes)
    assert story(host) == ["token"]


async def test_nothing_new_is_sent_while_a_step_waits_for_the_user(host, make):
    waiting, go = asyncio.Event(), asyncio.Event()

    class Reader:
        async def choose(self, progress):
            waiting.set()
            await go.wait()
            return Choice()

    host.authoriser.guide = Reader()
    host.add(make("vault"))
    host.add(make("demo"))
    first = asyncio.create_task(host.request(READ))
    await waiting.wait()
    before = len(host.trace)
    for again in (host.request(READ), host.connect("vault")):
        with pytest.raises(Refused, match="still waiting for its token"):
            await again
    assert len(host.trace) == before
    assert (await host.request(call("demo", "ping"))).result
    go.set()
    assert (await first).result and (await host.request(READ)).result


async def test_a_spoiled_token_goes_only_with_the_request_that_spoiled_it(host, make):
    class SpoilsOnce:
        spoil = "wrong-audience"

        async def choose(self, progress):
            if progress.stage == "refused":
                self.spoil = ""
            return Choice(spoil=self.spoil)

    host.authoriser.guide = SpoilsOnce()
    host.add(make("vault"))
    outcomes = await asyncio.gather(host.request(READ), host.request(READ))
    assert all(outcome.result for outcome in outcomes)
    statuses = [each.http.status for each in host.trace.messages() if each.protocol == "mcp"]
    assert (statuses.count(401), story(host)) == (3, ["spoil", "token", "refused", "token"])


async def test_a_token_follows_neither_a_name_nor_a_change_of_user(host, make, fake):
    host.add(make("vault"))
    await host.request(READ)
    host.add(make("vault", user="bob"))
    assert "Notes of bob" in text_of(await host.request(READ))
    host.add(typed("vault", fake.url))
    fake.respond = lambda request: http(401)
    await host.request(READ)
    assert [dict(each.headers).get("Authorization") for each in fake.received] == [None]


async def test_removing_a_server_forgets_its_token(host, make):
    host.add(make("vault"))
    await host.request(READ)
    await host.remove("vault")
    assert host.authoriser.held == {}


async def test_a_probe_of_the_vault_signs_in_once_and_finds_no_fault(host, make):
    host.add(make("vault"))
    await probe(host, "vault")
    assert story(host) == ["token"]
    assert [each.message for each in lint(host.trace) if each.party == "server"] == []


async def test_behind_a_proxy_the_host_stays_on_loopback(host, tmp_path):
    public = "https://lab.example"
    with Site(tmp_path / "data", env={"WIRELAB_PUBLIC_URL": public}) as site:
        base_url = f"http://127.0.0.1:{site.port}"
        host.add(bundled("vault", base_url=base_url, user="alice.x"))
        assert "Saved" in text_of(await host.request(SAVE))
        async with httpx.AsyncClient(trust_env=False, headers={"Host": "lab.example"}) as browser:
            document = (await browser.get(f"{base_url}/sandbox/oauth/client.json")).json()
    assert lint(host.trace) == []
    assert document["client_id"] == f"{public}/sandbox/oauth/client.json"
    assert document["redirect_uris"] == [f"{public}/sandbox/oauth/cimd/callback"]


async def test_no_secret_survives_masking_or_reaches_a_log(play, host, caplog):
    caplog.set_level("INFO")
    await play("""
    - {method: tools/list, registration: dynamic, spoil: expired-token, expect: {failure: true}}
    - {method: tools/call, params: {name: save_note, arguments: {title: a, text: b}}}
    """)
    secrets = set()
    for message in host.trace.messages():
        fields = oauth.parameters(message) | (message.json or {})
        names = ("code", "code_verifier", "access_token", "refresh_token")
        secrets |= {fields[name] for name in names if name in fields}
        secrets |= {(message.http.get("cookie") or "").partition("=")[2]} - {""}
    assert len(secrets) == 11
    exposed = to_har(host.trace) + repr(masked_trace(host.trace).entries) + caplog.text
    assert [secret for secret in secrets if secret in exposed] == []


async def test_a_browsers_capture_of_the_flow_is_linted(play, host):
    await play("- {method: tools/list, spoil: wrong-audience, expect: {failure: true}}")
    entries = json.loads(to_har(host.trace))["log"]["entries"]
    elsewhere = "https://sso.example/authorize?response_type=code&client_id=mail"
    entries.append(entries[1] | {"request": {"method": "GET", "url": elsewhere}})
    trace = read_log(json.dumps({"log": {"entries": entries}}).encode())
    steps = [oauth.step_of(each) for each in trace.messages() if each.protocol == "oauth"]
    assert list(filter(None, steps)) == [
        *(oauth.RESOURCE_METADATA, oauth.SERVER_METADATA, oauth.AUTHORIZATION, oauth.TOKEN)
    ]
    assert [each.rule.id for each in lint(trace)] == ["token-for-another-server"]


def test_the_host_starts_without_the_sdk():
    check = "import sys, sandbox.host.script; assert not {'mcp', 'httpx2'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


class Owner:
    def __init__(self, spoil=""):
        self.spoil = spoil

    async def choose(self, progress):
        state = oauth.query_of(progress.url).get("state")
        callback = f"{progress.redirect_uri}?code=c&state={state}"
        return Choice(progress.stage != "refused", spoil=self.spoil, callback=callback)


@pytest.fixture
def own(host, fake):
    """The owner's server, which is its own authorization server and takes any token."""
    origin = fake.url.removesuffix("/mcp")
    host.authoriser.guide = Owner()
    host.authoriser.identity = Identity("http://127.0.0.1/{issuer_hash}/callback")
    fake.pages = {
        "/about": http(200, {"resource": fake.url, "authorization_servers": [origin]}),
        METADATA: http(
            200,
            {"issuer": origin, "code_challenge_methods_supported": ["S256"]}
            | {"authorization_endpoint": f"{origin}/a", "token_endpoint": f"{origin}/token"}
            | {"registration_endpoint": f"{origin}/register"},
        ),
        "/register": http(201, {"client_id": "c"}),
        "/token": http(200, {"access_token": "t"}),
    }
    fake.challenge = f'Bearer resource_metadata="{origin}/about"'
    fake.served = lambda request: result(request, tools=[])

    def respond(request):
        if not request.target.startswith("/mcp"):
            return fake.pages.get(request.target, http(404))
        if "Authorization" in dict(request.headers):
            return fake.served(request)
        return http(401, WWW_Authenticate=fake.challenge)

    fake.respond = respond
    return fake


def targets(server):
    return [each.target for each in server.received]


async def test_a_host_that_is_not_the_owners_fetches_nothing(host, own):
    host.authoriser.identity = None
    assert "401" in (await host.request(LIST)).failure
    assert targets(own) == ["/mcp"]


async def test_the_owner_is_told_when_their_server_accepts_a_spoiled_token(host, own):
    host.authoriser.guide = Owner("wrong-audience")
    assert (await host.request(LIST)).result
    assert story(host) == ["spoil", "token", "accepted"]
    assert "bad-token-accepted" in [each.rule.id for each in lint(host.trace)]


async def test_a_real_tokens_claims_stay_out_of_a_shared_trace(host, own):
    token = jwt.encode({"email": "someone@mail.example"}, "k" * 32)
    own.pages["/token"] = http(200, {"access_token": token})
    assert (await host.request(LIST)).result
    assert "someone" not in to_har(host.trace) and token not in to_har(host.trace)


@pytest.mark.parametrize("token", ["t", " t"])
async def test_a_server_that_refuses_every_token_is_asked_once(host, own, token):
    own.pages["/token"] = http(200, {"access_token": token})
    own.served = lambda request: http(401, WWW_Authenticate=own.challenge)
    assert "had just issued" in (await host.request(LIST)).failure
    assert targets(own).count("/token") == 1


async def test_a_server_that_always_wants_more_scope_is_given_up_on(host, own):
    more = f'{own.challenge}, error="insufficient_scope", scope='
    own.served = lambda request: http(403, WWW_Authenticate=f"{more}s{len(own.received)}")
    assert "3 new tokens" in (await host.request(LIST)).failure


@pytest.mark.parametrize(
    ("path", "changes", "words"),
    [
        ("/about", {"resource": "https://other.example"}, "for a different resource."),
        (METADATA, {"code_challenge_methods_supported": []}, "PKCE"),
        (METADATA, {"registration_endpoint": None}, "Dynamic Client Registration."),
        ("/token", {"access_token": "t "}, "invalid access_token"),
    ],
)
async def test_the_sdks_refusal_is_passed_on_without_its_advice(host, own, path, changes, words):
    document = json.loads(own.pages[path].partition(b"\r\n\r\n")[2])
    own.pages[path] = http(200, document | changes)
    failure = (await host.request(LIST)).failure
    assert words in failure and "ServerSettings" not in failure


async def test_the_owner_is_told_that_oauth_needs_https(host, own):
    """The SDK refuses before anything is looked up or sent."""
    host.authoriser.identity = Identity("http://lab.example/{issuer_hash}/callback")
    assert "OAuth needs https" in (await host.request(LIST)).failure
    assert "/token" not in targets(own)


async def test_a_cookie_from_one_step_of_authorization_goes_to_no_other(host, own):
    own.pages["/register"] = http(201, {"client_id": "c"}, Set_Cookie="session=1; Path=/")
    assert (await host.request(LIST)).result
    assert "cookie" not in repr(own.received).lower()


async def test_an_operators_secrets_stay_out_of_authorization(host, own):
    secret = "operators-secret-key"
    host.add(HttpServer("fake", f"{own.url}?key={secret}", (("X-Key", secret),)))
    assert (await host.request(LIST)).result
    assert secret not in repr([each for each in own.received if "/mcp" not in each.target])
    assert secret not in repr(host.trace.entries)


async def test_a_bundled_server_cannot_send_the_host_to_another_origin(host, own):
    async with fake_http() as other:
        own.challenge = f'Bearer resource_metadata="{other.url[:-4]}/.well-known/x"'
        host.add(replace(typed("fake", own.url), sign_in="alice"))
        assert "only its own pages" in (await host.request(LIST)).failure
        assert other.received == []


async def test_a_redirect_passes_the_policy_too(host, own):
    own.challenge = own.challenge.replace("/about", "/.well-known/x")
    own.pages["/.well-known/x"] = http(302, Location="/sandbox/")
    host.add(replace(typed("fake", own.url), sign_in="alice"))
    assert "only its own pages" in (await host.request(LIST)).failure
    assert "/sandbox/" not in targets(own)


@pytest.mark.parametrize(
    ("home", "url", "reason"),
    [
        ("https://public.test", "https://public.test:8443/token", None),
        ("https://public.test", "http://public.test/token", "not https"),
        ("https://public.test", "https://a:b@public.test/token", "password"),
        ("https://public.test", "https://private.test/token", "private network"),
        ("https://public.test", "https://both.test/token", "private network"),
        ("https://public.test", "https://mapped.test/token", "private network"),
        ("https://public.test", "http://localhost:9/token", "private network"),
        ("https://public.test", "https://nowhere.test/token", "no address"),
        ("https://private.test", "https://private.test:8443/token", None),
        ("https://private.test", "http://localhost:9/token", "private network"),
        ("http://localhost:8", "http://localhost:9/token", None),
        ("http://localhost:8", "https://public.test/token", None),
        ("https://link.test", "https://link.test:8443/token", "private network"),
    ],
)
async def test_where_the_owners_server_may_send_the_host(monkeypatch, home, url, reason):
    """Only the decision is tested: no name is looked up and nothing is sent."""
    known = {
        "public.test": ["3000::1"],
        "private.test": ["fd00::1"],
        "both.test": ["3000::1", "fd00::1"],
        "mapped.test": ["::ffff:127.0.0.1"],
        "link.test": ["fe80::1"],
        "localhost": ["127.0.0.1"],
    }

    async def addresses_of(name):
        return known.get(name, [])

    monkeypatch.setattr(policy, "addresses_of", addresses_of)
    objection = await policy.objection(typed("own", f"{home}/mcp"), httpx.URL(url))
    assert reason in objection if reason else objection is None
