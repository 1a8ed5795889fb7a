"""How ready a learner is in each competency, and how far their answers can be trusted to say."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from lessons import teaching
from lessons.course.competencies import COMPETENCIES, DOMAINS, Domain
from lessons.course.model import Course, Lesson, Question
from lessons.history import History, Met
from lessons.missions.model import Mission

#: A right answer sooner than this after the last shows only that the explanation was read.
FRESH = timedelta(hours=1)
#: With fewer questions answered, the chart says that it is too early to tell.
ENOUGH = 5
WEAK_BELOW = 75
#: Standard deviations for a range that holds nine times in ten.
_Z = 1.645


@dataclass(frozen=True)
class Tally:
    right: int
    answered: int

    @classmethod
    def of(cls, verdicts: Sequence[bool]) -> "Tally":
        return cls(sum(verdicts), len(verdicts))

    @property
    def per_cent(self) -> int:
        return round(100 * self.right / self.answered)

    def _bound(self, sign: int) -> int:
        """Wilson's score interval, which stays wide at 1 of 1 where the usual one has no width."""
        right, count = self.right, self.answered
        spread = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
        return round(100 * (right + _Z**2 / 2 + sign * spread) / (count + _Z**2))

    @property
    def low(self) -> int:
        return self._bound(-1)

    @property
    def high(self) -> int:
        return self._bound(1)

    @property
    def width(self) -> int:
        return self.high - self.low

    @property
    def early(self) -> bool:
        return self.answered < ENOUGH

    @property
    def weak(self) -> bool:
        return 100 * self.right < WEAK_BELOW * self.answered


@dataclass(frozen=True)
class WeakSpot:
    title: str
    tally: Tally
    lesson: Lesson | None
    mission: Mission | None


@dataclass(frozen=True)
class Readiness:
    #: Each domain's competencies by title, or none if no question in it has been answered.
    domains: Sequence[tuple[Domain, Sequence[tuple[str, Tally]]]]
    #: Those that are most surely weak come first.
    weak_spots: Sequence[WeakSpot]
    answered: int


def _known(met: Met) -> bool | None:
    """The latest answer that shows anything. None if there has been no such answer."""
    known, before = None, None
    for answer in met.answers:
        parroted = answer.correct and before and answer.at - before < FRESH
        if not (answer.blank or parroted):
            known = answer.correct
        before = answer.at
    return known


def _weak_spot(
    course: Course, competency: str, tally: Tally, missed: Sequence[Question]
) -> WeakSpot:
    """With the lesson behind most of the misses, and its mission or another on the competency."""
    places = filter(None, (teaching.place_of(course, question) for question in missed))
    misses = Counter(place.lesson for place in places)
    tagged = [lesson for lesson in course.lessons if competency in lesson.competencies]
    lessons = sorted(tagged or misses, key=lambda lesson: -misses[lesson])
    missions = (mission for lesson in lessons for mission in lesson.body.missions)
    return WeakSpot(
        COMPETENCIES[competency], tally, next(iter(lessons), None), next(missions, None)
    )


def readiness(course: Course, history: History) -> Readiness | None:
    """None until a question with a competency has been answered."""
    judged = [
        (met.question, known)
        for met in history.met
        if met.question.competencies and (known := _known(met)) is not None
    ]
    domains, weak_spots = [], []
    for domain in DOMAINS:
        rows = []
        for id, title in domain.competencies.items():
            own = [(question, known) for question, known in judged if id in question.competencies]
            tally = Tally.of([known for _, known in own])
            rows.append((title, tally))
            if tally.weak:
                missed = [question for question, known in own if not known]
                weak_spots.append(_weak_spot(course, id, tally, missed))
        domains.append((domain, rows if any(tally.answered for _, tally in rows) else []))
    weak_spots.sort(key=lambda spot: spot.tally.high)
    return Readiness(domains, weak_spots, len(judged)) if judged else None
