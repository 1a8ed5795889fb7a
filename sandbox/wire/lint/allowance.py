"""Schema checks on an allowance, so that no log can make linting slow with a stranger's schemas."""

import time
from collections.abc import Callable
from typing import Any

#: Processor time that can be saved up, and what each message adds.
MAX_SECONDS = 1.0
SECONDS_PER_MESSAGE = 0.001


class SchemaChecks:
    """The checks of `schemas`. Each names its `subject`, in case it has to be given up."""

    def __init__(self) -> None:
        self._seconds = MAX_SECONDS
        #: A sentence for each check that was given up, until a rule reports it.
        self.abandoned: list[str] = []

    def top_up(self) -> None:
        self._seconds = min(self._seconds + SECONDS_PER_MESSAGE, MAX_SECONDS)

    def violations(self, subject: str, schema: Any, value: Any) -> list[str]:
        return self._spend(subject, lambda schemas: schemas.violations(schema, value))

    def problems(self, subject: str, schema: Any) -> list[str]:
        return self._spend(subject, lambda schemas: schemas.schema_problems(schema))

    def _spend(self, subject: str, check: Callable[[Any], list[str]]) -> list[str]:
        from sandbox.wire import schemas

        reason = "earlier checks used up the time allowed for schemas"
        if self._seconds > 0:
            start = time.thread_time()
            try:
                return check(schemas)
            except schemas.Abandoned as error:
                reason = str(error)
            finally:
                self._seconds -= time.thread_time() - start
        self.abandoned.append(f"The check of {subject} was abandoned, because {reason}.")
        return []
