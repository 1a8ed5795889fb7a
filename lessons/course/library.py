"""The course that this process serves."""

import asyncio
import json
import logging
import os
import threading
from collections.abc import AsyncIterator
from pathlib import Path

from django.conf import settings

from lessons.course.identity import Ledger
from lessons.course.loader import Loader
from lessons.course.model import Course

BUNDLED = Path(__file__).resolve().parent.parent / "content"

logger = logging.getLogger(__name__)


class _Library:
    def __init__(self, roots: list[Path], ledger_file: Path) -> None:
        self.roots, self.ledger_file = roots, ledger_file
        self.saved = self._read_ledgers().get(self._key, {})
        self.loader = Loader(roots, dict(self.saved))
        self.reload()

    @property
    def _key(self) -> str:
        # The bundled course's path changes with the installation; its history should not.
        return "bundled" if self.roots[0] == BUNDLED else str(self.roots[0])

    def reload(self) -> None:
        self.course = self.loader.load()
        if self.loader.ledger != self.saved and self.ledger_file.parent.is_dir():
            self.saved = dict(self.loader.ledger)
            self._save_ledgers({**self._read_ledgers(), self._key: self.saved})

    def _read_ledgers(self) -> dict[str, Ledger]:
        try:
            return dict(json.loads(self.ledger_file.read_bytes()))
        except (OSError, ValueError):
            return {}

    def _save_ledgers(self, ledgers: dict[str, Ledger]) -> None:
        draft = self.ledger_file.with_suffix(f".{os.getpid()}")
        try:
            draft.write_text(json.dumps(ledgers, indent=1))
            draft.replace(self.ledger_file)
        except OSError as error:
            logger.warning("Lessons' ids could not be saved in %s: %s", self.ledger_file, error)


_lock = threading.Lock()
_library: _Library | None = None


def roots() -> list[Path]:
    return list(filter(None, (settings.COURSE_DIR or BUNDLED, settings.EXTRA_COURSE_DIR)))


def current() -> Course:
    library = _library
    return library.course if library and library.roots == roots() else _load(again=False)


def reload() -> Course:
    """Reads the files that have changed. A lesson that is now broken stays as it last was."""
    return _load(again=True)


def _load(*, again: bool) -> Course:
    global _library
    with _lock:
        if not _library or _library.roots != roots():
            _library = _Library(roots(), Path(settings.DATA_DIR) / "lesson-ids.json")
        elif again:
            _library.reload()
        return _library.course


async def changes() -> AsyncIterator[Course]:
    """The course, reloaded, after each save that changes it."""
    import watchfiles  # Only a running site needs it.

    folders = [root for root in roots() if root.is_dir()]
    if not folders:
        return
    last = await asyncio.to_thread(current)
    # Waiting for 50 ms of quiet makes one change of an editor's write, rename and delete.
    async for _ in watchfiles.awatch(
        *folders, debounce=250, step=50, ignore_permission_denied=True
    ):
        course = await asyncio.to_thread(reload)
        if course is not last:
            last = course
            yield course
