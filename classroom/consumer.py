"""The grid's WebSocket. The page says once which rows it has, and from then on only listens."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError

from classroom import news
from classroom.live import LiveGrid, Outdated
from classroom.models import Class
from sandbox.panel.consumer import REFUSED, TRY_AGAIN

logger = logging.getLogger(__name__)

#: News that comes within this time is drawn together.
BATCH_SECONDS = 0.25
#: Becoming stuck is no event, for it takes only time.
REVIEW_SECONDS = 20


class GridConsumer(AsyncWebsocketConsumer):
    groups = [news.GROUP]

    scope: Any
    _painter: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self._news = asyncio.Event()
        self._workers: set[str] = set()
        self._review_at = 0.0
        self.visitor, self.key = self.scope["visitor"], self.scope["url_route"]["kwargs"]["key"]
        own = Class.objects.taught_by(self.visitor) if self.visitor else Class.objects.none()
        teaches = await database_sync_to_async(own.filter(key=self.key).exists)()
        await self.accept()
        if not teaches:
            await self.close(REFUSED, "Only this class’s instructor can watch it.")

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            hello = json.loads(text_data or "")
            versions = {str(int(id)): str(version) for id, version in hello["rows"].items()}
            live = LiveGrid(self.visitor, self.key, hello["shape"], versions)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return await self.close(REFUSED, "This page is out of date; reload it.")
        if self.visitor and not self._painter:
            self._painter = asyncio.create_task(self._paint(live))
        return None

    async def worked(self, event: dict[str, str]) -> None:
        if self._painter:
            self._workers.add(event["learner"])
            self._news.set()

    async def rearranged(self, event: dict[str, str]) -> None:
        self._review_at = 0
        self._news.set()

    def _take_news(self) -> set[str] | None:
        self._news.clear()
        workers, self._workers = self._workers, set()
        if time.monotonic() < self._review_at:
            return workers
        self._review_at = time.monotonic() + REVIEW_SECONDS
        return None

    async def _paint(self, live: LiveGrid) -> None:
        updates = database_sync_to_async(live.updates, thread_sensitive=False)
        try:
            while True:
                for html in await updates(self._take_news()):
                    await self.send(html)
                await asyncio.sleep(BATCH_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._news.wait(), self._review_at - time.monotonic())
        except Outdated as why:
            await self.close(REFUSED, str(why))
        except DatabaseError:
            await self.close(TRY_AGAIN)
        except OSError:
            pass  # The browser has gone, as `disconnect` is about to hear.
        except Exception:
            logger.exception("A class’s grid could not be drawn.")
            await self.close(REFUSED, "Wirelab went wrong while drawing this; reload the page.")

    async def disconnect(self, code: int) -> None:
        if self._painter:
            self._painter.cancel()
