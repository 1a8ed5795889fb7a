"""A Mermaid diagram as a figure: fitted to a lesson's column, for a page or as a file."""

from sandbox.wire.diagram import svg
from sandbox.wire.diagram.columns import Columns
from sandbox.wire.diagram.mermaid import parse_mermaid
from sandbox.wire.diagram.model import (
    Diagram,
    describe,
)
from sandbox.wire.diagram.picture import Picture
from sandbox.wire.diagram.svg import classes, el

#: A lesson's column. Labels wrap at ever shorter measures until the picture fits it.
COLUMN = 680
#: The widest picture that shrinks to fit a phone.
PHONE = 400
_MEASURES = (400, 320, 260, 220, 190, 160, 135, 115, 95)
#: The measure of a picture that will have to scroll anyway.
_SCROLLING = 135
#: A picture this tall takes too long to draw for its fit to be refined.
_ENORMOUS = 4000
#: The stylesheet has a class for each: the picture shrinks to that width, and then scrolls.
_FLOORS = (320, 400, 480, 560, 640)


def inline_svg(diagram: Diagram) -> str:
    """An `<svg>` element for a page that links the stylesheet."""
    picture = _fitted(diagram)
    floor = next((w for w in _FLOORS if picture.width * 0.8 <= w <= picture.width), None)
    names = ", ".join(" ".join(party.label.split()) for party in diagram.participants)
    return el(
        "svg",
        classes("seq whole", f"fit min{floor}" if floor else ""),
        picture.body,
        width=picture.width,
        height=picture.height,
        viewBox=f"0 0 {picture.width} {picture.height}",
        role="img",
        aria_label=diagram.title or f"Sequence diagram: {names}",
    )


def mermaid_svg(text: str) -> str:
    """An SVG file. Raises `MermaidError`."""
    diagram = parse_mermaid(text)
    picture = _fitted(diagram)
    title = diagram.title or "Sequence diagram"
    return svg.standalone([picture.body], picture.width, picture.height, title, describe(diagram))


def _fitted(diagram: Diagram) -> Picture:
    """The picture with the least wrapping that fits the column, if any does."""
    for measure in _MEASURES:
        columns = Columns(diagram, measure)
        if max(columns.x.values()) > COLUMN:
            continue
        picture = Picture(diagram, columns)
        if picture.width <= COLUMN:
            if picture.height > _ENORMOUS:
                return picture
            return _for_phones(diagram, picture) or _widened(diagram, picture)
    return Picture(diagram, Columns(diagram, _SCROLLING))


def _for_phones(diagram: Diagram, picture: Picture) -> Picture | None:
    """A picture that needs no scrolling on a phone, if a little more wrapping gives one."""
    for measure in _MEASURES:
        if _SCROLLING <= measure <= picture.columns.measure:
            narrower = Picture(diagram, Columns(diagram, measure))
            if narrower.height > picture.height * 1.2:
                break
            if narrower.width <= PHONE:
                return narrower
    return None


def _widened(diagram: Diagram, picture: Picture) -> Picture:
    """What is left of the column may spare the labels some of their wrapping."""
    spare = max(COLUMN - picture.width - 2, 0)
    wider = Picture(diagram, Columns(diagram, picture.columns.measure, spare))
    return wider if wider.width <= COLUMN and wider.height < picture.height else picture
