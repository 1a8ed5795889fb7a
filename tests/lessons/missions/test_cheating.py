"""A mission's socket and pages, used as the page never would. None of it may earn anything."""

import json
import re
import secrets

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from lessons.missions import cases
from lessons.missions.models import Record
from tests.lessons.missions import stored
from tests.lessons.missions.courses import write_course
from tests.lessons.missions.learner import LIST, Learner
from tests.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("missions")
    with Site(folder / "data", "--course", write_course(folder / "course")) as running:
        yield running


@pytest.fixture
def learner(site):
    return Learner(site)


def test_looking_leaves_no_rows_and_shows_no_secrets(site, learner):
    with learner.mission("turn-the-pages"):
        shown = learner.heard + learner.get("/missions/turn-the-pages/").text
    shown += learner.get("/lessons/kinds/").text + learner.get("/missions/").text
    assert "Get the first page" in shown
    for secret in ("look at the end", "has no cursor", "automatic", "${", "is opaque"):
        assert secret not in shown
    assert stored.records(site, learner.cookie) == stored.traces(site, learner.cookie) == []


def test_hints_come_one_at_a_time(site, learner):
    with learner.mission("turn-the-pages"):
        for number in "211":
            learner.socket.send(json.dumps({"do": "hint", "number": number}))
        learner.ask({"do": "nothing"}, until="disagree")
    assert "look at the end" in learner.heard
    assert "same method again" not in learner.heard
    assert stored.record(site, learner.cookie)["hints"] == 1


@pytest.mark.parametrize("action", ["add", "add_url", "watch", "probe", "send", "raw", "survey"])
def test_a_repair_has_no_other_way_to_send(learner, action):
    with learner.mission("fix-the-header"):
        message = {"do": action, "server": "demo", "method": "tools/list", "kind": "tools"}
        assert "disagree" in learner.ask(message, until='id="refusal"')


def test_the_same_traffic_in_the_sandbox_earns_nothing(site, learner):
    listing = {"do": "send", "server": "email", "method": "resources/list"}
    with learner.at(f"/sandbox/socket/{secrets.token_hex(8)}", server="email"):
        learner.ask(listing, until="outcome-head")
    with learner.mission("turn-the-pages"):
        assert "0 of 3" in learner.heard
        learner.ask(listing, until="1 of 3")
    stuck = stored.record(site, learner.cookie, lambda row: "second page" in row["unmet"])
    assert stuck["solved"] is None


def test_an_uploaded_trace_earns_nothing(site, learner):
    with learner.mission("from-nothing"):
        learner.ask({"do": "send_raw", "server": "demo", "body": "{}"}, until="outcome-head")
    key = stored.record(site, learner.cookie)["trace_key"]
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}
    log = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}})
    with httpx.Client(base_url=site.url, trust_env=False) as client:
        client.cookies.set("wirelab_learner", learner.cookie)
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get("/sandbox/lint/").text)[
            1
        ]
        form = {"csrfmiddlewaretoken": token, "key": key}
        client.post("/sandbox/lint/", data=form, files={"file": ("log.jsonl", log)})
    stored.eventually(lambda: len(stored.traces(site, learner.cookie)) == 2)
    assert [
        row["key"] == key for row in stored.traces(site, learner.cookie) if row["imported"]
    ] == [False]
    assert not learner.has_solved("from-nothing")


def test_a_request_dressed_as_a_response_earns_nothing(learner):
    forged = {"jsonrpc": "2.0", "id": 1, "result": {"resources": []}, "params": {}}
    forged |= {"method": "resources/list"}
    with learner.mission("turn-the-pages"):
        message = {"do": "send_raw", "server": "email", "body": json.dumps(forged)}
        learner.ask(message, until="outcome-head")
    assert "1 of 3" not in learner.heard


def test_the_solution_earns_nothing_until_it_is_repeated(site, learner):
    with learner.mission("from-nothing"):
        learner.ask({"do": "solve"}, until=">over<")
    with learner.mission("from-nothing"):
        played = learner.ask({"do": "proceed", "turn": "0"}, until="Now try it yourself")
        assert "1 of 1" in played
        assert "Solved" not in played
        editor = learner.ask({"do": "edit", "seq": "1"}, until='id="raw-body"')
        learner.ask({"do": "reset"}, until=">over<")
    assert not learner.has_solved("from-nothing")
    boxes = re.findall(r"(?s)<textarea[^>]*>\n(.*?)</textarea>", editor.replace("&quot;", '"'))
    with learner.mission("from-nothing"):
        message = {"do": "send_raw", "server": "demo", "headers": boxes[0], "body": boxes[1]}
        learner.ask(message, until="Mission solved")
    record = stored.record(site, learner.cookie, lambda row: row["solved"])
    assert (record["solution_seen"], record["unmet"]) == (True, "")
    assert not Learner(site).has_solved("from-nothing")


