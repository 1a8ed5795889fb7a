"""The folder that holds the database and the secret key."""

import os
import secrets
import tempfile
from functools import cache
from pathlib import Path


class DataDirError(Exception):
    """The data folder can't be used. The message is a whole sentence for the operator."""


def _read_or_create_key(path: Path) -> str:
    if not path.exists():
        # mkstemp makes the file owner-only, and the rename means nobody reads half a key.
        handle, draft = tempfile.mkstemp(dir=path.parent)
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
        Path(draft).replace(path)
    return path.read_text().strip()


@cache
def prepare(folder: Path) -> str:
    """Make sure that the folder exists and can be written to. Returns its secret key."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return _read_or_create_key(folder / "secret-key")
    except OSError as error:
        raise DataDirError(
            f"Wirelab can't write to its data folder {folder} ({error.strerror}); "
            "choose another with --data-dir."
        ) from None
