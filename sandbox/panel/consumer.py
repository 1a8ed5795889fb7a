"""The panel's WebSocket. Forms come in as JSON, and HTML goes out for htmx to swap in."""

import asyncio
import logging
from typing import Any, cast

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError

from learners.identity import Visitor
from sandbox.addresses import own_url, public_url
from sandbox.host.host import Refused
from sandbox.panel.bench import Bench
from sandbox.panel.benches import benches
from sandbox.panel.controls import Controls
from sandbox.panel.posted import STALE, Posted
from sandbox.panel.screen import Screen
from sandbox.throttle import Throttle

logger = logging.getLogger(__name__)

ACTIONS_A_MINUTE = 3000
_throttle = Throttle(ACTIONS_A_MINUTE)

#: Closing with this code makes the page show the reason, and not reconnect.
REFUSED = 4000
TRY_AGAIN = 1013


class PanelConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = ""  # The bench is in this process, and wakes its screens itself.

    screen: Screen | None = None
    _painter: asyncio.Task[None] | None = None

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first cross to a thread to tidy database connections, of which we use none.
        await getattr(self, get_handler_name(message))(message)

    async def open_bench(self, visitor: Visitor) -> Bench:
        key = self.scope["url_route"]["kwargs"]["key"]
        return await benches.attach(visitor, key, own_url(self.scope), self._wake, Bench)

    def equip(self, bench: Bench, site: str) -> Controls:
        return Controls(Screen(bench, site, self._wake))

    async def connect(self) -> None:
        self._changed = asyncio.Event()
        self._wake = self._changed.set
        await self.accept()
        try:
            if not (visitor := cast(Any, self.scope)["visitor"]):
                raise Refused("The sandbox needs its cookie; allow cookies here, then reload.")
            site = public_url(dict(self.scope["headers"])[b"host"].decode("latin-1"))
            self.controls = self.equip(await self.open_bench(visitor), site)
            self.screen = self.controls.screen
        except Refused as refusal:
            await self.close(REFUSED, str(refusal))
        except DatabaseError:
            await self.close(TRY_AGAIN)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not (screen := self.screen):
            return
        try:
            posted = Posted.parse(text_data or "")
            if not _throttle.allow(screen.bench.visitor.id):
                raise Refused(f"That is over {ACTIONS_A_MINUTE:,} actions a minute; wait a moment.")
            if not (action := self.controls.actions.get(posted.text("do"))):
                raise Refused(STALE)
            screen.clear_refusal()
            await action(posted)
        except Refused as refusal:
            screen.refuse(str(refusal))
        except Exception:
            logger.exception("The panel could not carry out an action.")
            screen.refuse("Wirelab itself went wrong with that; try it from the Raw tab.")
        # Not before the first message, which says what the tab has drawn already.
        self._painter = self._painter or asyncio.create_task(self._paint(screen))
        self._wake()

    async def _paint(self, screen: Screen) -> None:
        try:
            while await self._changed.wait():
                self._changed.clear()
                if screen.bench.closed:
                    return await self.close(TRY_AGAIN)
                for html in filter(None, screen.updates()):
                    await self.send(html)
                await asyncio.sleep(0)
        except OSError:
            pass  # The browser has gone, as `disconnect` is about to hear.
        except Exception:
            logger.exception("The panel could not be drawn.")
            await self.close(REFUSED, "Wirelab went wrong while drawing this; reload the page.")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            # Here and not in `disconnect`, which an exception would skip.
            if self._painter:
                self._painter.cancel()
            if self.screen:
                benches.detach(self.screen.bench, self._wake)
