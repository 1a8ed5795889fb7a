from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from wirelab import addresses, server, serving


class Command(BaseCommand):
    help = "Run the bundled servers for a site on several machines."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="A private address to listen on.")
        parser.add_argument("--port", type=int, default=8100, help="0 picks a free one.")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("The reference service needs the site’s REDIS_URL; set it.")
        serving.check_redis()
        from wirelab.cluster import service

        with server.listen(host, port) as listener, suppress(KeyboardInterrupt):
            url = f"http://{addresses.reachable_at(host)[0]}:{listener.getsockname()[1]}"
            news = f"The reference service is running at {url}/ (Ctrl+C stops it)"
            service.run(listener, lambda: print(news, flush=True))
