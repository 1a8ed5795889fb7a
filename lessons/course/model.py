"""A loaded course. Fields named `…html`, and strings among `parts`, are safe to put in a page."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from lessons.missions.model import Mission
    from sandbox.host.steps import Step

#: `broken` withholds the lesson, `error` only fails `checkcourse`, and `warning` does neither.
Level = Literal["broken", "error", "warning"]
QuestionKind = Literal["single", "multiple", "order", "short"]


@dataclass(frozen=True, order=True)
class Problem:
    """A mistake in a file. It may quote a quiz's key, so it is for the owner's eyes only."""

    path: Path
    line: int
    message: str
    level: Level = "error"

    def __str__(self) -> str:
        label = "warning: " if self.level == "warning" else ""
        return f"{self.path}:{self.line}: {label}{self.message}"


@dataclass(frozen=True)
class SpecLink:
    address: str
    url: str
    title: str


@dataclass(frozen=True)
class Heading:
    level: int
    id: str
    #: Plain text.
    title: str


@dataclass(frozen=True)
class Link:
    """A link or image as the author wrote it."""

    target: str
    line: int


@dataclass(frozen=True)
class Exchange:
    """An `mcp` block: steps to run against the real servers."""

    #: Changes with the steps, and with nothing else.
    id: str
    #: Plain text; empty if the author gave none.
    title: str
    line: int
    # Left out of `repr`, and so of the digest: its sets print differently in each process.
    steps: "tuple[Step, ...]" = field(repr=False)
    #: The line of each key in the block, by the path that leads to it.
    lines: Mapping[tuple[str | int, ...], int] = field(
        default_factory=dict, repr=False, compare=False
    )
    #: In a predict question, what its key says of the last step, as an `expect` would.
    prediction: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True)
class JsonExample:
    """A `json` block, kept for `checkcourse` to lint."""

    text: str
    line: int
    wrong_on_purpose: bool


@dataclass(frozen=True)
class Term:
    """An entry in a glossary, in plain text."""

    name: str
    anchor: str
    definition: str
    #: The phrases in a lesson that mean it.
    uses: tuple[str, ...]


#: Sanitised HTML, or a block that is rendered for each request. A block may stand inside a list
#: or `<details>`, so the strings are balanced only together: print them in order, unwrapped.
Part = str | Exchange


@dataclass(frozen=True)
class Option:
    #: Derived from the text, so that it tells nothing of position or correctness.
    id: str
    html: str
    correct: bool = False
    explanation_html: str = ""
    line: int = 0
    #: In a predict question, what the run gives if this option is true.
    expect: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class Question:
    #: Unique within its lesson. History is kept under `(lesson_id, id)`.
    id: str
    lesson_id: str = ""
    kind: QuestionKind
    #: The heading, as inline HTML.
    prompt_html: str
    #: What stands between the heading and the options, apart from the `exchange`.
    body_html: str = ""
    #: As written, which for `order` is the right order.
    options: tuple[Option, ...] = ()
    #: For `short`: each accepted answer, as plain text.
    answers: tuple[str, ...] = ()
    explanation_html: str = ""
    #: The options are shown as written. Never true for `order`.
    pinned: bool = False
    competencies: tuple[str, ...] = ()
    #: For an exam question, the slug of the lesson that teaches it, if the author named one.
    taught_in: str = ""
    #: Set for predict-then-run. Its result stays out of the page until the learner has answered.
    exchange: Exchange | None = None
    #: For a `short` predict question, where in the last response the answer is found.
    answer_path: str = ""
    line: int = 0


@dataclass(frozen=True, kw_only=True)
class Body:
    """All of a lesson that takes time to make."""

    objectives: tuple[str, ...] = ()
    spec: tuple[SpecLink, ...] = ()
    toc: tuple[Heading, ...] = ()
    parts: tuple[Part, ...] = ()
    quiz_heading: Heading | None = None
    questions: tuple[Question, ...] = ()
    after_quiz: tuple[Part, ...] = ()
    #: For a broken lesson, whose `parts` only say so: what could be read, for `checkcourse`.
    withheld: "Body | None" = None
    assets: Mapping[str, Path] = field(default_factory=dict)
    anchors: frozenset[str] = frozenset()
    links: tuple[Link, ...] = ()
    examples: tuple[JsonExample, ...] = ()
    #: Those outside the quiz.
    exchanges: tuple[Exchange, ...] = ()
    missions: "tuple[Mission, ...]" = ()
    terms: tuple[Term, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def placeholder(self) -> bool:
        return self.withheld is not None

    @property
    def as_written(self) -> "Body":
        return self.withheld or self


@dataclass(frozen=True, kw_only=True, eq=False)
class Lesson:
    """The fields cost nothing to read. The first use of any property renders the lesson."""

    #: What learners' history is kept under. Unlike `slug`, it outlasts reorganising the course.
    id: str
    slug: str
    path: Path
    #: Plain text, like `summary`.
    title: str
    summary: str = ""
    minutes: int = 1
    competencies: tuple[str, ...] = ()
    #: `page`, `glossary` or `sheet` for a reference page, which is in no track.
    reference: str = ""
    render: Callable[[], Body] = field(default=Body, repr=False)

    @property
    def url(self) -> str:
        return page_url(self.slug, self.reference)

    @cached_property
    def body(self) -> Body:
        return self.render()

    @property
    def objectives(self) -> tuple[str, ...]:
        """Inline HTML."""
        return self.body.objectives

    @property
    def spec(self) -> tuple[SpecLink, ...]:
        return self.body.spec

    @property
    def toc(self) -> tuple[Heading, ...]:
        """Headings of levels 2 and 3 in page order, with the quiz's but not its questions'."""
        return self.body.toc

    @property
    def parts(self) -> tuple[Part, ...]:
        """What comes before the quiz, without the title."""
        return self.body.parts

    @property
    def quiz_heading(self) -> Heading | None:
        """For the page to print above the questions. None if prose follows it in `parts`."""
        return self.body.quiz_heading

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.body.questions

    @property
    def after_quiz(self) -> tuple[Part, ...]:
        return self.body.after_quiz

    @property
    def exchanges(self) -> tuple[Exchange, ...]:
        """Those that anyone may run. A predict question's is reached only through its question."""
        return self.body.exchanges

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self.body.problems

    @cached_property
    def digest(self) -> str:
        """Changes when the page would."""
        body = self.body
        shown = (self.title, self.summary, self.minutes, self.competencies, body.objectives)
        rest = (body.spec, body.toc, body.parts, body.questions, body.after_quiz, body.problems)
        return fingerprint(repr((shown, rest, [stamp(file) for file in body.assets.values()])))


