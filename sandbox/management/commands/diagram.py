from typing import Any

from django.core.management import BaseCommand, CommandParser

from sandbox.management.logfiles import read_input, unreadable
from sandbox.wire.diagram import MermaidError, is_sequence_diagram, mermaid_svg, trace_svg
from sandbox.wire.logs import UnreadableLog, read_log
from sandbox.wire.masking import masked_trace


class Command(BaseCommand):
    help = "Draw a log, or Mermaid sequenceDiagram text, as SVG on standard output."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="a log as for lint, or Mermaid text; - is standard input")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        data = read_input(file)
        text = data.decode("utf-8-sig", "replace")
        try:
            if file.lower().endswith(".mmd") or is_sequence_diagram(text):
                svg = mermaid_svg(data.decode("utf-8-sig"))
            else:
                svg = trace_svg(masked_trace(read_log(data)))
        except UnicodeDecodeError:
            raise unreadable(file, "The file is not UTF-8 text. Save it as UTF-8.") from None
        except MermaidError as error:
            raise unreadable(f"{file}:{error.line}", error) from None
        except UnreadableLog as error:
            raise unreadable(file, error) from None
        # Character references keep the file right whatever the console's encoding is.
        self.stdout.write(svg.encode("ascii", "xmlcharrefreplace").decode())
