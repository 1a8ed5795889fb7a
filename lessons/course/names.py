"""Slugs, titles and order from the names of files and headings."""

import re
import unicodedata
from collections.abc import Container
from itertools import count

from django.utils.text import slugify

_LEADING_NUMBER = re.compile(r"^\d+(?:\.\d+)*[a-z]?[\s._)-]+(?=\w)")


def slug(text: str) -> str:
    """ASCII where dropping accents is all that it takes; other scripts keep their letters."""
    text = re.sub(r"[_./]", " ", text)
    native, plain = slugify(text, allow_unicode=True), slugify(text)
    return plain if len(plain) == len(native) else native


def file_slug(name: str) -> str:
    return slug(_LEADING_NUMBER.sub("", name)) or "untitled"


def file_title(name: str) -> str:
    words = re.sub(r"[-_\s]+", " ", _LEADING_NUMBER.sub("", name))
    return words[:1].upper() + words[1:]


def file_order(name: str) -> tuple[bool, list[str | int]]:
    """Numbered names first, with 2 before 10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return bool(parts[0]), [int(part) if n % 2 else part for n, part in enumerate(parts)]


def github_anchor(title: str) -> str:
    kept = (c for c in title.lower() if c in " -_" or unicodedata.category(c)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def unused(name: str, taken: Container[str], start: int = 2) -> str:
    """`name` or, if that is taken, the first of `name-2`, `name-3` and so on that is not."""
    if name not in taken:
        return name
    return next(numbered for n in count(start) if (numbered := f"{name}-{n}") not in taken)
