"""What this app adds to the ASGI process: its socket, and what runs while the site does."""

from typing import Any, cast

from django.urls import path

from classroom.consumer import GridConsumer
from classroom.news import running

__all__ = ["running", "sockets"]

sockets: list[Any] = [path("classes/<slug:key>/socket", cast(Any, GridConsumer.as_asgi()))]
