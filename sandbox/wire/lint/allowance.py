"""Schema checks on an allowance, so that no log can make linting slow with a stranger's schemas."""

import time
from collections.abc import Callable
from typing import Any

#: Processor time that can be saved up, and what each message adds.
MAX_SECONDS = 1.0
SECONDS_PER_MESSAGE = 0.001


class SchemaChecks:
    """The checks of `schemas`. While the allowance is spent they find nothing."""

    def __init__(self) -> None:
        self._seconds = MAX_SECONDS

    def top_up(self) -> None:
        self._seconds = min(self._seconds + SECONDS_PER_MESSAGE, MAX_SECONDS)

    def violations(self, schema: Any, value: Any) -> list[str]:
        from sandbox.wire.schemas import violations

        return self._spend(violations, schema, value)

    def problems(self, schema: Any) -> list[str]:
        from sandbox.wire.schemas import schema_problems

        return self._spend(schema_problems, schema)

    def _spend(self, check: Callable[..., list[str]], *arguments: Any) -> list[str]:
        if self._seconds <= 0:
            return []
        start = time.thread_time()
        found = check(*arguments)
        self._seconds -= time.thread_time() - start
        return found
