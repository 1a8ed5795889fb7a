"""Which questions a sitting gets, and how long it has for them."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from lessons.course.competencies import DOMAINS
from lessons.course.model import Question
from lessons.quiz.lookup import Key, key_of

FULL, SHORT = 60, 15
MINUTES_A_QUESTION = 1.5

_WEIGHTS = {domain.id: domain.weight for domain in DOMAINS}
_DOMAIN_OF = {competency: domain.id for domain in DOMAINS for competency in domain.competencies}


@dataclass(frozen=True)
class Form:
    name: str
    size: int

    @property
    def minutes(self) -> int:
        return math.ceil(self.size * MINUTES_A_QUESTION)


def forms(available: int) -> list[Form]:
    """A course with too few questions offers what it has."""
    full = [Form("full", min(available, FULL))] if available else []
    return [*full, Form("short", SHORT)] if available > SHORT else full


def domain_of(question: Question) -> str:
    """That of its first competency, or nothing if it has none."""
    return _DOMAIN_OF[question.competencies[0]] if question.competencies else ""


def draw(questions: Sequence[Question], size: int, seen: Mapping[Key, datetime]) -> list[Question]:
    """Within each domain the unseen come first, then those seen longest ago."""
    last = {key: at.timestamp() for key, at in seen.items()}
    shuffled = random.sample(questions, len(questions))
    piles: dict[str, list[Question]] = {}
    for question in sorted(shuffled, key=lambda each: last.get(key_of(each), 0)):
        piles.setdefault(domain_of(question), []).append(question)

    # Sainte-Laguë's method, a place at a time, so that a domain which runs out cedes the rest.
    places = dict.fromkeys(piles, 0)
    for _ in range(size):
        left = (id for id in piles if places[id] < len(piles[id]))
        places[max(left, key=lambda id: _WEIGHTS.get(id, 0) / (2 * places[id] + 1))] += 1
    drawn = [question for id, pile in piles.items() for question in pile[: places[id]]]
    return random.sample(drawn, size)
