"""A question as one learner sees it: shuffled, and with nothing in it that points to the key."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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


def seal(*parts: object) -> str:
    """A digest that needs the site's secret, so that guesses at the key can't be tried on it."""
    return salted_hmac("lessons.quiz", repr(parts), algorithm="sha256").hexdigest()[:16]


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
        dice = random.Random(seal(self.seed, question.lesson_id, question.id))
        written = list(range(len(question.options)))
        while True:
            order = dice.sample(written, len(written))
            if question.kind != "order" or order != written or len(order) < 2:
                return tuple(question.options[position] for position in order)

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
