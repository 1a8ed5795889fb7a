"""One learner of a hall, who speaks HTTP by hand: a full client would starve the site."""

import asyncio
import gzip
import html
import json
import random
import re
import secrets
from collections import defaultdict
from urllib.parse import urlencode

from websockets.asyncio.client import connect

from tests.classroom import crowd

#: How often a page is another lesson's, picked from the whole course.
WANDERING = 0.2


class Learner:
    def __init__(self, port, lessons, number):
        self.port, self.lessons, self.random = port, lessons, random.Random(number)
        self.csrf, self.lesson = secrets.token_hex(16), None
        self.cookie = f"wirelab_learner={crowd.cookie(number)}; wirelab_csrf={self.csrf}"

    def request(self, path, form=None):
        """A form is sent as htmx sends it."""
        body = urlencode(form | {"csrfmiddlewaretoken": self.csrf} if form else {}, doseq=True)
        return (
            f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
            f"Cookie: {self.cookie}\r\nAccept-Encoding: gzip\r\n"
            + "HX-Request: true\r\nContent-Type: application/x-www-form-urlencoded\r\n" * bool(form)
            + f"Content-Length: {len(body)}\r\n\r\n{body}"
        ).encode()

    async def card(self, path, form=None):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(self.request(path, form))
        head = await reader.readuntil(b"\r\n\r\n")
        content = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        writer.close()
        assert head.startswith(b"HTTP/1.1 200"), head
        return gzip.decompress(content).decode().split('id="quiz-card"')[1]

    async def page(self):
        if not self.lesson or self.random.random() < WANDERING:
            self.lesson = self.random.choice(self.lessons)
        self.shown = await self.card(self.lesson)

    async def quiz(self):
        """Answers at random, or starts a finished quiz again."""
        fields = defaultdict(list)
        for name, value in re.findall(r'name="(\w+)"[^>]*? value="([^"]*)"', self.shown):
            fields[name].append(html.unescape(value))
        if fields["answer"] and "up" not in fields:
            fields["answer"] = [self.random.choice(fields["answer"]) or secrets.token_hex(2)]
        self.random.shuffle(fields["answer"])
        form = {key: fields[key] for key in ("round", "question", "version", "answer", "do")}
        answered = await self.card(f"{self.lesson}quiz/", form)
        assert form["do"] or "verdict-word" in answered, answered

    async def ask(self, until, **message):
        await self.socket.send(json.dumps(message))
        while until not in (reply := await self.socket.recv()):
            pass
        return reply

    async def sandbox(self, until=None):
        town = f"Town{secrets.token_hex(4)}"
        call = {"server": "demo", "method": "tools/call", "name": "get_weather", "f/location": town}
        return await self.ask(until or town, do="send", follow="1", **call)

    async def open_sandbox(self, **link):
        """Up to the first call of a tool, which is then allowed for good."""
        address = f"ws://127.0.0.1:{self.port}/sandbox/socket/{secrets.token_hex(8)}"
        headers = {"Cookie": self.cookie}
        self.socket = await connect(address, additional_headers=headers, max_size=None)
        await self.ask("You are the host", do="hello", **link)
        await self.ask("Pick one", do="survey", kind="tools")
        consent = re.search(r'data-ask="(\w+)"', await self.sandbox(until="data-ask"))[1]
        await self.ask("temperature_c", do="decide", ask=consent, choice="always")
