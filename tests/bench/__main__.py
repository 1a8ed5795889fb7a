"""Prints the rows of the table in docs/performance.md. Every server here is started on loopback."""

import importlib
import sys
import tempfile
from pathlib import Path

PARTS = (
    *("browser", "transports", "servers", "stdio", "start", "pages", "features", "commands"),
    *("classes", "hall", "breaking", "workers"),
)

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part called {unknown.pop()}; choose from {', '.join(PARTS)}.")
for part in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        for name, figure in importlib.import_module(f"tests.bench.{part}").measure(Path(folder)):
            print(f"| {name} | {figure} |", flush=True)
