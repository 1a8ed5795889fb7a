"""The real site in a process of its own, started as a user starts it."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


class Site:
    def __init__(self, data_dir, *options, env=None, command=None, cwd=ROOT):
        self.data_dir, self.options, self.env, self.cwd = Path(data_dir), options, env or {}, cwd
        self.command = command or [sys.executable, "-m", "wirelab"]
        self.log = self.data_dir.with_name(self.data_dir.name + ".log")
        self.port = 0

    def start(self):
        """Start, on the same port as last time. Returns once it is listening."""
        where = ["--port", str(self.port), "--data-dir", str(self.data_dir)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", *where, *map(str, self.options)],
                cwd=self.cwd,
                env=os.environ | self.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        for line in self.process.stdout:
            if found := re.search(r"running at (http://\S+:(\d+))/", line):
                self.url, self.port = found[1], int(found[2])
            elif found := re.search(r"\S+/owner/\S+", line):
                self.owner_link = found[0]
                return self
        raise AssertionError(f"The site did not start:\n{self.log.read_text()}")

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait(timeout=20)
        self.process.stdout.close()

    def __enter__(self):
        return self.start()

    def __exit__(self, *details):
        self.stop()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()
