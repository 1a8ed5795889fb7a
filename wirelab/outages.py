"""A store that is locked or away. Trying again may work, and nothing in Wirelab is at fault."""

import logging
from functools import cache

from django.conf import settings
from django.db import OperationalError

BUSY = "Wirelab’s storage is busy or restarting, so that was not done; try again in a moment."


@cache
def outages() -> tuple[type[Exception], ...]:
    if not settings.REDIS_URL:
        return (OperationalError,)
    import redis

    return OperationalError, redis.ConnectionError, redis.TimeoutError


class OneLine(logging.Filter):
    """Every request meets the same outage, and their tracebacks would bury the log."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and isinstance(error := record.exc_info[1], outages()):
            record.msg, record.args = f"{record.getMessage()} ({error})", ()
            record.exc_info = None
        return True
