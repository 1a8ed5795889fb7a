"""The settings that DATABASE_URL and REDIS_URL stand for."""

from importlib.util import find_spec
from typing import Any

import environ

#: Fewer than there are threads for pages, since PostgreSQL allows only 100 by default.
POOL_SIZE = 15


class ExtraError(Exception):
    """A URL can't be used. The message is a whole sentence, and never quotes its password."""


def _check(variable: str, url: str, schemes: tuple[str, ...], module: str) -> None:
    if url.partition("://")[0] not in schemes:
        raise ExtraError(f"{variable} must start with {schemes[0]}://; mend it, or unset it.")
    if not find_spec(module):
        raise ExtraError(
            f"{variable} needs Wirelab’s `cluster` extra; install it with "
            "`scripts/install cluster`, or unset the variable."
        )


def postgresql(url: str, lock_seconds: int) -> dict[str, Any]:
    _check("DATABASE_URL", url, ("postgresql", "postgres"), "psycopg_pool")
    try:
        given: dict[str, Any] = environ.Env.db_url_config(url)
    except ValueError:
        given = {}
    if not given.get("NAME"):
        raise ExtraError(
            "DATABASE_URL must look like postgresql://user:password@host:5432/name, with any "
            "punctuation in the password percent-encoded."
        )
    options = {
        "pool": {"min_size": 2, "max_size": POOL_SIZE, "timeout": lock_seconds},
        "connect_timeout": 5,
        "options": f"-c lock_timeout={lock_seconds}s",
    }
    return given | {
        "ENGINE": "wirelab.postgresql",
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": options | given.get("OPTIONS", {}),
    }


def redis(url: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The channel layer and the cache."""
    _check("REDIS_URL", url, ("redis", "rediss", "unix"), "channels_redis")
    # The layer waits for news 5 seconds at a time, which is redis-py's default timeout too.
    host = {"address": url, "socket_timeout": 15, "max_connections": 1000}
    layer = {
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        "CONFIG": {"hosts": [host], "prefix": "wirelab", "capacity": 10_000},
    }
    return layer, {"BACKEND": "wirelab.cluster.redis.Cache", "KEY_PREFIX": "wirelab"}
