"""Telling listeners that the process is about to stop. Cheap to import: no SDK."""

from collections.abc import Callable

#: One for each server that has been loaded.
closers: list[Callable[[], None]] = []


def end_subscriptions() -> None:
    """Have every `subscriptions/listen` stream send its result, which marks a deliberate end.

    Call it on the servers' event loop, and keep the connections open a moment longer.
    """
    for close in closers:
        close()
