import pytest
from django.test import Client

from learners.identity import Visitor
from sandbox import quota
from sandbox.host.host import Refused
from sandbox.models import StoredEntry, StoredTrace
from sandbox.panel.connections import Connection
from sandbox.panel.storage import in_database, saver
from tests.sandbox.panel.test_benches import listed, open_bench  # noqa: F401
from tests.sandbox.test_views import HAR, upload

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def measured_afresh():
    quota._site_bytes.cache_clear()
    yield
    quota._site_bytes.cache_clear()


def reader():
    client = Client()
    client.get("/sandbox/lint/")
    return client


def test_a_learner_at_their_quota_is_refused_until_they_delete_a_trace(monkeypatch):
    monkeypatch.setattr(quota, "LEARNER_BYTES", 100)
    client = reader()
    assert upload(client, HAR).status_code == 302
    stored = StoredTrace.objects.get()
    assert stored.size == sum(len(row.record) for row in StoredEntry.objects.all())
    assert "delete some" in upload(client, HAR).text
    assert upload(reader(), HAR).status_code == 302
    client.post(f"/sandbox/traces/{stored.key}/delete")
    assert upload(client, HAR).status_code == 302


def test_a_new_cookie_does_not_get_round_the_quota_of_the_site(settings):
    settings.TRACES_GB = "0.0000001"
    assert upload(reader(), HAR).status_code == 302
    quota._site_bytes.cache_clear()
    assert "WIRELAB_TRACES_GB" in upload(reader(), HAR).text
    assert StoredTrace.objects.count() == 1
    assert quota.refusal(Visitor.new())


@pytest.mark.anyio
async def test_a_sandbox_past_the_quota_sends_nothing(open_bench, monkeypatch):  # noqa: F811
    monkeypatch.setattr(quota, "LEARNER_BYTES", 100)
    first = await open_bench()
    first.connect(Connection("demo"))
    await listed(first)
    await saver.flush()
    second = await open_bench("two")
    second.connect(Connection("demo"))
    with pytest.raises(Refused, match="delete some"):
        await listed(second)
    with pytest.raises(Refused, match="delete some"):
        await second.begin_watch("demo")
    assert await in_database(StoredTrace.objects.count) == 1
