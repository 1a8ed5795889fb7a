"""The pages for logs, stored traces, rules and servers."""

import codecs

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from learners.models import Learner
from sandbox.models import Share, StoredEntry, StoredTrace
from sandbox.wire.lint import RULES, lint
from sandbox.wire.logs import read_log
from tests.site import ROOT

pytestmark = pytest.mark.django_db

CASES = ROOT / "tests/cases/wire"
TOKEN = "s3cret-token-of-some-length"
HAR = (CASES / "no-mcp-name.har").read_bytes()
HAR = HAR.replace(
    b'"name": "Accept"',
    b'"name": "Authorization", "value": "Bearer %s"}, {"name": "Accept"' % TOKEN.encode(),
)


@pytest.fixture
def client(client):
    client.get("/sandbox/lint/")
    return client


def upload(client, data):
    return client.post("/sandbox/lint/", {"file": SimpleUploadedFile("my.har", data)})


def test_reading_creates_no_rows(client):
    for path in ("", "lint/", "rules/", "servers/", "servers/shady/", "traces/"):
        assert client.get(f"/sandbox/{path}").status_code == 200
    assert not Learner.objects.exists()


def test_a_log_gives_the_same_findings_pasted_uploaded_or_saved_on_windows(client):
    log = (CASES / "retyped-id.jsonl").read_bytes()
    windows = codecs.BOM_UTF8 + log.replace(b"\n", b"\r\n\r\n")
    pasted = client.post("/sandbox/lint/", {"text": log.decode().replace("\n", "\r\n")})
    expected = [finding.message for finding in lint(read_log(log))]
    assert expected
    for response in (pasted, upload(client, log), upload(client, windows)):
        shown = client.get(response.url).context["findings"]
        assert [finding.message for finding in shown] == expected


@pytest.mark.parametrize(
    ("form", "complaint"),
    [
        ({"text": " "}, "Paste a log"),
        ({"text": '{"log": {"entries": [<b>'}, "damaged or cut short"),
        ({"file": SimpleUploadedFile("a", b"")}, "is empty"),
        ({"file": SimpleUploadedFile("a", "{}".encode("utf-16"))}, "UTF-16"),
        ({"file": SimpleUploadedFile("a", b"{}"), "text": "{}"}, "one or the other"),
        ({"file": SimpleUploadedFile("a", b" " * (11 << 20))}, "up to 10 MB"),
    ],
)
def test_an_unreadable_log_names_the_cause_and_keeps_the_text(client, form, complaint):
    response = client.post("/sandbox/lint/", form)
    assert response.status_code == 400
    assert complaint in response.text
    assert response.context["text"] == form.get("text", "")
    assert not StoredTrace.objects.exists()


def test_a_token_is_in_no_stored_row_page_or_export_and_the_har_imports_again(client):
    url = upload(client, HAR).url
    assert TOKEN.encode() in HAR
    assert not StoredEntry.objects.filter(record__contains=TOKEN).exists()
    for path in ("", "trace.svg", "trace.mmd", "trace.har"):
        text = client.get(url + path).text
        assert "tools/call" in text
        assert TOKEN not in text
    again = upload(client, client.get(f"{url}trace.har").content).url
    assert client.get(again).context["counts"] == [("must", 1)]


def test_a_stranger_reaches_a_trace_only_by_its_shared_link(client):
    url = upload(client, HAR).url
    client.post(f"{url}share")
    token, stranger = Share.objects.get().token, Client()
    stranger.get("/sandbox/")
    for path in ("", "trace.har", "1.bin"):
        assert stranger.get(url + path).status_code == 404
    for path in ("share", f"withdraw/{token}", "delete"):
        stranger.post(url + path)
    assert stranger.get(f"/sandbox/shared/{token}/trace.svg").status_code == 200
    assert "my.har" not in stranger.get(f"/sandbox/shared/{token}/").text

    client.post(f"{url}delete")
    assert stranger.get(f"/sandbox/shared/{token}/").status_code == 404
    assert not StoredEntry.objects.exists()


def test_every_rule_is_listed_and_has_a_page_that_shows_it_broken(client):
    listing = client.get("/sandbox/rules/").text
    for rule in RULES:
        assert f'href="/sandbox/rules/{rule.id}/"' in listing
        assert f"finding {rule.level}" in client.get(f"/sandbox/rules/{rule.id}/").text
