"""Each learner's benches live in one process, their home, to which the others relay.

A home is a PostgreSQL advisory lock, held by a connection whose name is the process's private
address. So there are never two, and a process that dies frees its learners at that moment.
"""

import asyncio
import hashlib
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import lru_cache
from typing import Any, cast

import psycopg
from channels.db import database_sync_to_async
from django.db import OperationalError, connection
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from learners.identity import SIGNED_IN, Visitor
from learners.models import Device
from sandbox.panel.benches import benches
from wirelab.cluster.relay import Relay, only_relayed

#: Whatever may need a learner's live benches.
PATHS = (
    "/sandbox/socket/",
    "/missions/socket/",
    "/sandbox/oauth/",
    "/sandbox/traces/",
    "/account/",
)
TIDY_SECONDS = 1

_ABSENT = "The part of Wirelab that holds your sandbox is restarting; try again in a moment."
#: PostgreSQL then notices within half a minute that a whole machine has gone.
_KEEPALIVE = "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3"
_HOLDER = """
    SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND datname = current_database()
        AND (classid::bigint << 32 | objid::bigint) = %s
"""


def _lock_of(visitor: Visitor) -> int:
    return int.from_bytes(hashlib.sha256(visitor.id.encode()).digest()[:7])


@lru_cache(maxsize=100)
def _relay_to(address: str) -> Relay:
    return Relay(f"http://{address}", _ABSENT)


async def _identify(scope: Scope) -> Visitor | None:
    visitor = Visitor.from_cookies(HTTPConnection(scope).cookies)
    if visitor and visitor.cookie.startswith(SIGNED_IN):
        visitor = await database_sync_to_async(Device.objects.recognise)(visitor)
    return visitor


class Homes:
    def __init__(self) -> None:
        #: Where this process listens for the others, and where for everyone. `serve` sets them.
        self.private, self.public = ("", 0), ("", 0)
        self._residents: set[Visitor] = set()
        self._calling: Counter[Visitor] = Counter()
        self._turn = asyncio.Lock()
        self._database: psycopg.AsyncConnection[Any] | None = None

    async def _ask(self, sql: str, *values: int) -> Any:
        assert self._database
        row = await (await self._database.execute(sql, values)).fetchone()
        return row and row[0]

    async def _claim(self, visitor: Visitor) -> bool:
        return bool(await self._ask("SELECT pg_try_advisory_lock(%s)", _lock_of(visitor)))

    async def _connect(self) -> None:
        """The locks went with the last connection, so they are claimed again."""
        if self._database and not self._database.closed:
            return
        host, port = self.private
        parameters: dict[str, Any] = connection.get_connection_params() | {
            "application_name": f"{host}:{port}",
            "options": _KEEPALIVE,
            "tcp_user_timeout": 15_000,
            "cursor_factory": None,  # Django's is not async.
        }
        self._database = await psycopg.AsyncConnection.connect(autocommit=True, **parameters)
        for visitor in list(self._residents):
            if not await self._claim(visitor):
                self._residents.remove(visitor)
                benches.evict(visitor)
        # Django's pool would find its dead connections one by one, with a growing pause after each.
        await asyncio.to_thread(cast(Any, connection).pool.check)

    async def _find(self, visitor: Visitor) -> str | None:
        """The address of their home, or None if it is here."""
        if visitor in self._residents:
            return None
        async with self._turn:
            try:
                while visitor not in self._residents:
                    await self._connect()
                    if await self._claim(visitor):
                        self._residents.add(visitor)
                    elif address := await self._ask(_HOLDER, _lock_of(visitor)):
                        return str(address)
                    else:
                        await asyncio.sleep(0.01)  # Its holder is letting go.
            except psycopg.Error as error:
                raise OperationalError(str(error)) from error
        return None

    async def _tidy(self) -> None:
        async with self._turn:
            await self._connect()
            await self._ask("SELECT 1")  # To hear of a lost connection.
            for visitor in self._residents - benches.learners():
                if visitor not in self._calling:
                    self._residents.remove(visitor)
                    await self._ask("SELECT pg_advisory_unlock(%s)", _lock_of(visitor))

    async def _keep_tidy(self) -> None:
        while True:
            with suppress(psycopg.Error):
                await self._tidy()
            await asyncio.sleep(TIDY_SECONDS)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        keeper = asyncio.create_task(self._keep_tidy())
        try:
            yield
        finally:
            keeper.cancel()
            await asyncio.wait([keeper])
            if self._database:
                await self._database.close()

    def route(self, app: ASGIApp) -> ASGIApp:
        """Runs `app` in the learner's home, for what needs to be there."""

        async def routed(scope: Scope, receive: Receive, send: Send) -> None:
            if not (scope["path"].startswith(PATHS) and (visitor := await _identify(scope))):
                return await app(scope, receive, send)
            self._calling[visitor] += 1
            try:
                if not (address := await self._find(visitor)):
                    return await app(scope, receive, send)
            finally:
                self._calling[visitor] -= 1
                if not self._calling[visitor]:
                    del self._calling[visitor]
            return await _relay_to(address)(scope, receive, send)

        relayed = only_relayed(routed)

        async def either(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["server"][1] != self.private[1]:
                return await routed(scope, receive, send)
            # A bench's host calls the socket at which its learner arrived.
            return await relayed({**scope, "server": self.public}, receive, send)

        return either


homes = Homes()
