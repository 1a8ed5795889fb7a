"""Sequence diagrams as SVG, drawn from a trace or from Mermaid text.

Pure: it reads its own stylesheet and nothing else. May import the rest of `sandbox.wire`.
"""

from sandbox.wire.diagram.export import to_mermaid, trace_svg
from sandbox.wire.diagram.figure import inline_svg, mermaid_svg
from sandbox.wire.diagram.mermaid import MermaidError, is_sequence_diagram, parse_mermaid
from sandbox.wire.diagram.model import Diagram, describe
from sandbox.wire.diagram.strips import Row, TraceDrawing

__all__ = [
    "Diagram",
    "MermaidError",
    "Row",
    "TraceDrawing",
    "describe",
    "inline_svg",
    "is_sequence_diagram",
    "mermaid_svg",
    "parse_mermaid",
    "to_mermaid",
    "trace_svg",
]