@dataclass(frozen=True, eq=False)
class Track:
    slug: str
    title: str
    summary: str
    lessons: tuple[Lesson, ...]


@dataclass(frozen=True, eq=False)
class Course:
    tracks: tuple[Track, ...] = ()
    #: Files marked `exam: true`. They have questions but no page.
    banks: tuple[Lesson, ...] = ()
    #: The files that lessons refer to, by their path under `/course-files/`.
    assets: Mapping[str, Path] = field(default_factory=dict)
    #: Problems that belong to no one lesson.
    layout_problems: tuple[Problem, ...] = ()
    references: tuple[Lesson, ...] = ()

    @cached_property
    def lessons(self) -> tuple[Lesson, ...]:
        return tuple(lesson for track in self.tracks for lesson in track.lessons)

    @cached_property
    def by_slug(self) -> Mapping[str, Lesson]:
        return {lesson.slug: lesson for lesson in self.lessons}

    @cached_property
    def pages(self) -> Mapping[str, Lesson]:
        """Lessons and reference pages, by slug."""
        return {page.slug: page for page in self.lessons + self.references}

    @property
    def files(self) -> tuple[Lesson, ...]:
        return self.lessons + self.references + self.banks

    @cached_property
    def _positions(self) -> Mapping[str, int]:
        return {lesson.slug: position for position, lesson in enumerate(self.lessons)}

    def neighbours(self, lesson: Lesson) -> tuple[Lesson | None, Lesson | None]:
        """The previous and the next lesson, across tracks."""
        position = self._positions[lesson.slug]
        before = self.lessons[position - 1] if position else None
        after = self.lessons[position + 1] if position + 1 < len(self.lessons) else None
        return before, after

    @cached_property
    def missions(self) -> "Mapping[str, tuple[Lesson, Mission]]":
        """By id, in course order. Renders every lesson."""
        found: dict[str, tuple[Lesson, Mission]] = {}
        for lesson in self.lessons:
            for mission in lesson.body.missions:
                found.setdefault(mission.id, (lesson, mission))
        return found

    @cached_property
    def exam_questions(self) -> tuple[Question, ...]:
        return tuple(question for bank in self.banks for question in bank.questions)

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Renders every lesson. A lesson's page wants `Lesson.problems`."""
        found = (problem for lesson in self.files for problem in lesson.problems)
        return tuple(sorted({*self.layout_problems, *found, *self._repeated_missions()}))

    def _repeated_missions(self) -> Iterator[Problem]:
        first: dict[str, tuple[Lesson, Mission]] = {}
        for lesson in self.files:
            for mission in lesson.body.as_written.missions:
                owner, earlier = first.setdefault(mission.id, (lesson, mission))
                if earlier is not mission:
                    message = f"A mission in `{owner.path.name}` has the id `{mission.id}`."
                    yield Problem(lesson.path, mission.lines["id",], f"{message} Change one.")


def page_url(slug: str, reference: str) -> str:
    return f"/reference/{slug}/" if reference else f"/lessons/{slug}/"


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def stamp(file: Path) -> tuple[int, ...]:
    """Changes when a file is saved, replaced, made or deleted."""
    try:
        status = file.stat()
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
