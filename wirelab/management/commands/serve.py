import sys
from typing import Any

from django.core.management import BaseCommand, CommandParser

from wirelab import serving


class Command(BaseCommand):
    help = "Bring the database up to date, then serve the site."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--host", default="127.0.0.1", help="Address to listen on; 0.0.0.0 for a classroom.")
        add("--port", type=int, default=8000, help="Port to listen on; 0 picks a free one.")
        # `wirelab.cli` has already turned these three into settings.
        add("--data-dir", metavar="DIR", help="Where progress and the secret key are kept.")
        add("--course", metavar="DIR", help="Serve this folder in place of the bundled course.")
        add("--servers", metavar="FILE", help="An mcpServers JSON file, for the owner's sandbox.")
        add("--workers", type=int, default=1, help="Web processes. More need PostgreSQL and Redis.")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        on_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        serving.serve(host, port, open_browser=on_terminal, workers=workers)
