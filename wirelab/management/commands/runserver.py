import os
from typing import Any

from django.core.management import CommandError
from django.core.management.commands import runserver
from django.utils import autoreload

from wirelab import serving
from wirelab.datadir import DataDirError


class Command(runserver.Command):
    help = "Serve the site, WebSocket included, and restart when its Python source changes."
    addr: str
    port: str

    def inner_run(self, *args: Any, **options: Any) -> None:
        autoreload.raise_last_exception()
        try:
            serving.serve(self.addr, int(self.port), open_browser=False)
        except (CommandError, DataDirError) as error:
            self.stderr.write(str(error))
            os._exit(1)  # This is the reloader's thread, which sys.exit would end alone.
