"""MCP Inspector, which Wirelab is timed against."""

import os
import subprocess
from contextlib import contextmanager

from tests.bench.tools import free_port, listening
from tests.site import ROOT

FOLDER = ROOT / ".cache/inspector"
PACKAGES = ["node@22", "@modelcontextprotocol/inspector@2.19.0"]


@contextmanager
def running(home, *options):
    """Gives its address, and the seconds that it took to listen."""
    tools, port = FOLDER / "node_modules/.bin", free_port()
    if not (tools / "mcp-inspector").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", FOLDER, *PACKAGES], check=True)
    env = {"PATH": f"{tools}:{os.environ['PATH']}", "HOME": str(home), "HOST": "127.0.0.1"}
    env |= {"CLIENT_PORT": str(port), "MCP_AUTO_OPEN_ENABLED": "false"}
    with listening([tools / "mcp-inspector", "--web", *options], port, env) as started:
        yield f"http://127.0.0.1:{port}/", started
