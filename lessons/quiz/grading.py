"""Whether an answer is right."""

import re
import unicodedata
from collections.abc import Sequence

from lessons.course.model import Question

_DASHES = re.compile("[\u2010-\u2015\u2212]")
_IGNORED = re.compile("[\\s\u200b`'\"‘’‚“”„«»]")


def _essence(text: str) -> str:
    """What is left of a typed answer without case, spaces, quotes or a closing full stop."""
    text = _DASHES.sub("-", unicodedata.normalize("NFKC", text).casefold())
    text = _IGNORED.sub("", text)
    return text.rstrip(".") or text


def is_right(question: Question, chosen: Sequence[str]) -> bool:
    """`chosen` holds option ids, or the one text that was typed."""
    if question.kind == "short":
        return _essence(chosen[0]) in map(_essence, question.answers)
    if question.kind == "order":
        return list(chosen) == [option.id for option in question.options]
    return set(chosen) == {option.id for option in question.options if option.correct}
