"""A learner who can turn up at any of a site's processes, and an MCP client of their own."""

import html
import json
import re
import secrets
from contextlib import contextmanager

import httpx

from tests.lessons.missions.learner import Learner
from tests.reference_server.wire import Caller, request

COUNT = {"do": "send", "server": "demo", "method": "tools/call", "name": "count_slowly"}
PROGRESS = 'data-arrow="notification"'
#: One client, for making each is slow. It keeps no cookie, since requests name their own.
http = httpx.Client(trust_env=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0))


class Visitor(Learner):
    def __init__(self, site):
        super().__init__(site)
        self.csrf, self.key = secrets.token_hex(16), secrets.token_hex(8)
        self._wear(self.cookie)

    def _wear(self, cookie):
        self.cookie = cookie
        self.headers = {"Cookie": f"wirelab_learner={cookie}; wirelab_csrf={self.csrf}"}

    def on(self, site):
        self.site = site
        return self

    def get(self, path):
        return http.get(self.site.url + path, headers=self.headers)

    def post(self, path, files=None, htmx=False, **form):
        headers = self.headers | {"X-CSRFToken": self.csrf} | ({"HX-Request": "1"} if htmx else {})
        response = http.post(self.site.url + path, data=form, files=files, headers=headers)
        self._wear(response.cookies.get("wirelab_learner", self.cookie))
        return response

    def sandbox(self, **link):
        return self.at(f"/sandbox/socket/{self.key}", **link)

    def hear(self, wanted, start=0):
        while wanted not in self.heard[start:]:
            self.heard += self.socket.recv(timeout=20)

    def allow(self, call, until):
        ask = re.search(r'data-ask="(\w+)"', self.ask(call, until="The host asks you"))[1]
        return self.ask({"do": "decide", "ask": ask, "choice": "once"}, until=until)

    def list_tools(self, server="demo"):
        message = {"do": "send", "server": server, "method": "tools/list"}
        return self.ask(message, until="outcome-head")

    def sent(self, method):
        """The stored trace's requests of one method."""
        entries = self.get(f"/sandbox/traces/{self.key}/trace.har").json()["log"]["entries"]
        bodies = (json.loads(entry["request"]["postData"]["text"]) for entry in entries)
        return [body for body in bodies if body.get("method") == method]

    def paper(self, question="code"):
        """The form of one of the sample quiz's questions."""
        page = self.get(f"/lessons/fruit/?question={question}").text
        found = re.findall(r'name="(round|question|version)"[^>]* value="([^"]*)"', page)
        return {name: html.unescape(value) for name, value in found}

    def answer(self, text="-32601", **options):
        return self.post("/lessons/fruit/quiz/", answer=text, **self.paper(), **options)

    @property
    def has_answered(self):
        return "Question 4, answered" in self.get("/lessons/fruit/").text


def _call(method, token, params):
    message = request(method, **params)
    return {"json": message, "headers": Caller(None, "demo", token).headers(message)}


def mcp(url, method, token="", client=http, **params):
    return client.post(url, **_call(method, token, params))


@contextmanager
def mcp_stream(url, method, token="", client=http, **params):
    with client.stream("POST", url, **_call(method, token, params)) as response:
        yield (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


def is_served(site):
    """Whether a newcomer can read a lesson and use the sandbox."""
    other = Visitor(site)
    with other.sandbox():
        return "get_weather" in other.list_tools() and other.get("/lessons/fruit/").is_success
