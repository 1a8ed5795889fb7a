"""Machines that start together take turns, so that each migration runs once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from django.core.management import CommandError
from django.db import DatabaseError, connection

#: Homes' locks are all positive.
_LOCK = -1


@contextmanager
def alone() -> Iterator[None]:
    # Not from the pool, which would wait, and then say only that it had waited.
    unhurried: dict[str, Any] = connection.get_connection_params() | {"options": ""}
    try:
        with psycopg.connect(autocommit=True, **unhurried) as own:
            own.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
            yield
    except (psycopg.Error, DatabaseError) as error:
        cause = " ".join(str(error).partition("\n")[0].split())
        raise CommandError(
            f"Wirelab can't use PostgreSQL ({cause}); mend that, or DATABASE_URL."
        ) from None
    finally:
        connection.close()
        cast(Any, connection).close_pool()  # A supervisor needs none, and a worker makes its own.
