"""Sanitises an author's HTML, then puts our own markup where we left markers for it."""

import re
import secrets
from collections.abc import Callable
from typing import Generic, TypeVar

import nh3

T = TypeVar("T")

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TAGS = (nh3.ALLOWED_TAGS | {"tfoot"}) - {"area", "map", "nav", "header", "footer", "article"}
_ATTRIBUTES = {
    "*": {"title", "lang", "dir"},
    "a": {"href", "id", "name"},
    "img": {"src", "alt", "width", "height", "align"},
    "ol": {"start", "reversed", "type"},
    "details": {"open"},
    **{tag: {"align"} for tag in ("p", "div")},
    **{tag: {"align", "colspan", "rowspan", "scope"} for tag in ("td", "th")},
    **{tag: {"align", "id"} for tag in _HEADINGS},
}
# Each would swallow the rest of the page, so an unclosed one is a word that the author mentions.
_RAW_TEXT = re.compile(
    r"(?i)<(script|style|title|textarea|xmp|iframe|noembed|noframes|noscript|plaintext|template"
    r"|select|svg|math)(?=[\s/>])"
)


class Sanitiser(Generic[T]):
    """A marker is an element's `title`, holding a secret that no author can know.

    It is matched with its tag's brackets and quotes, which cannot appear together in sanitised
    text or attribute values, so our markup lands only where an element stood.
    """

    def __init__(self, attribute_filter: Callable[[str, str, str], str | None]) -> None:
        self._secret = secrets.token_hex(16)
        self._replacements: list[str | T] = []
        self._cleaner = nh3.Cleaner(
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            attribute_filter=attribute_filter,
            url_schemes={"http", "https", "mailto", "tel", "spec"},
            link_rel=None,
        )

    def marker(self, replacement: str | T) -> dict[str, str]:
        """The attributes for an element whose opening tag is to give way to `replacement`."""
        self._replacements.append(replacement)
        return {"title": f"{self._secret}:{len(self._replacements) - 1}"}

    def clean(self, html: str) -> tuple[str | T, ...]:
        lowered = html.lower()
        html = _RAW_TEXT.sub(
            lambda tag: tag[0] if f"</{tag[1].lower()}" in lowered else f"&lt;{tag[1]}", html
        )
        pieces = re.split(rf'<\w+ title="{self._secret}:(\d+)">', self._cleaner.clean(html))
        parts: list[str | T] = []
        for position, piece in enumerate(pieces):
            part = self._replacements[int(piece)] if position % 2 else piece
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
        return tuple(part for part in parts if not isinstance(part, str) or part.strip())
