"""Finds a course's tracks and lessons on disk."""

from dataclasses import dataclass
from pathlib import Path

from lessons.course import names
from lessons.course.model import Problem

SUFFIXES = (".md", ".markdown")

_NOT_TRACKS = {"__pycache__", "__MACOSX", "node_modules", "venv"}


@dataclass(frozen=True)
class TrackFolder:
    root: Path
    path: Path
    index: Path | None
    files: list[Path]


def find_tracks(root: Path, problems: list[Problem]) -> list[TrackFolder]:
    """Lessons that lie in `root` itself make the first track."""
    tracks = []
    folders = [path for path in _entries(root, problems) if path.is_dir()]
    for folder in (root, *folders):
        files = []
        for path in _entries(folder, problems):
            if not path.resolve().is_relative_to(root):
                if _is_lesson(path) or path.is_dir():
                    message = "This links to a place outside the course's folder. Copy it inside."
                    problems.append(Problem(path, 1, message))
            elif _is_lesson(path):
                files.append(path)
            elif path.name.lower().endswith(".md.txt"):
                message = "This is not read as a lesson. Take `.txt` off the end of its name."
                problems.append(Problem(path, 1, message, "warning"))
            elif folder != root and path.is_dir():
                message = "This is too deep to be a lesson. Move it up into its track's folder."
                deeper = filter(_is_lesson, _entries(path, problems))
                problems += [Problem(file, 1, message, "warning") for file in deeper]
        index = next((file for file in files if file.stem.lower() == "index"), None)
        if lessons := [file for file in files if file != index]:
            tracks.append(TrackFolder(root, folder, index, lessons))
    return tracks


def _is_lesson(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.stem.lower() != "readme" and path.is_file()


def _entries(folder: Path, problems: list[Problem]) -> list[Path]:
    try:
        entries = [path for path in folder.iterdir() if path.exists()]
    except OSError as error:
        message = f"The folder cannot be read ({error.strerror}). Check its name and its owner."
        problems.append(Problem(folder, 1, message))
        return []
    # Editors mark their backups and locks with these, or with a suffix that is not ours.
    shown = (path for path in entries if path.name[0] not in ".~#" and not path.stem.endswith("~"))
    wanted = (path for path in shown if path.name not in _NOT_TRACKS)
    return sorted(wanted, key=lambda path: (names.file_order(path.name), path.name))
