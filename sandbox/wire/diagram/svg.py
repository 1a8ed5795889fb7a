"""The SVG vocabulary that traces and Mermaid diagrams share, and the standalone file."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from html import escape
from importlib.resources import files
from itertools import starmap

from sandbox.wire.diagram.model import Tip
from sandbox.wire.diagram.text import Font, reveal

#: The site's tokens, light and dark, for files that are seen without the site.
_TOKENS = {
    "surface": ("#ffffff", "#1a1a21"),
    "surface-2": ("#f3f1ed", "#23232c"),
    "text": ("#1c1b22", "#ebeaf0"),
    "muted": ("#605e6b", "#a3a1b0"),
    "line": ("#e5e2dc", "#2e2e39"),
    "line-strong": ("#c4c0b8", "#4b4b5a"),
    "accent": ("#4f3fd1", "#a99fff"),
    "accent-soft": ("#eeecfd", "#28244a"),
    "danger": ("#b42332", "#ff8f98"),
    "font": ('system-ui,"Segoe UI",Roboto,sans-serif',) * 2,
    "mono": ('ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace',) * 2,
}
_PAGES_ONLY = "/* In pages only."

#: Each is drawn for an arrow that points right and ends at the origin.
_TIPS: dict[Tip, str] = {
    "filled": "m0 0l{back} -4v8z",
    "open": "m{back} -4l{on} 4l{back} 4",
    "cross": "m0 -4l{back} 8m0 -8l{on} 8",
}


class Markup(str):
    """Text that is already SVG. Any other string is escaped on its way into an element."""

    __slots__ = ()


def _escaped(value: str | float, *, quote: bool) -> str:
    if isinstance(value, str):
        return escape(reveal(value), quote)
    return str(round(value, 1)).removesuffix(".0")


@lru_cache(maxsize=2048)  # Most are the same in every row.
def _attribute(name: str, value: str | float | None) -> str:
    return "" if value is None else f' {name.replace("_", "-")}="{_escaped(value, quote=True)}"'


def el(tag: str, classes: str = "", *children: str, **attributes: str | float | None) -> Markup:
    """An element. `data_seq` is written `data-seq`, and an attribute that is None is left out."""
    pairs = _attribute("class", classes or None) + "".join(starmap(_attribute, attributes.items()))
    inner = "".join([c if isinstance(c, Markup) else _escaped(c, quote=False) for c in children])
    return Markup(f"<{tag}{pairs}>{inner}</{tag}>" if inner else f"<{tag}{pairs}/>")


def stressed(words: str, rest: str) -> Markup:
    """A line of text that begins in bold."""
    return Markup(el("tspan", "bold", words) + _escaped(rest, quote=False))


def classes(*names: str, **flags: bool) -> str:
    return " ".join([*filter(None, names), *(name for name, on in flags.items() if on)])


def tip(kind: Tip, x: float, y: float, direction: int) -> Markup:
    """An arrowhead that ends at the point. `direction` is 1 to the right and -1 to the left."""
    if kind == "none":
        return Markup()
    shape = _TIPS[kind].format(on=8 * direction, back=-8 * direction)
    return el("path", f"tip {kind}", d=f"M{x:.1f} {y:.1f}{shape}")


def text(
    lines: list[str], font: Font, x: float | str, top: float, style: str = "", dx: int | None = None
) -> Markup:
    """A block of lines whose first starts at `top`."""
    if not lines:
        return Markup()
    y = round(top + font.leading / 2 + font.size * 0.35)
    if len(lines) == 1:
        return el("text", classes(font.name, style), lines[0], x=x, y=y, dx=dx)
    spans = (
        # The space keeps words apart when the label is copied or searched.
        el("tspan", "", line, " ", x=x, y=y + row * font.leading, dx=dx)
        for row, line in enumerate(lines)
    )
    return el("text", classes(font.name, style), *spans)


@cache
def _stylesheet() -> str:
    """The stylesheet with its tokens filled in, since image viewers do not know `var()`."""
    source = (files(__package__) / "static" / "diagram.css").read_text(encoding="utf-8")
    rules = re.sub(r"/\*.*?\*/\s*", "", source.partition(_PAGES_ONLY)[0], flags=re.S)
    light, dark = (
        re.sub(r"var\(--([\w-]+)\)", lambda found: _TOKENS[found[1]][scheme], rules)  # noqa: B023
        for scheme in (0, 1)
    )
    return f"{light}@media (prefers-color-scheme: dark) {{\n{dark}}}"


def standalone(
    body: Iterable[Markup], width: float, height: float, title: str, sentences: list[str]
) -> str:
    """A whole SVG file, with its own styles, background and text description."""
    return (
        el(
            "svg",
            "seq",
            el("title", "", title),
            el("desc", "", "\n".join(sentences)),
            el("style", "", _stylesheet()),
            el("rect", "paper", width=width, height=height),
            *body,
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=height,
            viewBox=f"0 0 {width:.0f} {height:.0f}",
            role="img",
        )
        + "\n"
    )
