"""Browsers for the tests of accounts and classes."""

import pytest
from django.core.cache import cache
from django.test import Client

from learners.identity import COOKIE, Visitor
from learners.models import Device, Learner, OwnerLink
from sandbox.models import StoredTrace
from sandbox.wire.trace import Event, HttpHead, Message, Trace
from tests.lessons.samples import sample_course

PASSWORD = "tram-weather-lisbon"
TOKEN = "a-bearer-token-nobody-may-see"

MISSION = """\
# Errand

```mission
id: greet
title: Say hello
goal: Call `greet`.
checks:
  - text: Call greet
    match: {method: tools/call, params.name: greet, ok: true}
hints: [Pick the tool.]
solution:
  - {method: tools/call, params: {name: greet, arguments: {name: Ada}}}
pitfall: {method: tools/list}
```
"""


def course(folder):
    made = sample_course(folder)
    (made / "1-basics/4-errand.md").write_text(MISSION)
    return made


@pytest.fixture(autouse=True)
def small_site(db, tmp_path, settings):
    settings.DATA_DIR, settings.COURSE_DIR = tmp_path, course(tmp_path)
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    cache.clear()


def secret_trace(learner, key):
    trace, head = Trace(), HttpHead((("Authorization", f"Bearer {TOKEN}"),), "POST", "http://a/mcp")
    body = b'{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'
    trace.add(Message(server="demo", outbound=True, transport="http", raw=body, http=head))
    trace.add(Event(server="demo", kind="failure", text="The server is at fault."))
    stored = StoredTrace.objects.create(learner=learner, key=key, setup={"secret": "hidden-fault"})
    StoredTrace.objects.extend({stored: trace})
    return stored


class Browser(Client):
    def __init__(self, cookie=None):
        super().__init__()
        self.cookies[COOKIE] = cookie or Visitor.new().cookie

    def copy(self):
        return Browser(self.cookies[COOKIE].value)

    @property
    def visitor(self):
        return Device.objects.recognise(Visitor(self.cookies[COOKIE].value))

    @property
    def learner(self):
        return Learner.objects.enrol(self.visitor)

    def own_site(self):
        self.get(f"/owner/{OwnerLink.objects.issue()}")
        return self

    def sign_up(self, username="ada", password=PASSWORD):
        form = {"username": username, "password1": password, "password2": password}
        return self.post("/account/new/", form)

    def sign_in(self, username="ada", password=PASSWORD, **more):
        return self.post("/account/sign-in/", {"username": username, "password": password} | more)
