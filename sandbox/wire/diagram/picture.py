"""Drawing a Mermaid diagram, once its columns are chosen."""

from collections import defaultdict
from copy import copy
from itertools import groupby
from math import ceil, inf

from sandbox.wire.diagram import svg
from sandbox.wire.diagram.columns import ICON, PAD, Columns, badge_width
from sandbox.wire.diagram.model import (
    Activation,
    Arrow,
    Diagram,
    Frame,
    Note,
    Participant,
    Step,
    walk,
)
from sandbox.wire.diagram.svg import Markup, classes, el
from sandbox.wire.diagram.text import LABEL, NAME, PROSE

_MARGIN = 8
#: A picture taller than this repeats its heads at the foot.
_TALL = 560
_PERSON = "m-3 -3a3 3 0 1 0 6 0a3 3 0 1 0 -6 0m-2 9.5a5 4.5 0 0 1 10 0"


class Picture:
    """One pass down the diagram. `y` is how far it has come; `left` and `right`, how wide."""

    def __init__(self, diagram: Diagram, columns: Columns) -> None:
        self.columns, self.x = columns, columns.x
        self.back: list[Markup] = []
        self.bars: list[tuple[int, Markup]] = []
        self.front: list[Markup] = []
        self.left, self.right = inf, -inf
        self.active: defaultdict[Participant, list[float]] = defaultdict(list)
        self.born: dict[Participant, float] = {}
        self.gone: dict[Participant, float] = {}
        self.edges: dict[int, tuple[int, int]] = {}
        self.arrows = 0
        self.dry = False
        self.head_height = max(map(len, columns.names.values())) * NAME.leading + 15

        self.y = self.anchor = 0.0
        self.draw(diagram)
        title = NAME.wrap(diagram.title, max(self.right - self.left, 240))
        middle = (self.left + self.right) / 2
        self.occupy(middle, NAME.widest(title))
        above = len(title) * NAME.leading + 12 if title else 0
        self.width = ceil(self.right - self.left) + 2 * _MARGIN
        self.height = ceil(self.y) + above + 2 * _MARGIN
        self.body = el(
            "g",
            "",
            svg.text(title, NAME, middle, -above, "mid"),
            *self.back,
            *(bar for _, bar in sorted(self.bars)),
            *self.front,
            # Half a pixel puts one-pixel lines on the grid.
            transform=f"translate({round(_MARGIN - self.left) + 0.5} {_MARGIN + above + 0.5})",
        )

    def occupy(self, middle: float, width: float) -> None:
        self.left = min(self.left, middle - width / 2)
        self.right = max(self.right, middle + width / 2)

    def draw(self, diagram: Diagram) -> None:
        boxes = self.boxes()
        self.y = max((len(lines) * PROSE.leading + 12 for _, _, lines in boxes), default=0)
        created = {step.creates for step in walk(diagram.steps) if isinstance(step, Arrow)}
        for party in diagram.participants:
            if party not in created:
                self.head(party, self.y)
                self.born[party] = self.y
        self.y = self.anchor = self.y + self.head_height + 6
        self.steps(diagram.steps)
        self.y = self.anchor = self.y + 14
        for party, starts in self.active.items():
            while starts:
                self.activation(Activation(party, active=False))
        for party, x in self.x.items():
            end = self.gone.get(party, self.y)
            self.back.append(el("line", "life", x1=x, x2=x, y1=self.born[party], y2=end))
        if self.y > _TALL:
            for party in diagram.participants:
                if party not in self.gone:
                    self.head(party, self.y)
            self.y += self.head_height
        self.y += 8 if boxes else 0
        for left, width, lines in boxes:
            self.occupy(left + width / 2, width)
            self.back.insert(0, el("rect", "tint", x=left, width=width, height=self.y, rx=8))
            self.front.append(svg.text(lines, PROSE, left + width / 2, 6, "mid quiet"))

    def boxes(self) -> list[tuple[float, float, list[str]]]:
        """The left edge, width and label of each `box`."""
        found = []
        for _, group in groupby(self.x, lambda party: id(party.box)):
            members = list(group)
            first, last = members[0], members[-1]
            if first.box:
                left = self.x[first] - self.columns.head_width(first) / 2 - 8
                width = self.x[last] + self.columns.head_width(last) / 2 + 8 - left
                found.append((left, width, PROSE.wrap(first.box.label, width - 8)))
        return found

    def head(self, party: Participant, top: float) -> None:
        x, lines, height = self.x[party], self.columns.names[party], self.head_height
        width = 2 * ceil(self.columns.head_width(party) / 2)
        left, radius = x - width / 2, 15 if party.actor else 6
        self.occupy(x, width)
        text_top = top + (height - len(lines) * NAME.leading) / 2
        self.front += [
            el("rect", "party", x=left, y=top, width=width, height=height, rx=radius),
            svg.text(lines, NAME, x + ICON * party.actor / 2, text_top, "mid"),
        ]
        if party.actor:
            self.front.append(el("path", "icon", d=f"M{left + 16} {top + height / 2}{_PERSON}"))

    def steps(self, steps: list[Step]) -> None:
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            match step:
                case Arrow():
                    self.arrow(step, following == Activation(step.target, active=True))
                case Note():
                    self.note(step)
                case Activation():
                    self.activation(step)
                case Frame() if self.dry:
                    self.skip(step)
                case Frame():
                    self.frame(step)

    def edge(self, party: Participant, side: int, extra: int = 0) -> float:
        """Where an arrow meets a participant: its lifeline, or the side of its topmost bar."""
        depth = len(self.active[party]) + extra
        return self.x[party] + (_inset(depth - 1) + 4 * side if depth else 0)

    def activation(self, step: Activation) -> None:
        starts = self.active[step.party]
        if step.active:
            starts.append(self.anchor)
            return
        top = starts.pop()
        x = self.x[step.party] + _inset(len(starts)) - 4
        height = max(self.anchor - top, 8) + 6
        self.bars.append((len(starts), el("rect", "bar", x=x, y=top - 3, width=8, height=height)))

    def arrow(self, arrow: Arrow, activates: bool) -> None:
        source, target = arrow.source, arrow.target
        to_self = source is target
        side = 1 if self.x[target] >= self.x[source] else -1
        arrival = -1 if to_self else side
        start, end = self.edge(source, side), self.edge(target, -arrival, activates)
        if arrow.creates:
            clearance = side * self.columns.head_width(arrow.creates) / 2
            start += clearance if arrow.creates is source else 0
            end -= clearance if arrow.creates is target and not to_self else 0
        badge = badge_width(arrow)
        room = 0 if to_self else max(abs(end - start) - 2 * PAD - badge, 1)
        lines = self.columns.wrap(arrow.label, LABEL, room)
        width, top = LABEL.widest(lines), self.y + 9
        y = top + len(lines) * LABEL.leading + 4
        if arrow.creates:
            y = max(y, top + self.head_height // 2)
            self.head(arrow.creates, y - self.head_height // 2)
            self.born.setdefault(arrow.creates, y)
        if to_self:
            self.anchor = y + 16
            path = f"M{start:.0f} {y:.0f}h26a8 8 0 0 1 0 16H{end + 1:.0f}"
            label = svg.text(lines, LABEL, start + PAD + badge / 2, top)
            width = max(width + PAD + badge / 2, 36)
            self.occupy(start + width / 2, width)
        else:
            self.anchor = y
            path = f"M{start:.0f} {y:.0f}H{end - side * (4 if arrow.tip == 'cross' else 1):.0f}"
            middle = (start + end) / 2
            crosses = any(abs(x - middle) < width / 2 + PAD for x in self.x.values())
            label = svg.text(lines, LABEL, middle, top, classes("mid", halo=crosses))
            self.occupy(middle, max(width, abs(end - start)))
        self.occupy(self.x[source], max(badge, 8))
        self.occupy(self.x[target], 8)
        parts = [
            el("path", classes("shaft", dashed=arrow.dashed), d=path),
            svg.tip(arrow.tip, end - arrival, self.anchor, arrival),
            label,
        ]
        if arrow.both_ways:
            parts.append(svg.tip(arrow.tip, start + side * (1 + badge / 2), y, -side))
        if badge:
            parts += [
                el("rect", "badge", x=start - badge / 2, y=y - 8, width=badge, height=16, rx=8),
                el("text", "number mid", str(arrow.number), x=start, y=y + 3.5),
            ]
        self.arrows += 1
        style = classes(call=not arrow.dashed, failed=arrow.tip == "cross")
        kind = "dashed" if arrow.dashed else "solid"
        self.front.append(el("g", style, *parts, data_arrow=kind, data_seq=self.arrows))
        self.y = self.anchor + (self.head_height // 2 if arrow.creates else 4)
        if arrow.destroys:
            self.y = self.gone[arrow.destroys] = self.y + 12
            self.front.append(svg.tip("cross", self.x[arrow.destroys] + 4, self.y, 1))
            self.y += 4

    def note(self, note: Note) -> None:
        xs = [self.x[party] for party in note.parties]
        first, last = min(xs), max(xs)
        middle = (first + last) / 2
        if note.place == "over":
            # It may reach over the lifelines next to it, but only so far out of the picture.
            reach = min(self.columns.measure, 200) / 2
            low, high = -reach, max(self.x.values()) + reach
            room = min(2 * min(middle - low, high - middle) + 60, high - low, 320)
            lines = self.columns.wrap(note.label, PROSE, max(room, last - first + 48) - 2 * PAD)
            width = 2 * ceil(max(PROSE.widest(lines) + 2 * PAD, last - first + 48) / 2)
            middle = max(min(middle, high - width / 2), low + width / 2)
        else:
            lines = self.columns.wrap(note.label, PROSE)
            width = 2 * ceil(PROSE.widest(lines) / 2 + PAD)
            middle += (width / 2 + PAD + 2) * (1 if note.place == "right of" else -1)
        top, height = self.y + 11, len(lines) * PROSE.leading + 12
        self.occupy(middle, width)
        self.front += [
            el(
                "rect", "note", x=round(middle - width / 2), y=top, width=width, height=height, rx=5
            ),
            svg.text(lines, PROSE, middle, top + 6, "mid"),
        ]
        self.y = top + height
        self.anchor = self.y + 5

    def frame(self, frame: Frame) -> None:
        outer = self.left, self.right
        left, right = self.frame_edges(frame)
        top, layer = self.y + 12, len(self.back)
        tinted = frame.sections[0].keyword == "rect"
        self.y = top
        for index, section in enumerate(frame.sections):
            if index:
                self.y += 12
                self.back.append(
                    el("line", "frame dashed", x1=left, x2=right, y1=self.y, y2=self.y)
                )
            if not tinted:
                tag, y = ceil(NAME.width(section.keyword)) + 12, self.y + 5
                lines = PROSE.wrap(section.label, right - left - tag - 20)
                self.front += [
                    el("rect", "tag", x=left + 5, y=y, width=tag, height=18, rx=4),
                    svg.text([section.keyword], NAME, left + 5 + tag / 2, y + 1, "mid keyword"),
                    svg.text(lines, PROSE, left + tag + 12, y + 1, "quiet halo"),
                ]
                self.y = y + max(len(lines), 1) * PROSE.leading
            self.anchor = self.y + 8
            self.steps(section.steps)
        self.y = self.anchor = self.y + 10
        outline = el(
            "rect",
            "tint" if tinted else "frame",
            x=left,
            y=top,
            width=right - left,
            height=self.y - top,
            rx=7,
        )
        self.back.insert(layer, outline)
        self.left, self.right = min(outer[0], left), max(outer[1], right)

    def skip(self, frame: Frame) -> None:
        """What a dry run needs of an inner frame: its edges, and who is active after it."""
        left, right = self.frame_edges(frame)
        self.occupy((left + right) / 2, right - left)
        for step in walk([frame]):
            if isinstance(step, Activation):
                self.activation(step)

    def frame_edges(self, frame: Frame) -> tuple[int, int]:
        """A frame's heading wraps to its width, so that is found first, in a dry run."""
        if id(frame) not in self.edges:
            dry = copy(self)
            dry.back, dry.bars, dry.front, dry.born, dry.gone = [], [], [], {}, {}
            dry.active = defaultdict(list, {party: [*ys] for party, ys in self.active.items()})
            dry.left, dry.right, dry.dry = inf, -inf, True
            for section in frame.sections:
                dry.steps(section.steps)
            if dry.left > dry.right:
                dry.left, dry.right = 0, max(self.x.values())
            heading = max(
                NAME.width(section.keyword) + 34 + self.columns.width(section.label, PROSE)
                for section in frame.sections
            )
            left, right = dry.left - PAD, dry.right + PAD
            # A long heading widens the frame over the other lifelines before it widens the picture.
            left = max(min(left, max(self.x.values()) + 32 - heading), min(left, -PAD - 4))
            self.edges[id(frame)] = round(left), ceil(max(right, left + heading))
        return self.edges[id(frame)]


def _inset(depth: int) -> int:
    """How far a nested bar stands to the right of its lifeline."""
    return 4 * min(depth, 2)
