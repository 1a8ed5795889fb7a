"""A new learner at a running site's sockets and pages, with no browser."""

import json
import re
import secrets
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect

from tests.lessons.missions import stored

LIST = {"do": "send", "server": "broken", "method": "tools/list", "follow": "1"}


class Learner:
    def __init__(self, site):
        self.site, self.cookie = site, secrets.token_urlsafe(32)
        self.headers = {"Cookie": f"wirelab_learner={self.cookie}"}
        #: All that their sockets have been sent.
        self.heard = ""

    def get(self, path):
        return httpx.get(self.site.url + path, headers=self.headers, trust_env=False)

    @contextmanager
    def at(self, path, **link):
        address = f"ws://127.0.0.1:{self.site.port}{path}"
        with connect(address, additional_headers=self.headers, max_size=None) as self.socket:
            self.ask({"do": "hello"} | link, until='id="composer"')
            yield

    def mission(self, id, **link):
        return self.at(f"/missions/socket/{id}", **link)

    def ask(self, message, until):
        self.socket.send(json.dumps(message))
        start = len(self.heard)
        while until not in self.heard[start:]:
            self.heard += self.socket.recv(timeout=20)
        return self.heard[start:]

    def call_weather(self):
        # As JSON, because some faults leave the tool with a schema that makes no form.
        arguments = {"as_json": "1", "f": '{"location": "Lisbon"}'}
        call = LIST | {"method": "tools/call", "name": "get_weather"} | arguments
        asked = self.ask(call, until="The host asks you")
        ask = re.search(r'data-ask="(\w+)"', asked)[1]
        self.ask({"do": "decide", "ask": ask, "choice": "once"}, until="outcome-head")

    def investigate(self):
        self.ask(LIST, until="outcome-head")
        self.call_weather()
        return stored.secret(self.site, self.cookie)

    def has_solved(self, id):
        return "Solved" in self.get(f"/missions/{id}/entry/").text
