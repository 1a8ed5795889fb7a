"""`wirelab refserver`: one bundled server, without the site."""

import errno
import os
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import anyio
from django.core.management.base import BaseCommand, CommandError

from reference_server import catalog


class Command(BaseCommand):
    help = "Run one bundled MCP server alone, over stdio or HTTP."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        names = ", ".join(catalog.BUNDLED)
        parser.add_argument("name", nargs="?", help=f"One of {names}. The default is demo.")
        transport = parser.add_mutually_exclusive_group(required=True)
        transport.add_argument("--stdio", action="store_true", help="Serve on stdin and stdout.")
        transport.add_argument("--port", type=int, help="Serve http://127.0.0.1:PORT/mcp.")

    def handle(self, *args: Any, name: str | None, port: int | None, **options: Any) -> None:
        try:
            if port is None:
                # Imported late, here and below, as the SDK takes a second to load.
                from reference_server import stdio

                stdio.serve(name or "demo")
            else:
                with suppress(KeyboardInterrupt):
                    anyio.run(self.serve_http, name, port)
        except catalog.ChoiceError as error:
            raise CommandError(error) from None

    async def serve_http(self, name: str | None, port: int) -> None:
        from reference_server import loopback

        if not 0 <= port <= 65535:
            raise CommandError(f"{port} is not a port; give a number from 0 to 65535.")
        try:
            async with loopback.running(port, only=name) as url:
                # A token is for one address, so the vault has no second one.
                url += catalog.BUNDLED[name].path if name == "vault" else "/mcp"
                self.stdout.write(f"Serving {name or 'demo'} at {url}. Press Ctrl+C to stop.")
                self.stdout.flush()
                await anyio.sleep_forever()
        except OSError as error:
            busy = error.errno == errno.EADDRINUSE
            reason = "it is in use" if busy else os.strerror(error.errno or 0).lower()
            raise CommandError(f"Cannot listen on port {port} ({reason}); try another.") from None
