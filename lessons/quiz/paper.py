"""A question as one learner sees it: shuffled, and with nothing in it that points to the key."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from django.conf import settings
from django.utils.crypto import salted_hmac

from lessons.course.model import Option, Question
from sandbox.host.scripted import request_of
from sandbox.host.steps import REFERENCE, Step
from sandbox.wire import jsontext

MAX_ANSWER_LENGTH = 500


class Unanswered(ValueError):
    """What was sent is not an answer to this question."""


def _in_words(reference: re.Match[str]) -> str:
    """A value that a step takes from an earlier one."""
    return f"‹the {reference[2].rpartition('.')[2]} from above›"


@cache
def _key(secret: str) -> bytes:
    return salted_hmac("lessons.quiz", "", secret, algorithm="sha256").digest()


def seal(*parts: object) -> str:
    """A digest that needs the site's secret, so that guesses at the key can't be tried on it."""
    key = _key(str(settings.SECRET_KEY))
    return hashlib.blake2b(repr(parts).encode(), key=key, digest_size=8).hexdigest()


def moved(order: Sequence[str], up: str, down: str) -> list[str]:
    """What an ordering question's buttons do when there is no script to do it."""
    order = list(order)
    if (token := up or down) in order:
        place = order.index(token) + (-1 if up else 1)
        order.remove(token)
        order.insert(max(place, 0), token)
    return order


@dataclass(frozen=True)
class Paper:
    question: Question
    #: Whose paper it is, and on which occasion. It decides the shuffle.
    seed: str

    max_length = MAX_ANSWER_LENGTH

    @cached_property
    def version(self) -> str:
        """Changes with what is asked or what is right, but not with an explanation."""
        question = self.question
        options = [(option.id, option.correct) for option in question.options]
        steps = question.exchange.id if question.exchange else ""
        asked = (question.kind, question.prompt_html, question.body_html, steps)
        return seal(
            asked, options if question.kind == "order" else sorted(options), question.answers
        )

    @cached_property
    def options(self) -> tuple[Option, ...]:
        question = self.question
        if question.pinned:
            return question.options
        left, shuffled = list(question.options), []
        lot = seal(self.seed, question.lesson_id, question.id).encode()
        # The orders are numbered from 0, which is as written. That would give away an `order`.
        first = int(question.kind == "order" and len(left) > 1)
        dice = int.from_bytes(hashlib.shake_128(lot).digest(8 + len(left)))
        number = first + dice % (math.factorial(len(left)) - first)
        while left:
            number, place = divmod(number, len(left))
            shuffled.append(left.pop(place))
        return tuple(shuffled)

    @property
    def requests(self) -> list[tuple[Step, str]]:
        """Each step with its JSON as written. A recorded request could repeat an earlier result."""
        bodies = []
        for step in self.question.exchange.steps if self.question.exchange else ():
            params = request_of(step).params
            body = {"method": step.method} | ({"params": params} if params else {}) | step.envelope
            bodies.append((step, REFERENCE.sub(_in_words, jsontext.dumps(body))))
        return bodies

    def token(self, option: Option) -> str:
        """What stands for an option in the form."""
        return seal(self.question.lesson_id, self.question.id, option.id)

    def read(self, values: Sequence[str]) -> list[str]:
        """What a form's values choose, as `grading.is_right` takes it."""
        kind = self.question.kind
        if kind == "short":
            typed = "".join(values).replace("\0", "").strip()
            if not 0 < len(typed) <= MAX_ANSWER_LENGTH:
                raise Unanswered
            return [typed]
        ids = {self.token(option): option.id for option in self.options}
        count = {"single": 1, "order": len(ids)}.get(kind, len(values))
        if not values or not count == len(values) == len(ids.keys() & set(values)):
            raise Unanswered
        chosen = [ids[value] for value in values]
        return chosen if kind == "order" else sorted(chosen)
