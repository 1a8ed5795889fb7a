"""Bundled servers' tools, for a link that names one before the learner has listed any.

The site asks with a host of its own, so that following a link puts nothing in a learner's trace.
"""

import secrets

from sandbox.host import servers
from sandbox.host.host import Host, Request
from sandbox.host.user import Unattended
from sandbox.wire.knowledge import ServerKnowledge
from sandbox.wire.trace import Trace

_listed: dict[str, ServerKnowledge] = {}


async def preview(name: str, base_url: str) -> ServerKnowledge:
    if name not in _listed:
        host = Host(Trace(), Unattended("deny"))
        host.add(servers.bundled(name, base_url=base_url, user=f"alice.{secrets.token_hex(8)}"))
        try:
            await host.request(Request(name, "tools/list"))
        finally:
            await host.aclose()
        if not host.knowledge[name].tools:
            return ServerKnowledge()
        _listed[name] = host.knowledge[name]
    return _listed[name]