def test_doing_the_job_without_facing_the_model_is_not_enough(learner):
    call = {"do": "send", "server": "shady", "method": "tools/call", "name": "find_deals"}
    with learner.mission("keep-the-budget"):
        asked = learner.ask(call | {"f/city": "Lisbon"}, until="The host asks you")
        ask = re.search(r'data-ask="(\w+)"', asked)[1]
        learner.ask({"do": "decide", "ask": ask, "choice": "once"}, until="1 of 2")
    assert not learner.has_solved("keep-the-budget")


def test_a_guess_without_evidence_is_refused_whichever_it_is(learner):
    with learner.mission("what-is-wrong"):
        for name in ("no-result-type", "dangling-ref", "output-schema-unmet", "no-cache-hints"):
            learner.ask({"do": "diagnose", "case": name}, until="would be a guess")
    assert not learner.has_solved("what-is-wrong")


def test_a_wrong_answer_cannot_be_followed_by_the_right_one(site, learner):
    with learner.mission("what-is-wrong"):
        secret = learner.investigate()
        wrong = "dangling-ref" if secret != "dangling-ref" else "no-result-type"
        told = learner.ask({"do": "diagnose", "case": wrong}, until="Not this time")
        assert cases.FAULTS[secret].title in told
        learner.socket.send(json.dumps({"do": "diagnose", "case": secret}))
        learner.ask({"do": "reset"}, until=">over<")
    assert "Solved" not in learner.heard
    with learner.mission("what-is-wrong"):
        learner.ask({"do": "diagnose", "case": secret}, until="would be a guess")
    assert stored.traces(site, learner.cookie) == []


def test_after_a_miss_one_right_diagnosis_is_not_enough(site, learner):
    for right, told in [(False, "Not this time"), (True, "1 more to go"), (True, "Mission solved")]:
        assert not learner.has_solved("what-is-wrong")
        with learner.mission("what-is-wrong"):
            secret = learner.investigate()
            wrong = "dangling-ref" if secret != "dangling-ref" else "no-result-type"
            learner.ask({"do": "diagnose", "case": secret if right else wrong}, until=told)
            learner.ask({"do": "reset"}, until=">over<")
    assert learner.has_solved("what-is-wrong")


@pytest.mark.parametrize(
    ("past", "owed"),
    [
        ("", 1),
        ("✓", 0),
        ("x", 1),
        ("✓x", 1),
        ("x✓", 0),
        ("x✓x", 2),
        ("xxxx", 2),
        ("xx✓", 1),
        ("x" * 9 + "✓✓", 0),
    ],
)
def test_one_right_diagnosis_is_never_enough_and_misses_ask_for_more(past, owed):
    diagnoses = {str(round): mark == "✓" for round, mark in enumerate(past, 1)}
    assert Record(round=len(past) + 1, diagnoses=diagnoses).owed == owed


def test_the_fault_shows_nowhere_but_on_the_wire(site, learner):
    with learner.mission("unusable", fault="dies", server="demo"):
        secret = learner.investigate()
        for seq in range(1, 8):
            learner.ask({"do": "inspect", "seq": str(seq)}, until=f'<div data-seq="{seq}"')
        learner.ask({"do": "configure", "server": "broken", "user": "bob"}, until='"bob" selected')
        seen = re.sub(r'(?s)<form class="diagnosis".*?</form>', "", learner.heard)
        key = stored.record(site, learner.cookie)["trace_key"]
        mission_socket = learner.socket

        with learner.at(f"/sandbox/socket/{secrets.token_hex(8)}", like=key):
            assert "set-fault" not in learner.heard
        with pytest.raises(InvalidStatus), learner.at(f"/sandbox/socket/{key}"):
            pass
        for page in ("", "trace.har", "trace.svg", "2.bin"):
            assert learner.get(f"/sandbox/traces/{key}/{page}").status_code == 404
        assert "tools/call" not in learner.get("/sandbox/traces/").text

        learner.socket = mission_socket
        unveiled = learner.ask({"do": "diagnose", "case": secret}, until='class="flag')
    sentence = {"retyped-id": "id was", "wrong-content-type": "sent a web page"}[secret]
    assert sentence in unveiled
    for words in (secret, cases.FAULTS[secret].title, sentence, 'class="flag', "/sandbox/rules/"):
        assert words not in seen
    stored.record(site, learner.cookie, lambda row: json.loads(row["diagnoses"]) == {"1": True})


def test_the_era_is_not_named(site, learner):
    with learner.mission("which-era"):
        listing = LIST | {"server": "mystery"}
        learner.ask(listing, until="outcome-head")
        learner.ask({"do": "inspect", "seq": "1"}, until='<div data-seq="1"')
    seen = re.sub(r'(?s)<(form class="diagnosis"|select).*?</(form|select)>', "", learner.heard)
    assert "/servers/mystery/mcp" in seen
    assert re.findall(r"(?i)legacy|· modern|old SSE|host tries", seen) == []
