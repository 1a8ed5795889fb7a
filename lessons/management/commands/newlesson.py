import shlex
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from lessons.course import scaffold


class Command(BaseCommand):
    help = "Write a new lesson, with a live exchange and a quiz to edit."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("title", nargs="+", metavar="TITLE")
        parser.add_argument(
            "--course",
            type=Path,
            metavar="DIR",
            help="default: WIRELAB_COURSE, WIRELAB_EXTRA_COURSE or ./course",
        )
        parser.add_argument("--track", default="", metavar="NAME", help="default: the last one")

    def handle(
        self, *args: Any, title: list[str], course: Path | None, track: str, **options: Any
    ) -> None:
        # Never the bundled course, which the next upgrade would overwrite.
        root = course or settings.COURSE_DIR or settings.EXTRA_COURSE_DIR or Path("course")
        root = Path(root).expanduser()
        try:
            path = scaffold.new_lesson(root, " ".join(" ".join(title).split()), track.strip())
        except ValueError as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(
                f"{error.filename} cannot be written ({error.strerror}). Choose another --course."
            ) from None
        folder = shlex.quote(str(root))
        self.stdout.write(f"Wrote {path}")
        self.stdout.write(f"See it:   wirelab serve --course {folder}")
        self.stdout.write(f"Check it: wirelab checkcourse {folder}")
