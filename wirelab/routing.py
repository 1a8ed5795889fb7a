"""Which part of the process answers: pages, sockets, static files or the bundled servers."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Any, cast

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import URLRouter
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.urls import re_path
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

import classroom.routing
import lessons.routing
import sandbox.routing
from learners import expiry
from learners.sockets import identified
from sandbox import tap
from wirelab import bundled, static
from wirelab.guard import bounded, guarded, resilient
from wirelab.pages import Pages


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


_socket_routes: list[Any] = [
    *sandbox.routing.sockets,
    *lessons.routing.sockets,
    *classroom.routing.sockets,
    re_path("", cast(Any, NoSuchSocket.as_asgi())),
]
_sockets = cast(
    ASGIApp, CookieMiddleware(cast(Any, identified(cast(Any, URLRouter(_socket_routes)))))
)
_pages: ASGIApp = Pages()
_static = static.application()
#: What runs while the site does. They stop in the reverse order.
_running: list[Callable[[], AbstractAsyncContextManager[None]]] = []
_servers: ASGIApp
if settings.REFERENCE_URL:
    from wirelab.cluster.redis import sharing_choices
    from wirelab.cluster.relay import Relay

    _servers = Relay(
        settings.REFERENCE_URL,
        "The bundled servers are restarting or can’t be reached; try again in a moment.",
    )
    _running.append(sharing_choices)
else:
    _servers = bundled.BundledServers()
    _pages = _servers.giving_way_to(_pages)
    _running.append(_servers.running)
_watched = tap.tapped(_servers)


async def _answer(scope: Scope, receive: Receive, send: Send) -> None:
    app = _pages
    if scope["type"] == "websocket":
        app = _sockets
    elif bundled.serves(scope["path"]):
        app = _servers
    elif scope["path"].startswith(tap.PREFIX):
        app = _watched
    elif scope["path"].startswith(settings.STATIC_URL):
        app = _static
    await app(scope, receive, send)


_routed: ASGIApp = _answer
# Every site with several web processes has a reference service.
if settings.REFERENCE_URL:
    from wirelab.cluster.homes import homes

    _routed = homes.route(_answer)
    _running.append(homes.running)
_connection = guarded(bounded(resilient(_routed)))
_running += [
    expiry.running,
    sandbox.routing.running,
    lessons.routing.running,
    classroom.routing.running,
]


@asynccontextmanager
async def _services(app: object) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        for service in _running:
            await stack.enter_async_context(service())
        yield


_lifespan = Router(lifespan=_services).lifespan


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    await (_lifespan if scope["type"] == "lifespan" else _connection)(scope, receive, send)
