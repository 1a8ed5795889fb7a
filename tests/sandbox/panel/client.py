"""A new learner at the panel's socket, with no browser."""

import json
import secrets
from contextlib import contextmanager

from websockets.sync.client import connect


@contextmanager
def panel(site, **link):
    """Gives a function that sends a message, and returns the first reply to hold some text."""
    address = f"ws://127.0.0.1:{site.port}/sandbox/socket/{secrets.token_hex(8)}"
    cookie = {"Cookie": f"wirelab_learner={secrets.token_urlsafe(32)}"}
    with connect(address, additional_headers=cookie) as socket:

        def ask(message, until):
            socket.send(message if isinstance(message, str) else json.dumps(message))
            while until not in (html := socket.recv(timeout=20)):
                pass
            return html

        ask({"do": "hello", "server": "demo"} | link, until="You are the host")
        yield ask
