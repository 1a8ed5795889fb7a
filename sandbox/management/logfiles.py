"""What the commands that read a log have in common."""

import sys
from pathlib import Path

from django.core.management import CommandError

from sandbox.wire.logs import MAX_BYTES

#: The exit status for input that can't be read.
UNREADABLE = 2


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a log can't drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def unreadable(name: str, cause: object) -> CommandError:
    return CommandError(printable(f"{name}: {cause}"), returncode=UNREADABLE)


def read_input(name: str) -> bytes:
    """A file, or standard input for `-`. Reads just enough to tell that it is past the limit."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(name).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise unreadable(name, f"{error.strerror}.") from None
