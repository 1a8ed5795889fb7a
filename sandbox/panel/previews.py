"""What a bundled server offers, for a form that must know before the learner has asked it.

The site asks with a host of its own, so that opening a form puts nothing in a learner's trace.
"""

import secrets

from sandbox.host import servers
from sandbox.host.host import Host, Request
from sandbox.host.user import Unattended
from sandbox.wire.knowledge import ServerKnowledge
from sandbox.wire.trace import Trace

_known: dict[tuple[str, str], ServerKnowledge] = {}


async def preview(name: str, base_url: str, method: str) -> ServerKnowledge:
    """What the server's answer to `method` tells. A failure tells nothing, and is not kept."""
    if (name, method) not in _known:
        host = Host(Trace(), Unattended("deny"))
        host.add(servers.bundled(name, base_url=base_url, user=f"alice.{secrets.token_hex(8)}"))
        try:
            outcome = await host.request(Request(name, method))
        finally:
            await host.aclose()
        if outcome.result is None:
            return ServerKnowledge()
        _known[name, method] = host.knowledge[name]
    return _known[name, method]
