"""The vault and its authorization server, met as any OAuth client would meet them."""

import base64
import hashlib
import re
from urllib.parse import urljoin

import httpx
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth, RegisteredClient, ServerSettings

from reference_server.app import create_app
from reference_server.authorization import lab, ledger
from sandbox.wire.oauth import claims_of, query_of
from tests.reference_server.wire import Caller, request, text

pytestmark = pytest.mark.anyio

AUTH = lab.ISSUER_PATH
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode()[:-1]


def consent_form(page, **changes):
    application = re.search(r'name="application" value="(.*?)"', page.text)[1]
    return {"application": application, "user": "alice", "decision": "allow"} | changes


class Visitor:
    """A client and its user's browser."""

    def __init__(self, http):
        self.http = http
        self.resource = str(http.base_url.join(lab.RESOURCE_PATH))
        self.issuer = str(http.base_url.join(AUTH))

    async def authorize(self, **changes):
        query = {
            "response_type": "code",
            "client_id": "wirelab",
            "redirect_uri": lab.REDIRECT_URI,
            "resource": self.resource,
            "scope": lab.READ,
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "state": "s",
        } | changes
        sent = {name: value for name, value in query.items() if value is not None}
        return await self.http.get(f"{AUTH}/authorize", params=sent)

    async def code(self, user="alice", **changes):
        form = consent_form(await self.authorize(**changes), user=user)
        answer = await self.http.post(f"{AUTH}/consent", data=form)
        return query_of(answer.headers["location"])["code"]

    async def trade(self, code, **changes):
        form = {
            "grant_type": "authorization_code",
            "client_id": "wirelab",
            "redirect_uri": lab.REDIRECT_URI,
            "resource": self.resource,
            "code": code,
            "code_verifier": VERIFIER,
        }
        return (await self.http.post(f"{AUTH}/token", data=form | changes)).json()

    async def refresh(self, tokens, **changes):
        old = tokens["refresh_token"]
        return await self.trade("", grant_type="refresh_token", refresh_token=old, **changes)

    async def tokens(self, **changes):
        return await self.trade(await self.code(**changes))

    async def call(self, tokens, name="read_notes", **arguments):
        caller = Caller(self.http, "vault", tokens["access_token"])
        message = request("tools/call", name=name, arguments=arguments)
        return await self.http.post(caller.path, json=message, headers=caller.headers(message))


@pytest.fixture
async def visit(base_url):
    clients = []

    def visit():
        clients.append(httpx.AsyncClient(base_url=base_url, trust_env=False))
        return Visitor(clients[-1])

    yield visit
    for client in clients:
        await client.aclose()


@pytest.fixture
def alice(visit):
    return visit()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("registration", ["dynamic", "document", "preregistered"])
async def test_the_official_client_signs_in_and_steps_up(alice, registration, mode):
    pages = []

    async def open_url(url):
        pages.append(page := await alice.http.get(url, follow_redirects=True))
        form = consent_form(page)
        await alice.http.post(urljoin(str(page.url), "consent"), data=form, follow_redirects=True)

    fixed = {"redirect_uri": "http://127.0.0.1:0/callback", "allow_fixed_redirect_uri": True}
    known = RegisteredClient(issuer=alice.issuer, client_id="wirelab")
    settings = {
        "dynamic": ServerSettings(client_registration="dynamic"),
        "document": ServerSettings(**fixed),
        "preregistered": ServerSettings(client=known, **fixed),
    }
    auth = BrowserAuth(
        "A test",
        client_metadata_url=lab.DOCUMENT_URL,
        server_settings={alice.resource: settings[registration]},
        open_url=open_url,
    )
    async with Client(alice.resource, auth=auth, mode=mode) as client:
        await client.list_tools()
        await client.call_tool("save_note", {"title": "Locker", "text": "14"})
        assert "Locker: 14" in (await client.call_tool("read_notes")).content[0].text
    assert [page.url.params["scope"] for page in pages] == [lab.READ, f"{lab.READ} {lab.WRITE}"]
    ways = {lab.DOCUMENT_URL: "document", "wirelab": "preregistered"}
    assert ways.get(pages[0].url.params["client_id"], "dynamic") == registration


@pytest.mark.parametrize("token", ["", "alice", "a.b.c"])
async def test_nothing_is_served_without_one_of_its_own_tokens(alice, token):
    response = await alice.call({"access_token": token})
    challenge = response.headers["www-authenticate"]
    assert response.status_code == 401
    assert ("invalid_token" in challenge) == bool(token)
    metadata = (await alice.http.get(re.search('resource_metadata="(.*?)"', challenge)[1])).json()
    assert metadata["resource"] == alice.resource
    assert metadata["authorization_servers"] == [alice.issuer]


async def test_a_token_whose_claims_were_edited_is_refused(alice):
    reader = (await alice.tokens())["access_token"].split(".")
    writer = (await alice.tokens(scope=lab.WRITE))["access_token"].split(".")
    forged = {"access_token": ".".join([*writer[:2], reader[2]])}
    assert (await alice.call(forged, "save_note", title="a", text="b")).status_code == 401


async def test_writing_needs_its_own_scope(alice):
    response = await alice.call(await alice.tokens(), "save_note", title="a", text="b")
    assert response.status_code == 403
    assert 'error="insufficient_scope"' in response.headers["www-authenticate"]
    assert 'scope="notes:write"' in response.headers["www-authenticate"]


