"""When each question falls due, found by playing its answers through FSRS."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import fsrs

from lessons.history import History, Met
from lessons.quiz.paper import Paper, seal

_AFTER_A_MISS = (timedelta(minutes=10),)
# Without fuzzing, so that the same answers always give the same schedule.
_SCHEDULER = fsrs.Scheduler(
    learning_steps=_AFTER_A_MISS,
    relearning_steps=_AFTER_A_MISS,
    maximum_interval=365,
    enable_fuzzing=False,
)


def wait_in_words(wait: timedelta) -> str:
    minutes = max(1, round(wait / timedelta(minutes=1)))
    count, unit = minutes, "minute"
    if minutes >= 60:
        hours = round(minutes / 60)
        count, unit = (hours, "hour") if hours < 24 else (round(hours / 24), "day")
    return f"in {count} {unit}{'s' * (count != 1)}"


def _due(met: Met) -> datetime:
    if not met.last.correct and met.last.source != "review":
        return met.last.at
    card = fsrs.Card(card_id=0)
    for answer in met.answers:
        rating = fsrs.Rating.Good if answer.correct else fsrs.Rating.Again
        card, _ = _SCHEDULER.review_card(card, rating, answer.at)
    return card.due


@dataclass(frozen=True)
class Entry:
    met: Met
    due: datetime

    @property
    def paper(self) -> Paper:
        """Its seed is the `Review.occasion` that an answer to it will have."""
        return Paper(self.met.question, seal(self.met.key, self.met.last.at.isoformat()))


@dataclass(frozen=True)
class Schedule:
    now: datetime
    #: Missed ones first, then the longest overdue.
    due: Sequence[Entry]
    #: Soonest first.
    later: Sequence[Entry]
    #: How many are set aside because they are in an exam that is under way.
    withheld: int

    @classmethod
    def of(cls, history: History) -> "Schedule":
        free = [met for met in history.met if met.key not in history.withheld]
        entries = sorted((Entry(met, _due(met)) for met in free), key=lambda entry: entry.due)
        due = [entry for entry in entries if entry.due <= history.now]
        return cls(
            history.now,
            sorted(due, key=lambda entry: entry.met.last.correct),
            entries[len(due) :],
            len(history.met) - len(free),
        )

    @property
    def missed(self) -> int:
        return sum(not entry.met.last.correct for entry in self.due)

    def when(self, entry: Entry) -> str:
        return wait_in_words(entry.due - self.now)

    @property
    def forecast(self) -> list[tuple[str, int]]:
        """How many fall due when, soonest first."""
        return list(Counter(map(self.when, self.later)).items())
