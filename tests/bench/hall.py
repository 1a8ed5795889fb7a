"""A lecture hall: each learner acts every five seconds, in turn on a page, a quiz and the sandbox.

LEARNERS and DURATION in the environment change the size and the length of the run.
"""

import asyncio
import gzip
import html
import json
import os
import random
import re
import secrets
import statistics
import time
from collections import defaultdict
from urllib.parse import urlencode

import httpx
import psutil
import uvloop
from websockets.asyncio.client import connect

from tests.bench.tools import megabytes
from tests.site import Site

LEARNERS = int(os.environ.get("LEARNERS", 500))
SECONDS = int(os.environ.get("DURATION", 600))
EVERY = 5


class Learner:
    """Speaks HTTP by hand, since a full client would take the processor that the site needs."""

    def __init__(self, port, lessons, seed):
        self.port, self.lessons, self.random = port, lessons, random.Random(seed)
        self.csrf = secrets.token_hex(16)
        self.cookie = f"wirelab_learner={secrets.token_urlsafe(32)}; wirelab_csrf={self.csrf}"

    async def fetch(self, path, form=None, htmx=False):
        body = urlencode(form or {}, doseq=True)
        request = (
            f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
            f"Cookie: {self.cookie}\r\nAccept-Encoding: gzip\r\nConnection: close\r\n"
            + "HX-Request: true\r\n" * htmx
            + f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n"
        )
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(f"{request}\r\n{body}".encode())
        head, _, content = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        if moved := re.search(rb"(?i)location: ([^#\r]+)", head):
            return await self.fetch(moved[1].decode(), htmx=htmx)
        assert head.startswith(b"HTTP/1.1 200"), head
        return (gzip.decompress(content) if b"gzip" in head else content).decode()

    async def page(self):
        self.lesson = self.random.choice(self.lessons)
        self.card = (await self.fetch(self.lesson)).partition('id="quiz-card"')[2]

    async def quiz(self):
        form = defaultdict(list)
        for name, value in re.findall(r'name="(\w+)"[^>]*? value="([^"]*)"', self.card):
            form[name].append(html.unescape(value))
        if "up" not in form:
            form["answer"] = [self.random.choice(form["answer"]) or "42"]
        form = {key: form[key] for key in ("round", "question", "version", "answer")}
        answered = await self.fetch(
            f"{self.lesson}quiz/", form | {"csrfmiddlewaretoken": self.csrf}, htmx=True
        )
        assert "quiz-card" in answered

    async def ask(self, until, **message):
        await self.socket.send(json.dumps(message))
        while until not in (reply := await self.socket.recv()):
            pass
        return reply

    async def sandbox(self, until=None):
        town = f"Town{secrets.token_hex(4)}"
        call = {"server": "demo", "method": "tools/call", "name": "get_weather", "f/location": town}
        return await self.ask(until or town, do="send", follow="1", **call)

    async def arrive(self):
        address = f"ws://127.0.0.1:{self.port}/sandbox/socket/{secrets.token_hex(8)}"
        self.socket = await connect(address, additional_headers={"Cookie": self.cookie})
        await self.ask("You are the host", do="hello")
        await self.ask("Pick one", do="survey", kind="tools")
        consent = re.search(r'data-ask="(\w+)"', await self.sandbox(until="data-ask"))[1]
        await self.ask("temperature_c", do="decide", ask=consent, choice="always")
        await self.page()


async def attend(learner, number, start, taken, errors):
    actions = (learner.page, learner.quiz, learner.sandbox)
    for turn in range(SECONDS // EVERY):
        # Timed from when it was due, so that a stall counts against everyone it holds up.
        due = start + EVERY * (turn + learner.random.random())
        await asyncio.sleep(due - time.perf_counter())
        action = actions[(number + turn) % 3]
        try:
            await asyncio.wait_for(action(), 30)
        except Exception as error:
            errors.append(f"{action.__name__}: {error!r}")
        taken[action.__name__].append((time.perf_counter() - due) * 1000)
    await learner.socket.close()


async def hall(site, lessons):
    learners = [Learner(site.port, lessons, seed) for seed in range(LEARNERS)]
    for first in range(0, LEARNERS, 10):
        await asyncio.gather(*(learner.arrive() for learner in learners[first : first + 10]))
    taken, errors, memory = defaultdict(list), [], []
    process, start = psutil.Process(site.process.pid), time.perf_counter()
    process.cpu_percent()
    everyone = asyncio.gather(
        *(attend(one, n, start, taken, errors) for n, one in enumerate(learners))
    )
    for part in (0.1, 0.5, 0.99):
        await asyncio.sleep(start + SECONDS * part - time.perf_counter())
        memory.append(await asyncio.to_thread(megabytes, site.process.pid))
    busy = process.cpu_percent()
    await everyone
    return taken, errors, memory, busy


def p95(milliseconds):
    return f"{statistics.quantiles(milliseconds, n=20)[-1]:.0f} ms"


def measure(folder):
    with Site(folder / "data") as site:
        lessons = sorted(set(re.findall(r'href="(/lessons/[\w-]+/)"', httpx.get(site.url).text)))
        for lesson in lessons:
            httpx.get(site.url + lesson, timeout=60)
        taken, errors, memory, busy = uvloop.run(hall(site, lessons))
    every = [each for times in taken.values() for each in times]
    kinds = ", ".join(f"{kind} {p95(times)}" for kind, times in sorted(taken.items()))
    yield (
        f"{LEARNERS} learners for {SECONDS} s",
        f"p95 {p95(every)} ({kinds}); {len(errors)} errors in {len(every):,} actions",
    )
    if errors:
        yield "The first error", errors[0]
    sizes = ", ".join(f"{size:.0f}" for size in memory)
    yield "The site meanwhile", f"{busy:.0f}% of a core; {sizes} MB early, halfway and at the end"
