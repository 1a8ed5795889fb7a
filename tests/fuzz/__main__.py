"""Fuzzes one target with atheris. It goes on after a finding, and keeps one input for each kind."""

import os
import random
import sys
import time
import traceback
from pathlib import Path

import atheris
import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
with atheris.instrument_imports(include=["lessons", "sandbox"], enable_loader_override=False):
    django.setup()
    from tests.fuzz.mutations import pumped, reshaped
    from tests.fuzz.targets import TARGETS

#: One input in this many is also tried at two larger sizes, to see how its time grows.
PUMP_EVERY = 100

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"Usage: scripts/fuzz {'|'.join(TARGETS)} [libFuzzer's options]")
target, seeds = TARGETS[sys.argv[1]]
folder = Path(os.environ.get("FUZZ_DIR", ".cache/fuzz"), sys.argv[1])


def keep(kind, data):
    path = folder / f"finding-{kind}"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        print(f"Found {path}", file=sys.stderr)


def seconds_for(data):
    start = time.thread_time()
    try:
        target(data)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        keep(f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}", data)
    return time.thread_time() - start


def try_one(data):
    seconds_for(data)
    chance = random.Random(data)
    if not chance.randrange(PUMP_EVERY):
        small, large = pumped(data, chance, 3_000, 12_000)
        # A slow one is timed again, since the first run may have imported something.
        if seconds_for(large) > 0.2 and seconds_for(large) > max(0.2, 9 * seconds_for(small)):
            keep(f"slow-{chance.randrange(10**6)}", large)


def mutate(data, max_size, seed):
    chance = random.Random(seed)
    if chance.random() < 0.4:
        return atheris.Mutate(data, max_size)
    return reshaped(data, chance)[:max_size]


corpus = folder / "corpus"
corpus.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds()):
    (corpus / f"seed-{number}").write_bytes(seed)
options = ["-max_total_time=300", "-timeout=120", f"-artifact_prefix={folder}/", *sys.argv[2:]]
atheris.Setup([sys.argv[0], str(corpus), *options], try_one, custom_mutator=mutate)
atheris.Fuzz()
