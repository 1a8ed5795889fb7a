"""Tells open grids what has changed. Each works out for itself whether that concerns its class."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from channels.layers import get_channel_layer
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from classroom.models import Appointment, Class, Member
from lessons.missions.models import Record
from lessons.models import Progress

GROUP = "grids"

_loops: list[asyncio.AbstractEventLoop] = []


def _send(event: dict[str, str]) -> None:
    # Rows are saved in several threads, and the in-memory layer may be used from only one.
    for loop in _loops:
        layer: Any = get_channel_layer()
        asyncio.run_coroutine_threadsafe(layer.group_send(GROUP, event), loop)


@receiver(post_save, sender=Progress)
@receiver(post_save, sender=Record)
@receiver(post_save, sender=Member)
def _worked(instance: Progress | Record | Member, **details: object) -> None:
    transaction.on_commit(partial(_send, {"type": "worked", "learner": instance.learner_id}))


@receiver(post_save, sender=Class)
@receiver(post_delete, sender=Class)
@receiver(post_delete, sender=Member)
@receiver(post_delete, sender=Appointment)
def _rearranged(**details: object) -> None:
    transaction.on_commit(partial(_send, {"type": "rearranged"}))


@asynccontextmanager
async def running() -> AsyncIterator[None]:
    _loops.append(asyncio.get_running_loop())
    try:
        yield
    finally:
        _loops.pop()
