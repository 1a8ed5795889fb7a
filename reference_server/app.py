"""Every bundled server in one ASGI app: `/servers/<name>/mcp`, and `demo` at `/mcp` too."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from importlib import import_module

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from mcp_types import INVALID_REQUEST
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from reference_server import catalog
from reference_server.kit import pages
from reference_server.kit.asgi import refuse
from reference_server.kit.messages import Refusal
from reference_server.kit.streamable import streamable_http
from reference_server.kit.users import User, caller

# Loaded now, so that a caller who imports this in a thread keeps its event loop free.
_MODULES = {row.name: import_module(row.module) for row in catalog.BUNDLED.values()}

_HOSTS = [f"{host}{port}" for host in ("127.0.0.1", "localhost", "[::1]") for port in ("", ":*")]
_LOOPBACK_ONLY = TransportSecurityMiddleware(
    TransportSecuritySettings(
        allowed_hosts=_HOSTS, allowed_origins=[f"http://{host}" for host in _HOSTS]
    )
)


def _open(row: catalog.Bundled) -> AbstractAsyncContextManager[ASGIApp]:
    module = _MODULES[row.name]
    if hasattr(module, "http_app"):
        own: AbstractAsyncContextManager[ASGIApp] = module.http_app()
        return own
    return streamable_http(module.server, row.era)


class ReferenceApp:
    def __init__(self, *, guarded: bool, public_url: str | None, only: str | None) -> None:
        self._guarded = guarded
        self._public_url = public_url
        self._only = catalog.find(only) if only else None
        self._apps: dict[str, ASGIApp] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Start the servers, for a caller that forwards no lifespan events."""
        async with AsyncExitStack() as stack:
            stack.callback(self._apps.clear)
            for row in [self._only] if self._only else catalog.BUNDLED.values():
                self._apps[row.name] = await stack.enter_async_context(_open(row))
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            # Starlette runs the lifespan, and turns a WebSocket away.
            return await Router(lifespan=lambda _: self.running())(scope, receive, send)
        try:
            await self._serve(Request(scope), receive, send)
        except Refusal as refusal:
            await refuse(refusal, scope, receive, send)
        except ClientDisconnect:
            pass

    async def _serve(self, request: Request, receive: Receive, send: Send) -> None:
        if self._guarded and (denial := await _LOOPBACK_ONLY.validate_request(request)):
            text = "This server accepts only Host and Origin headers that name this machine."
            raise Refusal(INVALID_REQUEST, text, status=denial.status_code)
        path = request.scope["path"]
        row = self._only if self._only and path in ("/mcp", "/mcp/") else catalog.owner(path)
        if row is None or row.name not in self._apps:
            paths = ", ".join(catalog.BUNDLED[name].path for name in self._apps)
            raise Refusal(INVALID_REQUEST, f"No server is here. Try /mcp, {paths}.", status=404)

        async def origin() -> str:
            return (self._public_url or str(request.base_url)).rstrip("/")

        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        caller.set(User(token.strip() if scheme.lower() == "bearer" else ""))
        pages.origin.set(origin)
        await self._apps[row.name](request.scope, receive, send)


def create_app(
    *, check_origin: bool = True, public_url: str | None = None, only: str | None = None
) -> ReferenceApp:
    """The app, which accepts only a loopback Host and Origin unless the caller checks those.

    Links to a server's own pages start with `public_url`, or else with the address that the request
    came to. With `only`, that one server is served, at `/mcp` as well as its usual path.
    """
    return ReferenceApp(guarded=check_origin, public_url=public_url, only=only)
