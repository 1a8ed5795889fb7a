"""Log messages for the client. Deprecated in 2026-07-28: a new server should log to stderr."""

from dataclasses import dataclass
from typing import Any

from mcp.server.connection import allowed_log_levels
from mcp.server.mcpserver import Context
from mcp_types import (
    LOG_LEVEL_META_KEY,
    EmptyResult,
    LoggingLevel,
    LoggingMessageNotification,
    LoggingMessageNotificationParams,
    SetLevelRequestParams,
)
from mcp_types.version import LATEST_MODERN_VERSION, MODERN_PROTOCOL_VERSIONS

from reference_server.kit.server import ExampleServer
from reference_server.kit.users import PerUser


@dataclass
class _Setting:
    level: LoggingLevel = "info"


class ClientLog:
    """Declares the `logging` capability, and sends only the levels that the client asked for."""

    def __init__(self, server: ExampleServer) -> None:
        self._name = server.name
        self._legacy = PerUser(_Setting)
        server.lowlevel.add_request_handler("logging/setLevel", SetLevelRequestParams, self._set)

    async def _set(self, ctx: object, params: SetLevelRequestParams) -> EmptyResult:
        self._legacy.get().level = params.level
        return EmptyResult()

    async def send(self, ctx: Context, level: LoggingLevel, text: str) -> None:
        # A modern client asks on each request. A legacy one asked once, with logging/setLevel.
        asked: Any = ctx.request_context.meta
        if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            asked = {LOG_LEVEL_META_KEY: self._legacy.get().level}
        if level in allowed_log_levels(LATEST_MODERN_VERSION, asked):
            params = LoggingMessageNotificationParams(level=level, logger=self._name, data=text)
            await ctx.session.send_notification(
                LoggingMessageNotification(params=params),
                related_request_id=ctx.request_context.request_id,
            )
