"""What the parts of the benchmark share."""

import asyncio
import os
import re
import shutil
import signal
import socket
import statistics
import subprocess
import time
from contextlib import contextmanager
from itertools import cycle

import httpx
import psutil

from tests.site import ROOT

CONTENT = ROOT / "lessons/content"


def seconds(work, times=1):
    """The median time that the work takes."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def listening(command, port, env=None):
    """Runs a server, and gives the seconds that it took to listen."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(
        command, env=os.environ | (env or {}), stdout=quiet, stderr=quiet, start_new_session=True
    )
    try:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, f"{command} stopped"
            assert time.perf_counter() - start < 60, f"{command} did not start"
            time.sleep(0.01)
        yield time.perf_counter() - start
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def family(pid):
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def megabytes(pid):
    """The memory of a process and its descendants, with shared pages counted once."""
    return sum(process.memory_full_info().pss for process in family(pid)) / 1e6


def processor_seconds(pid):
    return sum(sum(process.cpu_times()[:2]) for process in family(pid))


def tenfold(folder):
    """The first copy keeps its names, so that its lessons keep their addresses."""
    shutil.copytree(CONTENT, folder)
    for copy in range(1, 10):
        for track in filter(lambda path: path.is_dir(), CONTENT.iterdir()):
            target = shutil.copytree(track, folder / f"{copy}{track.name}-{copy}")
            for lesson in target.glob("[0-9]*.md"):
                lesson.write_text(re.sub("(?m)^id: .*", rf"\g<0>-{copy}", lesson.read_text()))
                lesson.rename(lesson.with_stem(f"{lesson.stem}-{copy}"))
    return folder


def read_course(site):
    """Opens each lesson once, as its first reader would. Returns their addresses."""
    with httpx.Client(base_url=site.url, timeout=60) as client:
        lessons = sorted(set(re.findall(r'href="(/lessons/[\w-]+/)"', client.get("/").text)))
        for lesson in lessons:
            client.get(lesson).raise_for_status()
    return lessons


def rate(port, requests, expected=b"", duration=3, connections=16):
    """Responses a second to raw requests, sent in turn. httpx would starve the server."""
    turns = cycle(requests)

    async def repeat(until):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        count = 0
        while time.perf_counter() < until:
            writer.write(next(turns))
            head = await reader.readuntil(b"\r\n\r\n")
            if length := re.search(rb"(?i)content-length: (\d+)", head):
                body = await reader.readexactly(int(length[1]))
            else:
                body = await reader.readuntil(b"\r\n0\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200") and expected in body, head + body
            count += 1
        writer.close()
        return count

    async def run():
        start = time.perf_counter()
        counts = await asyncio.gather(*(repeat(start + duration) for _ in range(connections)))
        return sum(counts) / (time.perf_counter() - start)

    return asyncio.run(run())


def rates(contenders, rounds=5):
    """Each one's median rate. They take turns, so that a busy moment slows them all."""
    for arguments in contenders.values():
        rate(*arguments, duration=1)
    found = [{name: rate(*each) for name, each in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in found) for name in contenders}
