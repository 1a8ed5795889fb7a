"""The addresses of the specification's site, from an index that `scripts/spec-index` writes."""

import json
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from lessons.course.mistakes import suggest
from lessons.course.model import SpecLink
from sandbox.wire.protocol import REVISION, spec_url

_ROOT = f"/specification/{REVISION}"
#: The site calls each section's first page "Overview", which says nothing away from its menu.
_SECTIONS = {
    "basic": "Base Protocol",
    "patterns": "Message Patterns",
    "server": "Server Features",
    "transports": "Transports",
}


@cache
def _index() -> Any:
    """`{path: {"title": …, "anchors": {anchor: heading, or "" where the anchor says as much}}}`"""
    return json.loads(Path(__file__).with_name("spec-index.json").read_bytes())


def page_of(address: str) -> str:
    path = address.partition("#")[0]
    path = path if path.startswith("/") else f"{_ROOT}/{path}"
    return path.rstrip("/").removesuffix("/index")


def short(page: str) -> str:
    """A page's address as an author writes it."""
    return "index" if page == _ROOT else page.removeprefix(f"{_ROOT}/")


def pages() -> list[str]:
    """Those of the revision that we teach."""
    return [page for page in _index() if f"{page}/".startswith(f"{_ROOT}/")]


def link(address: str) -> SpecLink:
    page, anchor = page_of(address), unquote(address.partition("#")[2])
    entry = _index().get(page, {"title": address, "anchors": {}})
    title = entry["title"]
    if title == "Overview":
        title = _SECTIONS.get(page.rpartition("/")[2], title)
    if anchor in entry["anchors"]:
        title += ": " + (entry["anchors"][anchor] or anchor.replace("-", " ").title())
    return SpecLink(
        address, spec_url(page + (f"#{quote(anchor, safe='')}" if anchor else "")), title
    )


def fault(address: str) -> str | None:
    """Why an address leads nowhere, if it does."""
    page, anchor = page_of(address), unquote(address.partition("#")[2])
    if page not in _index():
        name = "/" + page.rpartition("/")[2]
        moved = [short(known) for known in pages() if known.endswith(name)]
        otherwise = "Write its path as on the site, such as `server/tools`."
        hint = suggest(short(page), map(short, _index()), otherwise)
        hint = f"Did you mean `{moved[0]}`?" if moved else hint
        return f"The specification has no page `{short(page)}`. {hint}"
    anchors = _index()[page]["anchors"]
    if anchor and anchor not in anchors:
        hint = suggest(anchor, anchors, f"Copy a heading's link from {spec_url(page)}.")
        return f"The specification's page `{short(page)}` has no heading `#{anchor}`. {hint}"
    return None
