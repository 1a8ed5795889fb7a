"""Drawing a trace as a stack of strips, one for each entry, none ever redrawn.

Lanes stand at percentages of a strip's width, so the stylesheet can spread them over the pane
while text keeps its size. Labels are wrapped for the narrowest strip, and so fit every strip.
Servers after the first stand beyond 100%, in room that the stylesheet adds when it sees the head:
a page puts the head directly in a `.trace > .trace-head`, and the rows anywhere in that `.trace`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from sandbox.wire.diagram import svg
from sandbox.wire.diagram.model import Tip
from sandbox.wire.diagram.story import CONVERSATION, HOST, MODEL, USER, Beat, Span, Story
from sandbox.wire.diagram.svg import Markup, classes, el
from sandbox.wire.diagram.text import CODE, DETAIL, NAME, PROSE
from sandbox.wire.trace import Entry, Event, Message

#: The narrowest strip, and what each further server adds. The stylesheet repeats both.
WIDTH = 330
PITCH = 96
_FIRST_SERVER = WIDTH - PITCH // 2
#: From the host's lifeline to the labels, which form one column.
_INDENT = 12
#: Between the activation bars of requests that are open together.
_BAR_STEP = 9

_ICONS = {
    USER: "M-3.2 12a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0M-6 23.5a6 5.5 0 0 1 12 0",
    MODEL: "M0 8q1 7 8 8q-7 1-8 8q-1-7-8-8q7-1 8-8z",
    HOST: "M-6 9.5h12q2 0 2 2v10q0 2-2 2h-12q-2 0-2-2v-10q0-2 2-2m-2 4h16",
}
_SERVER_ICON = "M-7 9.5h14v6h-14zm0 8h14v6h-14zm3-5h1m-1 8h1"


def _touched(beat: Beat) -> list[Span]:
    """The activation bar that a message starts from or ends at, if any."""
    ends = (beat.source, beat.target) if isinstance(beat.entry, Message) else ()
    return [span for span in beat.bars if span.own and span.lane in ends]


@dataclass(frozen=True)
class Row:
    svg: str
    description: str
    failed: bool


@dataclass(frozen=True)
class Strip:
    content: Markup
    height: int


class TraceDrawing:
    """A live diagram. `lanes` names servers ahead of time; `people` adds User and Model."""

    def __init__(self, lanes: Iterable[str] = (), *, people: bool = False) -> None:
        self.story = Story()
        self._first = USER if people else HOST
        #: How many lanes the previous row had; None before the first.
        self._drawn: int | None = None
        for server in lanes:
            self.add_lane(server)

    @classmethod
    def fitting(cls, entries: Iterable[Entry]) -> Self:
        """An empty drawing with just the lanes that these entries will need."""
        entries = list(entries)
        return cls(
            (entry.server for entry in entries if isinstance(entry, Message)),
            people=any(entry.kind in CONVERSATION for entry in entries),
        )

    @property
    def lanes(self) -> tuple[str, ...]:
        """The names over the lifelines. When they change, fetch `head` again."""
        return tuple(self.story.names[self._first :])

    @property
    def servers(self) -> int:
        return len(self.story.names) - HOST - 1

    def add_lane(self, server: str) -> None:
        self.story.lane(server)

    def head(self) -> str:
        strip = self.head_strip()
        return el(
            "svg",
            f"seq strip lanes-{max(self.servers, 1)}",
            strip.content,
            height=strip.height,
            role="img",
            aria_label=f"Participants: {', '.join(self.lanes)}",
        )

    def add(self, entry: Entry) -> Row | None:
        beat = self.story.tell(entry)
        if beat is None:
            return None
        strip = self.strip(beat)
        markup = el(
            "svg",
            "seq strip",
            strip.content,
            height=strip.height,
            role="img",
            aria_label=beat.description,
        )
        return Row(markup, beat.description, beat.label.failed)

    def _x(self, lane: int) -> int:
        """Where a lane stands in the narrowest strip."""
        if lane > HOST:
            return _FIRST_SERVER + PITCH * (lane - HOST - 1)
        return (36, 75, 114)[lane] if self._first == USER else 48

    def _percent(self, lane: int) -> str:
        return f"{100 * self._x(lane) / WIDTH:.1f}%"

    def _at(self, lane: int, *children: Markup) -> Markup:
        """Shapes whose x is measured in pixels from a lifeline."""
        return el("svg", "", *children, x=self._percent(lane))

    def _lifeline(self, lane: int, top: int, bottom: int) -> Markup:
        x = self._percent(lane)
        return el("line", "life", x1=x, x2=x, y1=top or None, y2=bottom)

    def _halo(self, reach: float) -> str:
        """The class that clears a lifeline from behind a label, if the label can reach one."""
        return classes(halo=self._x(HOST) + reach > _FIRST_SERVER - 4)

    def head_strip(self) -> Strip:
        names = {
            lane: NAME.wrap(name, PITCH - 2, max_lines=2)
            for lane, name in enumerate(self.story.names)
            if lane >= self._first
        }
        height = 36 + NAME.leading * max(map(len, names.values()))
        parts = []
        for lane, lines in names.items():
            icon = el("path", "icon", d=_ICONS.get(lane, _SERVER_ICON))
            name = svg.text(lines, NAME, 0, 27, classes("mid", quiet=lane < HOST))
            parts += [
                self._at(lane, icon, name),
                self._lifeline(lane, 30 + NAME.leading * len(lines), height),
            ]
        return Strip(el("g", "", *parts), height)

    def strip(self, beat: Beat) -> Strip:
        entry = beat.entry
        parts, y, height = self._wire(beat) if isinstance(entry, Message) else self._aside(beat)
        count = len(self.story.names)
        born = range(self._drawn or count, count)
        self._drawn = count
        style = classes(call=beat.solid, event=isinstance(entry, Event), failed=beat.label.failed)
        content = el(
            "g",
            "",
            *(self._lifeline(lane, 0, height) for lane in range(self._first, count)),
            *(el("circle", "birth", cx=self._percent(lane), cy=3, r=3) for lane in born),
            *(self._rail(span, y, height, isinstance(entry, Message)) for span in beat.rails),
            *(self._bar(span, y, height) for span in beat.bars if span not in _touched(beat)),
            el("g", style, *parts, data_arrow=entry.kind, data_seq=entry.seq),
        )
        return Strip(content, height)

    def _bar(self, span: Span, y: int, height: int) -> Markup:
        x = _BAR_STEP * span.slot - 3
        top, bottom = y - 4 if span.starts else 0, y + 4 if span.ends else height
        # The outline is left open where the bar runs on into the next strip.
        foot = "h6" if span.ends else "m6 0"
        outline = f"M{x} {top}V{bottom}{foot}V{top}" + ("h-6" if span.starts else "")
        body = el("rect", "busy", x=x, y=top, width=6, height=bottom - top)
        return self._at(span.lane, body, el("path", "edge", d=outline))

    def _rail(self, span: Span, y: int, height: int, tick: bool) -> Markup:
        """A bracket left of the host's lifeline, with a tick for each message of its flow."""
        x = -8 - 5 * span.slot
        path = f"M0 {y}H{x + 5}q-5 0-5 5" if span.starts else f"M{x} 0"
        if span.ends:
            path += f"V{y - 5}q0 5 5 5H0" if span.own else f"V{y - 8}m0 3v2m0 3v2"
        else:
            path += f"V{height}" + (f"M{x} {y}H0" if tick and span.own and not span.starts else "")
        return self._at(HOST, el("path", "rail", d=path))

    def _arrow(self, beat: Beat, y: int, height: int, style: str, head: Tip) -> list[Markup]:
        """A line runs between lifelines; the bar that it meets is drawn over its end."""
        side = 1 if beat.target > beat.source else -1
        source, target = self._percent(beat.source), self._percent(beat.target)
        parts = [el("line", classes("shaft", style), x1=source, x2=target, y1=y, y2=y)]
        end = -side
        for span in _touched(beat):
            if span.slot:
                stub = el("path", classes("shaft", style), d=f"M0 {y}H{_BAR_STEP * span.slot}")
                parts.append(self._at(span.lane, stub))
            parts.append(self._bar(span, y, height))
            if span.lane == beat.target:
                end = _BAR_STEP * span.slot - 4 * side
        return [*parts, self._at(beat.target, svg.tip(head, end, y, side))]

    def _wire(self, beat: Beat) -> tuple[list[Markup], int, int]:
        """A message's shapes, the height of its arrow, and the height of its strip."""
        server, label = max(beat.source, beat.target), beat.label
        column, indent = self._percent(HOST), _INDENT + 14 * label.failed
        room = self._x(server) + PITCH // 2 - self._x(HOST) - indent - 2
        lines = CODE.wrap(str(label), room, max_lines=3)
        y = 9 + CODE.leading * len(lines)
        facts = [*beat.details]
        while DETAIL.width(" · ".join(facts)) > self._x(server) - self._x(HOST) - _INDENT - 4:
            facts.pop()
        height = y + (17 if facts else 10)
        head: Tip = "open" if beat.entry.kind == "notification" else "filled"
        parts = self._arrow(beat, y, height, "" if beat.solid else "dashed", head)
        if label.failed:
            parts.append(self._at(HOST, svg.tip("cross", _INDENT + 8, 13, 1)))
        halo = self._halo(indent + CODE.widest(lines))
        if beat.solid and lines and lines[0].startswith(label.name):
            lines[0] = svg.stressed(label.name, lines[0].removeprefix(label.name))
        parts.append(svg.text(lines, CODE, column, 5, halo, indent))
        if facts:
            x, style = self._percent(server), classes("end", halo=server > HOST + 1)
            parts.append(svg.text([" · ".join(facts)], DETAIL, x, y + 3, style, -_INDENT))
        return parts, y, height

    def _aside(self, beat: Beat) -> tuple[list[Markup], int, int]:
        """The same for an event, which never reaches the servers' side."""
        kind, y = beat.entry.kind, 14
        words = beat.label.name
        if kind in CONVERSATION and self._first == USER:
            origin = el("circle", "dot", cx=self._percent(beat.source), cy=y, r=2.5)
            parts = [*self._arrow(beat, y, 0, "dotted", "open"), origin]
        elif beat.label.failed:
            parts = [self._at(HOST, svg.tip("cross", 4, y, 1))]
        else:
            shape = "m-4-4h8v8h-8z" if kind == "cancel" else "m0-4.5 4.5 4.5-4.5 4.5-4.5-4.5z"
            parts = [self._at(HOST, el("path", "mark", d=f"M0 {y}{shape}"))]
            words = beat.description if kind in CONVERSATION else words
        room = WIDTH - self._x(HOST) - _INDENT - 2
        lines = PROSE.wrap(words, room, max_lines=6 if beat.label.failed else 3)
        halo = self._halo(_INDENT + PROSE.widest(lines))
        parts.append(svg.text(lines, PROSE, self._percent(HOST), 6, halo, _INDENT))
        return parts, y, 12 + PROSE.leading * max(len(lines), 1)
