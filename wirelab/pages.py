"""Django's pages, each served in one trip to a pool of threads.

Django's own ASGI handler starts a thread for every request, so it opens a database connection for
every request, and it crosses to that thread and back for each step of each middleware. Our views
are synchronous, and that came to about half the cost of a page.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from asgiref.sync import sync_to_async
from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponseBase

#: Most sit idle. They are for views that wait, as a lesson's Run does on a slow tool.
THREADS = 64

_threads = ThreadPoolExecutor(THREADS, "pages")


class Pages(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        with body:
            respond = sync_to_async(self._respond, thread_sensitive=False, executor=_threads)
            await self.send_response(await respond(scope, body), send)

    def _respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        request, response = self.create_request(scope, body)
        if request:
            response = self.get_response(request)
        # Closing it now, in the thread that has its connection, would cut a stream short.
        assert response is not None and not response.streaming
        response.close()
        return response
