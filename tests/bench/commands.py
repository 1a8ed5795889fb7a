"""Each command, from the shell, start-up included."""

import json
import subprocess
import sys
from functools import partial

from tests.bench.tools import seconds
from tests.site import ROOT

CASES = ROOT / "tests/cases/wire"


def run(*arguments):
    subprocess.run([sys.executable, "-m", "wirelab", *arguments], capture_output=True, check=True)


def long_log(path, messages):
    """A tool list, then calls, each with an id and arguments of its own."""
    lines = (CASES / "ok-list-and-call.jsonl").read_text().splitlines()
    call, result = map(json.loads, lines[2:])
    with path.open("w") as log:
        print(*lines[:2], sep="\n", file=log)
        for number in range(2, messages // 2 + 1):
            call["params"]["arguments"]["jar"] = f"jar {number}"
            for message in (call, result):
                print(json.dumps(message | {"id": number}), file=log)
    return path


def measure(folder):
    logs = {count: long_log(folder / f"{count}.jsonl", count) for count in (4, 5_000, 50_000)}
    lint = {count: seconds(partial(run, "lint", log), 3) for count, log in logs.items()}
    speeds = [f"{count / (lint[count] - lint[4]):,.0f}" for count in (5_000, 50_000)]
    yield "`lint`, 4 messages", f"{lint[4]:.2f} s"
    yield "`lint`, messages a second over 5,000 and 50,000", " and ".join(speeds)
    drawn = [f"{seconds(partial(run, 'diagram', logs[count]), 3):.2f} s" for count in (4, 5_000)]
    yield "`diagram`, 4 and 5,000 messages", " and ".join(drawn)
    probe = partial(run, "probe", "--", sys.executable, "-m", "reference_server", "demo")
    yield "`probe`, with starting its stdio server", f"{seconds(probe, 3):.1f} s"
    yield "`checkcourse`, the bundled course", f"{seconds(partial(run, 'checkcourse')):.1f} s"
