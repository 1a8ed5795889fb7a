"""Send to the result at the panel's socket, on each transport, with short and long arguments."""

import re
import secrets

from tests.bench.tools import seconds
from tests.sandbox.panel.client import panel
from tests.site import Site

LINKS = {
    "Streamable HTTP": {"server": "demo"},
    "stdio": {"server": "demo", "transport": "stdio"},
    "legacy Streamable HTTP": {"server": "legacy"},
    "HTTP+SSE": {"server": "legacy-sse"},
}
SIZES = (10, 10_000, 100_000)


def timings(ask, server):
    def greet(size, until=None):
        name = secrets.token_hex(5)
        call = {"server": server, "method": "tools/call", "name": "greet", "follow": "1"}
        return ask(call | {"do": "send", "f/name": name.ljust(size, "x")}, until or name)

    ask({"do": "survey", "kind": "tools"}, "Pick one")
    consent = re.search(r'data-ask="(\w+)"', greet(10, "data-ask"))[1]
    ask({"do": "decide", "ask": consent, "choice": "always"}, "Hello")
    return [seconds(lambda size=size: greet(size), 15) for size in SIZES]


def measure(folder):
    with Site(folder / "data") as site:
        for name, link in LINKS.items():
            with panel(site, **link) as ask:
                taken = timings(ask, link["server"])
            yield f"A call on {name}", " | ".join(f"{each * 1000:.0f} ms" for each in taken)
