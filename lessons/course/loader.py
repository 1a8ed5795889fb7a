"""Builds a `Course` from folders, again and again, redoing only what has changed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lessons.course import identity, names, source
from lessons.course.body import Rendering
from lessons.course.folder import TrackFolder, find_tracks
from lessons.course.links import Surroundings
from lessons.course.model import Course, Lesson, Problem, Track, page_url, stamp
from lessons.course.source import File


def load(*roots: Path) -> Course:
    return Loader(roots).load()


class Loader:
    """Not thread-safe, though the courses that it returns are."""

    def __init__(self, roots: Sequence[Path], ledger: identity.Ledger | None = None) -> None:
        self.roots = list(dict.fromkeys(root.resolve() for root in roots))
        self.ledger = ledger or {}
        self._latest: dict[Path, Rendering] = {}
        #: What learners see: the latest version of each file, unless that is broken.
        self._shown: dict[Path, Rendering] = {}
        self._course = Course()
        self._state: object = None

    def load(self) -> Course:
        """The very same course as last time, if nothing that it shows has changed."""
        problems: list[Problem] = []
        folders = [folder for root in self.roots for folder in find_tracks(root, problems)]
        paths = [path for folder in folders for path in folder.files]
        known = {path: self._refresh(path) for path in paths if path in self._latest}
        # A file that is broken now keeps the id and role that it had.
        good = {path: known[path][1].file if path in known else File(path) for path in paths}
        track_slugs = _track_slugs(folders)
        places = _places(folders, track_slugs)
        ids = self._ids(good, places, problems)
        problems += _namesakes(good)
        slugs = _slugs({path: places[path] for path in good if not good[path].meta.exam})
        urls = _urls(folders, slugs, good)
        surroundings = {
            root: Surroundings(root, f"~{position}/" if position else "", urls)
            for position, root in enumerate(self.roots)
        }

        latest, shown, tracks = {}, {}, []
        banks: list[Lesson] = []
        references: list[Lesson] = []
        for folder in folders:
            around = surroundings[folder.root]
            lessons: list[Lesson] = []
            for path in folder.files:
                new, old = known.get(path) or 2 * (Rendering(good[path], around, ids[path]),)
                latest[path] = new.placed(around, ids[path])
                shown[path] = latest[path] if old is new else old
                own = tuple(problem for problem in problems if problem.path == path)
                slug = slugs.get(path, ids[path])
                lesson = _lesson(shown[path], latest[path], ids[path], slug, own)
                pages = references if lesson.reference else lessons
                (pages if path in slugs else banks).append(lesson)
            if lessons:
                title, summary = _describe(folder, problems)
                tracks.append(Track(track_slugs[folder.path], title, summary, tuple(lessons)))
        self._latest, self._shown = latest, shown
        layout_problems = tuple(sorted(set(problems)))
        state = (
            [*latest.values()],
            [(t.slug, t.title, t.summary) for t in tracks],
            layout_problems,
        )
        if state != self._state:
            assets = _Assets(list(shown.values()))
            self._state = state
            self._course = Course(
                tuple(tracks), tuple(banks), assets, layout_problems, tuple(references)
            )
        return self._course

    def _refresh(self, path: Path) -> tuple[Rendering, Rendering]:
        """The latest version of a file that was loaded before, and the version to show."""
        latest, shown = self._latest[path], self._shown[path]
        saved = latest.file.stamp != stamp(path)
        if not saved and not latest.is_stale:
            return latest, shown
        latest = Rendering(File(path) if saved else latest.file, latest.around, latest.id)
        return latest, shown if latest.body.placeholder and not shown.body.placeholder else latest

    def _ids(
        self, files: Mapping[Path, File], places: Mapping[Path, str], problems: list[Problem]
    ) -> dict[Path, str]:
        holders: dict[str, Path] = {}
        # A lesson that had its id before keeps it from a copy made since.
        had = {path: shown.id for path, shown in self._shown.items()}
        for path in sorted(files, key=lambda path: had.get(path) != files[path].meta.id):
            meta = files[path].meta
            if meta.id and (first := holders.setdefault(meta.id, path)) != path:
                message = f"`{first.name}` also has the id `{meta.id}`. Give this file another."
                problems.append(Problem(path, meta.id_line, message))
        ids = {path: id for id, path in holders.items()}
        unnamed = {places[path]: path for path in files if path not in ids}
        assigned = identity.assign(list(unnamed), holders, self.ledger)
        return ids | {unnamed[place]: id for place, id in assigned.items()}


def _namesakes(files: Mapping[Path, File]) -> Iterator[Problem]:
    first: dict[str, Path] = {}
    for path in (path for path in files if not files[path].meta.id):
        other = first.setdefault(names.file_slug(path.stem), path)
        if other != path:
            message = (
                f"`{other.parent.name}/{other.name}` has the same name. So that learners' history "
                "stays with the older file on any machine, give the newer an `id`, such as "
                f"`{names.file_slug(path.parent.name)}-{names.file_slug(path.stem)}`."
            )
            yield Problem(path, 1, message, "warning")


def _track_slugs(folders: list[TrackFolder]) -> dict[Path, str]:
    slugs: dict[Path, str] = {}
    for folder in folders:
        name = "course" if folder.path == folder.root else names.file_slug(folder.path.name)
        slugs[folder.path] = names.unused(name, slugs.values())
    return slugs


def _places(folders: list[TrackFolder], track_slugs: Mapping[Path, str]) -> dict[Path, str]:
    paths: dict[str, Path] = {}
    for folder in folders:
        for path in folder.files:
            place = f"{track_slugs[folder.path]}/{names.file_slug(path.stem)}"
            paths[names.unused(place, paths)] = path
    return {path: place for place, path in paths.items()}


def _slugs(places: Mapping[Path, str]) -> dict[Path, str]:
    plain = {path: place.partition("/")[2] for path, place in places.items()}
    uses = Counter(plain.values())
    paths = {name: path for path, name in plain.items() if uses[name] == 1}
    for path, name in plain.items():
        if uses[name] > 1:
            paths[names.unused(places[path].replace("/", "-"), paths)] = path
    return {path: slug for slug, path in paths.items()}


def _urls(
    folders: list[TrackFolder], slugs: Mapping[Path, str], files: Mapping[Path, File]
) -> dict[Path, str]:
    urls = {path: page_url(slug, files[path].meta.reference) for path, slug in slugs.items()}
    for folder in folders:
        if first := next((urls[path] for path in folder.files if path in urls), None):
            urls[folder.path] = urls[folder.index or folder.path] = first
    return urls


def _describe(folder: TrackFolder, problems: list[Problem]) -> tuple[str, str]:
    """A track's title and summary."""
    title = names.file_title(folder.path.name)
    if not folder.index:
        return title, ""
    index = File(folder.index).source
    problems += index.report.problems
    paragraph = next((node.text for node in index.before if node.kind == "paragraph"), "")
    titled = index.meta.title or any(node.level == 1 for node in index.document)
    summary = "" if index.report.broken else index.meta.summary or source.plain(paragraph)
    return index.title if titled else title, summary


def _lesson(
    shown: Rendering, latest: Rendering, id: str, slug: str, of_layout: tuple[Problem, ...]
) -> Lesson:
    file = shown.file
    return Lesson(
        id=id,
        slug=slug,
        path=file.path,
        title=file.title,
        summary=file.meta.summary,
        minutes=file.minutes,
        competencies=file.meta.competencies,
        reference=file.meta.reference,
        render=lambda: replace(shown.body, problems=of_layout + latest.body.problems),
    )


class _Assets(Mapping[str, Path]):
    """Finds a file without rendering the lessons that cannot have asked for it."""

    def __init__(self, renderings: list[Rendering]) -> None:
        self._renderings = renderings

    def __getitem__(self, name: str) -> Path:
        # A page is rendered before a browser asks for its images, so this is nearly always enough.
        for rendering in self._renderings:
            if rendering.is_done and name in rendering.body.assets:
                return rendering.body.assets[name]
        return self._all[name]

    @cached_property
    def _all(self) -> dict[str, Path]:
        return {name: file for r in self._renderings for name, file in r.body.assets.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)
