"""The reference service: the bundled servers, in one process that all web processes relay to."""

import socket
from collections.abc import Callable

from django.conf import settings
from starlette.types import Receive, Scope, Send

from reference_server import catalog
from reference_server.app import create_app
from wirelab import server
from wirelab.cluster.redis import SharedChoices
from wirelab.cluster.relay import only_relayed
from wirelab.guard import resilient


def run(listener: socket.socket, on_start: Callable[[], None]) -> None:
    catalog.choices = SharedChoices()
    # The web process has checked Host and Origin.
    servers = create_app(check_origin=False, public_url=settings.PUBLIC_URL or None)
    relayed = resilient(only_relayed(servers))

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        await (servers if scope["type"] == "lifespan" else relayed)(scope, receive, send)

    server.Server(application, on_start).run([listener])
