"""Turns the links and images that an author wrote into addresses on the site."""

import html
import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from lessons.course import spec
from lessons.course.markup.structure import walk
from lessons.course.mistakes import Mistake, Report, suggest
from lessons.course.model import Level, Link, fingerprint, stamp
from lessons.course.source import Source

IMAGES = {".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}
DOWNLOADS = {".csv", ".har", ".json", ".jsonl", ".mmd", ".pdf", ".py", ".txt", ".zip"}

_ON_DISK = re.compile(r"""(?i)`[^`]*`|(?:\]\(|(?:src|href)=)["'<]?(file:|[a-z]:[\\/])""")
_ELSEWHERE = re.compile(r"(?i)[a-z][a-z0-9+.-]*:|//")


@dataclass(frozen=True)
class Surroundings:
    """What a lesson needs to know of the course around it."""

    root: Path
    #: What sets this folder's files apart from another's under `/course-files/`.
    prefix: str
    #: The page that each lesson's file, track's folder and track's index leads to.
    urls: Mapping[Path, str]

    @cached_property
    def key(self) -> str:
        """Equal for equal surroundings, and quick to compare once for each lesson."""
        return fingerprint(repr(self))


@dataclass
class Linker:
    source: Source
    around: Surroundings
    report: Report
    assets: dict[str, Path] = field(default_factory=dict)
    #: Those that lead to the specification or within the site, as they ended up.
    links: list[Link] = field(default_factory=list)
    #: Every file looked for, found or not. The page is out of date once one's stamp changes.
    consulted: dict[Path, tuple[int, ...]] = field(default_factory=dict)
    _resolved: dict[tuple[str, str], str | None] = field(default_factory=dict)

    def attribute(self, tag: str, name: str, value: str) -> str | None:
        """The sanitiser's filter, so that Markdown's links and HTML's are treated alike."""
        if name not in ("href", "src"):
            return value
        if (name, value) not in self._resolved:
            try:
                self._resolved[name, value] = self._address(value.strip(), image=name == "src")
            except Mistake as mistake:
                self._complain(value, mistake.message, "error")
                self._resolved[name, value] = None
        return self._resolved[name, value]

    def refuse_disk_paths(self) -> None:
        """The sanitiser drops these before `attribute` can see them."""
        for line, text in self._prose:
            if any(_ON_DISK.findall(text)):
                message = "This file is only on your computer. Copy it beside the lesson."
                self.report.add(line, f"{message} Then link to it by its name.")

    def file(self, written: str, line: int = 0) -> Path:
        """A file in the course, as named from the lesson. Raises `Mistake`."""
        path = self._locate(written)
        self.consulted[path] = stamp(path)
        root = self.around.root
        real = Path(os.path.realpath(path)) if self.consulted[path] else path
        if not real.is_relative_to(root):
            raise Mistake(line, f"`{written}` is outside the course's folder. Copy it inside.")
        if any(part.startswith(".") for part in real.relative_to(root).parts):
            raise Mistake(line, f"`{written}` is a hidden file. Give it a name without the dot.")
        if not self.consulted[path] or not real.is_file():
            raise Mistake(line, f"There is no file `{written}`. {self._nearest(path)}")
        return real

    def _locate(self, written: str) -> Path:
        base = self.around.root if written.startswith("/") else self.source.path.parent
        path = os.path.normpath(base / written.replace("\\", "/").lstrip("/"))
        # A Mac may store a name's accents apart from their letters.
        spellings = [Path(path), Path(unicodedata.normalize("NFD", path))]
        return next(filter(stamp, spellings), spellings[0])

    def _nearest(self, missing: Path) -> str:
        here = self.source.path.parent
        known = {*self.around.urls, *here.glob("*"), *here.glob("*/*")}
        similar = [path for path in known if path.suffix.lower() == missing.suffix.lower()]
        choices = sorted(Path(os.path.relpath(path, here)).as_posix() for path in similar)
        return suggest(os.path.relpath(missing, here), choices, "Add it, or correct the name.")

    def _address(self, target: str, *, image: bool) -> str:
        if target.startswith("spec:"):
            self._record(target, target)
            return spec.link(target.removeprefix("spec:")).url
        if _ELSEWHERE.match(target):
            if image:
                message = "Pages load no images from other sites. Save this one beside the lesson."
                self._complain(target, message, "warning")
            return target
        path, mark, anchor = target.partition("#")
        written = unquote(path.partition("?")[0])
        located = self._locate(written)
        if written not in ("", "/") and located in self.around.urls and not image:
            path = self.around.urls[located]
        elif written and (image or not written.startswith("/") or located.suffix):
            return self._asset(written) + mark + anchor
        self._record(target, path + mark + anchor)
        return path + mark + anchor

    def _asset(self, written: str) -> str:
        file = self.file(written)
        if file.suffix.lower() not in IMAGES | DOWNLOADS:
            kinds = ", ".join(sorted(IMAGES | DOWNLOADS))
            raise Mistake(0, f"`{written}` is not served. Link to a lesson's page, or to: {kinds}.")
        name = self.around.prefix + file.relative_to(self.around.root).as_posix()
        self.assets[name] = file
        return f"/course-files/{quote(name)}"

    def _lines(self, target: str) -> list[int]:
        """Python-Markdown keeps no positions, so look for where the target was written."""
        used = re.compile(rf"""(\]\(|\]:|=)\s*["'<]?{re.escape(target)}([\s"'>)]|$)""")
        lines = [line for line, text in self._prose if target in text and used.search(text)]
        return lines or [self.source.text.count("\n", 0, max(0, self.source.text.find(target))) + 1]

    @cached_property
    def _prose(self) -> list[tuple[int, str]]:
        return [
            (node.line + offset, html.unescape(text))
            for node in walk(self.source.document)
            if node.kind not in ("fence", "code")
            for offset, text in enumerate(node.lines)
        ]

    def _record(self, written: str, address: str) -> None:
        self.links += [Link(address, line) for line in self._lines(written)]

    def _complain(self, written: str, message: str, level: Level) -> None:
        for line in self._lines(written):
            self.report.add(line, message, level)
