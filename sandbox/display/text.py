"""A stranger's text as safe HTML, with nothing left invisible."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from sandbox.wire import jsontext

#: Longer texts are cut short on the page, and can be downloaded whole.
MAX_SHOWN = 100_000
#: Longer JSON is indented but not coloured, which would take a node for every token.
MAX_COLOURED = 20_000
#: A marker takes a hundred times the room of its character, so a text ends after this many.
MAX_MARKERS = 1000

_TAGS = "\U000e0000-\U000e007f"
_INVISIBLE = re.compile(
    f"([{_TAGS}]+|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e"
    "\u200b-\u200f\u2028-\u202e\u2060-\u206f\u3164\ufe00-\ufe0e\ufeff\uffa0\ufff9-\ufffb"
    "\U000e0100-\U000e01ef])"
)
_CLASSES = {"key": "nt", "string": "s2", "number": "mi", "literal": "kc"}


@lru_cache(maxsize=64)
def _marker(found: str) -> SafeString:
    if "\U000e0000" <= found[0] <= "\U000e007f":
        # Tag characters spell ASCII that a model reads and a person can't see.
        label = "hidden text: " + "".join(chr(max(ord(tag) - 0xE0000, 32)) for tag in found)
        name = "Unicode tag characters"
    else:
        label, name = f"U+{ord(found):04X}", unicodedata.name(found, "control character").lower()
    return format_html(
        '<mark class="invisible" title="{}" data-label="{}"><span hidden>{}</span></mark>',
        name,
        label,
        found,
    )


def revealed(text: str) -> SafeString:
    """The escaped text, with a marker on each character that would draw nothing."""
    parts = _INVISIBLE.split(text[:MAX_SHOWN], MAX_MARKERS + 1)[: 2 * MAX_MARKERS + 1]
    html = "".join(_marker(part) if n % 2 else escape(part) for n, part in enumerate(parts))
    return mark_safe(html + "…" * (sum(map(len, parts)) < len(text)))


def is_cut_short(text: str) -> bool:
    return len(text) > MAX_SHOWN or len(_INVISIBLE.findall(text)) > MAX_MARKERS


def with_code(sentence: str) -> SafeString:
    """One of our own sentences, which may quote a stranger and marks code with backticks."""
    parts = re.split(r"`([^`]+)`", sentence)
    return mark_safe(
        "".join(
            format_html("<code>{}</code>", revealed(part)) if n % 2 else revealed(part)
            for n, part in enumerate(parts)
        )
    )


Explain = Callable[[tuple[str, ...]], str | None]


def highlighted(json_text: str, explain: Explain = lambda path: None) -> SafeString:
    """Valid JSON, indented and coloured. A key that can be explained carries its sentence."""
    if len(json_text) > MAX_COLOURED:
        return revealed(json_text if len(json_text) > MAX_SHOWN else jsontext.pretty(json_text))
    html = []
    for token in jsontext.tokens(json_text):
        if token.kind == "punctuation":
            html.append(token.space + token.text)
            continue
        sentence = explain(token.path) if token.kind == "key" else None
        term = format_html(' tabindex="0" title="{}"', sentence) if sentence else ""
        text = revealed(token.text)
        html.append(f'{token.space}<span class="{_CLASSES[token.kind]}"{term}>{text}</span>')
    return mark_safe("".join(html))
