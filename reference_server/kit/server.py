"""The SDK's `MCPServer`, with the defaults that every bundled server wants."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator
from mcp import MCPError
from mcp.server._otel import OpenTelemetryMiddleware
from mcp.server.caching import CacheHint
from mcp.server.context import CallNext, HandlerResult, ServerMiddleware, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.mcpserver import AESGCMRequestStateCodec, Context, MCPServer, RequestStateSecurity
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.subscriptions import ListenHandler
from mcp_types import (
    INVALID_PARAMS,
    CallToolResult,
    InputRequiredResult,
    SubscriptionsListenRequestParams,
    ToolAnnotations,
)
from opentelemetry import trace
from pydantic import ValidationError

from reference_server import closing
from reference_server.kit.paging import Pages
from reference_server.kit.users import RATE_WINDOW_SECONDS, PerUserBus, RateLimit, caller

MAX_LISTENERS = 1024

READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)

_SHARED = CacheHint(ttl_ms=300_000, scope="public")
_CACHE_HINTS = dict.fromkeys(
    ("server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list"),
    _SHARED,
)
_LISTEN_FILTERS = {
    "promptsListChanged": "prompts/list",
    "resourcesListChanged": "resources/list",
    "resourceSubscriptions": "resources/list",
}


@cache
def _codec(process: int) -> AESGCMRequestStateCodec:
    return AESGCMRequestStateCodec([os.urandom(32)])


class _ProcessCodec:
    """Seals `requestState` with a key made on first use, so forked servers share none."""

    def seal(self, payload: bytes) -> str:
        return _codec(os.getpid()).seal(payload)

    def unseal(self, token: str) -> bytes:
        return _codec(os.getpid()).unseal(token)


class ExampleServer(MCPServer[Any]):
    """An `MCPServer` that keeps users apart and follows the specification where the SDK does not.

    Lists may be cached by anyone for five minutes, unless `cache_hints` says otherwise. A resource
    is private and stale at once, unless its URI starts with a key of `read_hints`.
    """

    def __init__(
        self,
        name: str,
        *,
        page_sizes: Mapping[str, int] | None = None,
        cache_hints: Mapping[str, CacheHint] | None = None,
        read_hints: Mapping[str, CacheHint] | None = None,
        middleware: Sequence[ServerMiddleware[Any]] = (),
        **options: Any,
    ) -> None:
        hints: dict[Any, CacheHint] = {**_CACHE_HINTS, **(cache_hints or {})}
        bus = PerUserBus()
        super().__init__(
            name,
            version="1.0.0",
            log_level=None,
            cache_hints=hints,
            subscriptions=bus,
            request_state_security=RequestStateSecurity(
                codec=_ProcessCodec(), bind_principal=lambda _: caller.get().key
            ),
            middleware=[*middleware, Pages(page_sizes or {}), self._refine],
            **options,
        )
        # In place of the SDK's own, which it gives nobody a way to close.
        listen = ListenHandler(bus, max_subscriptions=MAX_LISTENERS)
        self.lowlevel.add_request_handler(
            "subscriptions/listen", SubscriptionsListenRequestParams, listen
        )
        closing.closers.append(listen.close)
        if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
            # Nothing collects spans, and making them costs a tenth of each call.
            self.middleware[:] = [
                one for one in self.middleware if not isinstance(one, OpenTelemetryMiddleware)
            ]
        self._read_hints = read_hints or {}
        self._rate_limit = RateLimit()
        self._validators: dict[str, Draft202012Validator] = {}

    @property
    def lowlevel(self) -> Server[Any]:
        return self._lowlevel_server

    async def ready(self) -> Server[Any]:
        """The server for a transport to run, declaring only the features that it has."""
        unused = []
        if not await self.list_prompts():
            unused.append("prompts/")
        if not await self.list_resources() and not await self.list_resource_templates():
            unused.append("resources/")
        handlers = self.lowlevel._request_handlers
        for method in [method for method in handlers if method.startswith(tuple(unused))]:
            del handlers[method]
        return self.lowlevel

    def add_tool(self, fn: Callable[..., Any], *args: Any, **options: Any) -> None:
        options["description"] = options.get("description") or " ".join((fn.__doc__ or "").split())
        if inspect.signature(fn).return_annotation in (str, str | InputRequiredResult):
            options["structured_output"] = False  # Plain text needs no {"result": …} around it.
        super().add_tool(fn, *args, **options)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        schema = self._tool_input_schema(name)
        if schema is None:
            raise MCPError(INVALID_PARAMS, f"Unknown tool: {name}")
        if not self._rate_limit.allows(caller.get()):
            raise ToolError(f"Too many calls. Wait {RATE_WINDOW_SECONDS} seconds and try again.")
        # The SDK would take "3" for 3. Holding callers to the published schema teaches more.
        if name not in self._validators:
            self._validators[name] = Draft202012Validator(schema)
        if errors := list(islice(self._validators[name].iter_errors(arguments), 5)):
            raise _bad_arguments(name, [(error.absolute_path, error.message) for error in errors])
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError:
            raise
        except ToolError as error:
            cause = error.__cause__
            if isinstance(cause, ValidationError):
                problems = [(item["loc"], item["msg"]) for item in cause.errors()]
                raise _bad_arguments(name, problems) from None
            raise ToolError(str(cause)) from None  # The tool's own words, without a prefix.

    async def _refine(self, ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        params = ctx.params or {}
        if ctx.method == "subscriptions/listen" and isinstance(params.get("notifications"), dict):
            # The acknowledgement must leave out what this server will never send.
            kept = {
                kind: value
                for kind, value in params["notifications"].items()
                if self.lowlevel.get_request_handler(_LISTEN_FILTERS.get(kind, "tools/list"))
            }
            ctx = replace(ctx, params={**params, "notifications": kept})
        try:
            result = await call_next(ctx)
        except ValidationError as error:
            # The SDK would say "Invalid request parameters", and not which.
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))[:100]
            raise MCPError(INVALID_PARAMS, f"Invalid params: {where}: {first['msg']}") from None
        if ctx.method == "resources/read" and isinstance(result, dict) and "ttlMs" in result:
            for prefix, hint in self._read_hints.items():
                if params["uri"].startswith(prefix):
                    return {**result, "ttlMs": hint.ttl_ms, "cacheScope": hint.scope}
        return result


def _bad_arguments(tool: str, problems: list[tuple[Any, str]]) -> ToolError:
    lines = []
    for path, message in problems:
        if len(message) > 200:  # It quotes the value, and ends with what is wrong with it.
            message = f"{message[:100]}…{message[-100:]}"
        lines.append(f"- {'.'.join(map(str, path))}: {message}" if path else f"- {message}")
    return ToolError(
        "\n".join([f"Invalid arguments for {tool}:", *lines, "Correct them and call it again."])
    )
