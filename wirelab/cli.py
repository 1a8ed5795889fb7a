"""The `wirelab` command, which `manage.py` also runs."""

import argparse
import gc
import io
import os
import sys

from django.core.management import execute_from_command_line, load_command_class

from wirelab.datadir import DataDirError
from wirelab.extras import ExtraError

#: Options of `serve` that decide settings. Django reads settings before a command sees its options.
SETTING_OPTIONS = {
    "--data-dir": "WIRELAB_DATA_DIR",
    "--course": "WIRELAB_COURSE",
    "--servers": "WIRELAB_SERVERS",
}
#: These read a file and print. Setting up the site's apps would take as long as their work.
STANDALONE_COMMANDS = ("lint", "diagram")


def _export_settings(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="wirelab serve", add_help=False)
    for option, variable in SETTING_OPTIONS.items():
        parser.add_argument(option, dest=variable)
    given, _ = parser.parse_known_args(arguments)
    os.environ.update({name: value for name, value in vars(given).items() if value is not None})


def collect_garbage_less_often() -> None:
    """Python would look for it every 700 objects, which is several times a request."""
    gc.set_threshold(20_000)


def main() -> None:
    # Not setdefault: another Django project's variable may be set in the same shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "wirelab.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file's name or a server's text may not fit the encoding of a pipe on Windows.
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_garbage_less_often()
    if sys.argv[1:2] == ["serve"]:
        _export_settings(sys.argv[2:])
        gc.disable()  # Until the server has started.
    if sys.argv[1:] and sys.argv[1] in STANDALONE_COMMANDS:
        gc.disable()  # Nearly all that they allocate is needed to the end.
        load_command_class("sandbox", sys.argv[1]).run_from_argv(["wirelab", *sys.argv[1:]])
        return
    try:
        execute_from_command_line(["wirelab", *sys.argv[1:]])
    except (DataDirError, ExtraError) as error:
        sys.exit(str(error))
