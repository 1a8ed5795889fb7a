import re
from collections.abc import Callable
from typing import Any

from django.db.backends.postgresql import base
from psycopg.types.json import Jsonb

#: PostgreSQL refuses these in text and in JSON, even in a search. Anyone can send them to us.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def _storable(value: Any) -> Any:
    match value:
        case str():
            return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
        case Jsonb():
            return Jsonb(_storable(value.obj), value.dumps)
        case list() | tuple():
            return [_storable(item) for item in value]
        case dict():
            return {_storable(key): _storable(item) for key, item in value.items()}
    return value


def _execute(execute: Callable[..., Any], sql: str, params: Any, *more: Any) -> Any:
    return execute(sql, _storable(params), *more)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(_execute)
