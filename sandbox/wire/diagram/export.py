"""A whole trace as a file: SVG, or Mermaid text."""

import re

from sandbox.wire.diagram import svg
from sandbox.wire.diagram.story import CONVERSATION, HOST
from sandbox.wire.diagram.strips import PITCH, WIDTH, TraceDrawing
from sandbox.wire.trace import Message, Trace

#: How much wider than the narrowest strips a file's are.
_SPREAD = 1.6
#: Whatever Mermaid might take for syntax, HTML, a directive, Markdown or mathematics.
_UNSAFE = re.compile(r"[#;:<>&%$`\"\\{}*~@]")


def trace_svg(trace: Trace) -> str:
    """The drawing that a page shows, as an SVG file."""
    drawing = TraceDrawing.fitting(trace)
    beats = [beat for entry in trace if (beat := drawing.story.tell(entry))]
    body, y = [], 8
    for strip in [drawing.head_strip(), *map(drawing.strip, beats)]:
        body.append(
            svg.el("svg", "", strip.content, y=y, width=WIDTH * _SPREAD, height=strip.height)
        )
        y += strip.height
    width = round((WIDTH + PITCH * max(drawing.servers - 1, 0)) * _SPREAD)
    title = f"Sequence diagram: {', '.join(drawing.lanes)}"
    return svg.standalone(body, width, y + 12, title, [beat.description for beat in beats])


def _quoted(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"#{ord(found[0])};", text) or "#160;"


def to_mermaid(trace: Trace) -> str:
    """A `sequenceDiagram`, with the host's own events as notes."""
    drawing = TraceDrawing.fitting(trace)
    names = drawing.story.names
    # A server's name is only ever a label, so it cannot be taken for a keyword or an arrow.
    ids = [*names[: HOST + 1], *(f"S{number + 1}" for number in range(drawing.servers))]
    lines = ["actor User", "participant Model"] if len(drawing.lanes) == len(names) else []
    lines.append("participant Host")
    lines += [f"participant {ids[n]} as {_quoted(names[n])}" for n in range(HOST + 1, len(ids))]
    for beat in filter(None, map(drawing.story.tell, trace)):
        source, target, words = ids[beat.source], ids[beat.target], _quoted(str(beat.label))
        if isinstance(beat.entry, Message):
            tip = "x" if beat.label.failed else ")" if beat.entry.kind == "notification" else ">>"
            lines.append(f"{source}{'-' if beat.solid else '--'}{tip}{target}: {words}")
        elif beat.entry.kind in CONVERSATION:
            lines.append(f"Note over {source},{target}: {_quoted(beat.description)}")
        else:
            lines.append(f"Note over Host: {'✕ ' * beat.label.failed}{words}")
    return "sequenceDiagram\n" + "".join(f"    {line}\n" for line in lines)