async def test_notes_belong_to_one_user_in_one_browser(visit):
    first, second = visit(), visit()
    await first.call(await first.tokens(scope=lab.WRITE), "save_note", title="Mine", text="x")

    async def sees_it(visitor, user):
        response = await visitor.call(await visitor.tokens(user=user))
        return "Mine" in text(response.json()["result"])

    assert await sees_it(first, "alice")
    assert not await sees_it(first, "bob")
    assert not await sees_it(second, "alice")


async def test_consent_is_given_once_and_only_by_the_browser_that_was_asked(visit):
    first, second = visit(), visit()
    form = consent_form(await first.authorize())
    statuses = [
        (await visitor.http.post(f"{AUTH}/consent", data=form)).status_code
        for visitor in (second, first, first)
    ]
    assert statuses == [400, 303, 400]


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge": None}, "invalid_request"),
        ({"resource": None}, "invalid_target"),
        ({"resource": "https://unknown.example/mcp"}, "invalid_target"),
        ({"scope": "admin"}, "invalid_scope"),
        ({"response_type": "token"}, "unsupported_response_type"),
    ],
)
async def test_a_bad_request_returns_to_the_client_with_the_issuer(alice, changes, error):
    answer = query_of((await alice.authorize(**changes)).headers["location"])
    assert (answer["error"], answer["iss"], answer["state"]) == (error, alice.issuer, "s")


@pytest.mark.parametrize(
    "changes",
    [
        {"redirect_uri": "https://elsewhere.example/callback"},
        {"redirect_uri": "http://127.0.0.1/other"},
        {"redirect_uri": "http://127.0.0.1/callback?next=1"},
        {"redirect_uri": "http://127.0.0.1@elsewhere.example/callback"},
        {"client_id": "https://elsewhere.example/client.json"},
        {"client_id": "<b>nobody</b>"},
    ],
)
async def test_an_unknown_client_or_address_gets_a_page_and_no_redirect(alice, changes):
    response = await alice.authorize(**changes)
    assert (response.status_code, response.headers.get("location")) == (400, None)
    assert "can’t go on" in response.text and "<b>" not in response.text


@pytest.mark.parametrize(
    ("uri", "status"),
    [
        ("http://localhost:3000/back", 201),
        ("https://elsewhere.example/back", 400),
        ("http://localhost.elsewhere.example/back", 400),
        ("javascript://localhost/back", 400),
        ("http://localhost/" + "x" * 5000, 413),
    ],
)
async def test_registration_takes_only_nearby_redirect_uris(alice, uri, status):
    response = await alice.http.post(f"{AUTH}/register", json={"redirect_uris": [uri]})
    assert response.status_code == status


async def test_a_clients_name_stays_text_on_the_consent_page(alice):
    details = {"redirect_uris": [lab.REDIRECT_URI], "client_name": "<script>$x"}
    client = (await alice.http.post(f"{AUTH}/register", json=details)).json()
    page = await alice.authorize(client_id=client["client_id"])
    assert "&lt;script&gt;$x" in page.text and "nobody checked" in page.text


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_verifier": "w" * 50}, "invalid_grant"),
        ({"client_id": lab.DOCUMENT_URL}, "invalid_grant"),
        ({"resource": lab.OTHER_RESOURCE}, "invalid_target"),
        ({"resource": ""}, "invalid_target"),
    ],
)
async def test_a_code_is_tied_to_its_request(alice, changes, error):
    assert (await alice.trade(await alice.code(), **changes))["error"] == error


async def test_a_reused_code_revokes_its_tokens(alice):
    code = await alice.code()
    tokens = await alice.trade(code)
    assert (await alice.call(tokens)).status_code == 200
    assert (await alice.trade(code))["error"] == "invalid_grant"
    assert (await alice.call(tokens)).status_code == 401
    assert (await alice.refresh(tokens))["error"] == "invalid_grant"


async def test_refresh_tokens_rotate_and_a_reuse_ends_them_all(alice):
    first = await alice.tokens()
    assert (await alice.refresh(first, scope=lab.WRITE))["error"] == "invalid_scope"
    second = await alice.refresh(first)
    assert second["refresh_token"] != first["refresh_token"]
    assert (await alice.call(second)).status_code == 200
    assert (await alice.refresh(first))["error"] == "invalid_grant"
    assert (await alice.call(second)).status_code == 401


async def test_a_token_lasts_five_minutes(alice):
    claims = claims_of((await alice.tokens())["access_token"])
    assert claims["exp"] - claims["iat"] == 300


def test_the_ledger_is_bounded_and_expires(monkeypatch):
    monkeypatch.setattr(ledger, "MAX_RECORDS", 2)
    table = ledger.Table(60)
    keys = [table.file(number) for number in range(3)]
    assert list(table) == keys[1:]
    table.expire(table.timer() + 61)
    assert not table


@pytest.mark.parametrize(
    ("address", "headers", "origin"),
    [
        ("http://127.0.0.1:8000", {}, "http://127.0.0.1:8000"),
        ("http://192.0.2.7:8000", {}, "http://192.0.2.7:8000"),
        ("http://lab.example", {}, "https://lab.example"),
        ("http://127.0.0.1:8000", {"X-Forwarded-For": "192.0.2.9"}, "https://lab.example"),
    ],
)
async def test_the_issuer_is_at_the_address_that_the_caller_uses(address, headers, origin):
    app = create_app(check_origin=False, public_url="https://lab.example", only="vault")
    async with app.running(), httpx.AsyncClient(transport=httpx.ASGITransport(app)) as http:
        url = f"{address}/.well-known/oauth-authorization-server{AUTH}"
        assert (await http.get(url, headers=headers)).json()["issuer"] == origin + AUTH
