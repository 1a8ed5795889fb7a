"""Who is at the other end of a WebSocket, and hanging up once they no longer are."""

import asyncio
from contextlib import suppress
from typing import Any

from asgiref.sync import async_to_sync
from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from learners.identity import SIGNED_IN, Visitor
from learners.models import Device

#: An operator changes a password in another process, which has no way to tell this one.
RECHECK_SECONDS = 30
#: From 4000 up, a page shows the reason and does not reconnect.
_HANG_UP = {"code": 4000, "reason": "You have signed in or out since this page opened; reload it."}

_recognise = database_sync_to_async(Device.objects.recognise)


def _layer() -> Any:
    return get_channel_layer()


def hang_up(id: str) -> None:
    """Close every socket of a `Visitor.id`, or of a `Visitor.browser`."""
    async_to_sync(_layer().group_send)(f"visitor.{id}", {"type": "hang.up"})


async def _until_gone(visitor: Visitor) -> None:
    layer, groups = _layer(), {f"visitor.{visitor.id}", f"visitor.{visitor.browser}"}
    channel = await layer.new_channel()
    try:
        while True:
            for group in groups:
                await layer.group_add(group, channel)  # Each time, as membership expires.
            with suppress(TimeoutError):
                await asyncio.wait_for(layer.receive(channel), RECHECK_SECONDS)
                return
            if visitor.sign_in and await _recognise(visitor) != visitor:
                return
    finally:
        for group in groups:
            await layer.group_discard(group, channel)


def identified(app: ASGIApp) -> ASGIApp:
    """Puts a `Visitor` in `scope["visitor"]`, or None if there is no cookie."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        visitor = Visitor.from_cookies(scope["cookies"])
        if not visitor:
            return await app({**scope, "visitor": None}, receive, send)
        if visitor.cookie.startswith(SIGNED_IN):
            visitor = await _recognise(visitor)
        gone = False

        async def watch() -> None:
            nonlocal gone
            try:
                await _until_gone(visitor)
            except Exception:
                with suppress(OSError, RuntimeError):
                    await send({"type": "websocket.close", "code": 1013})
                raise
            gone = True
            with suppress(OSError, RuntimeError):  # It may have closed already.
                await send({"type": "websocket.close", **_HANG_UP})

        async def heard() -> Message:
            message = await receive()
            return {"type": "websocket.disconnect", **_HANG_UP} if gone else message

        async def say(message: Message) -> None:
            if not gone:
                await send(message)

        watcher = asyncio.create_task(watch())
        try:
            await app({**scope, "visitor": visitor}, heard, say)
        finally:
            watcher.cancel()

    return middleware
