import pytest
from django.test import Client

from learners.identity import COOKIE, Visitor
from learners.models import Learner, OwnerLink

pytestmark = pytest.mark.django_db


def test_a_visitor_keeps_their_cookie_and_a_malformed_one_is_replaced(client):
    first = client.get("/sandbox/").cookies[COOKIE]
    assert first["httponly"]
    assert client.get("/sandbox/").cookies[COOKIE].value == first.value
    client.cookies[COOKIE] = "guessable"
    assert len(client.get("/sandbox/").cookies[COOKIE].value) == 43


def test_a_request_from_another_site_s_frame_or_form_cannot_replace_the_cookie():
    assert COOKIE not in Client().get("/sandbox/", headers={"Sec-Fetch-Dest": "iframe"}).cookies
    assert COOKIE not in Client().post("/sandbox/lint/", {"text": ""}).cookies


def test_only_the_newest_owner_link_works_and_only_once(client):
    old, new = OwnerLink.objects.issue(), OwnerLink.objects.issue()
    assert client.get(f"/owner/{old}").status_code == 403
    owner = Visitor(client.get(f"/owner/{new}").cookies[COOKIE].value)
    assert Learner.objects.is_owner(owner)
    assert client.get(f"/owner/{new}").status_code == 302
    assert Client().get(f"/owner/{new}").status_code == 403
    assert Learner.objects.count() == 1
