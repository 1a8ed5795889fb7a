"""Whether someone who knows nothing could pass the quizzes by the look of the options."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from math import sqrt

import nh3

from lessons.course.model import Lesson, Option, Problem, Question

#: A cue may score this far from chance.
TOLERANCE = 0.05
#: From this many questions the tolerance is held to. With fewer, luck alone often exceeds it, so
#: a cue must also be three standard deviations out.
ENOUGH_QUESTIONS = 100

_HEDGES = re.compile(
    r"(?i)\b(may|might|can|could|usually|often|sometimes|typically|generally|unless|depends?"
    r"|likely|mostly|possibly|normally)\b"
)
_ABSOLUTES = re.compile(
    r"(?i)\b(always|never|only|all|every|none|nothing|must|cannot|impossible|entirely|any)\b"
)


def _text(markup: str) -> str:
    return html.unescape(nh3.clean(markup, tags=set()))


def _words(markup: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w{4,}", _text(markup).lower())}


def _echoes(question: Question, option: Option) -> int:
    return len(_words(option.html) & _words(question.prompt_html))


def _overlap(question: Question, option: Option) -> int:
    others = (other for other in question.options if other is not option)
    return sum(len(_words(option.html) & _words(other.html)) for other in others)


#: A guesser picks the option that scores highest, and draws lots in a tie.
CUES: dict[str, Callable[[Question, Option], float]] = {
    "the longest option": lambda _, option: len(_text(option.html)),
    "the shortest option": lambda _, option: -len(_text(option.html)),
    "the most hedged option": lambda _, option: len(_HEDGES.findall(_text(option.html))),
    "the least absolute option": lambda _, option: -len(_ABSOLUTES.findall(_text(option.html))),
    "the option with the most code": lambda _, option: option.html.count("<code"),
    "the option with the most clauses": lambda _, o: len(re.findall("[,;:(]", _text(o.html))),
    "the option that most repeats the question": _echoes,
    "the option most like the others": _overlap,
    "the first pinned option": lambda q, option: q.pinned and option is q.options[0],
    "the last pinned option": lambda q, option: q.pinned and option is q.options[-1],
}


def _chance_by(cue: Callable[[Question, Option], float], question: Question) -> float:
    scores = [(cue(question, option), option.correct) for option in question.options]
    best = max(score for score, _ in scores)
    picked = [correct for score, correct in scores if score == best]
    return sum(picked) / len(picked)


def _answerable(lesson: Lesson) -> Iterator[Question]:
    for question in lesson.body.as_written.questions:
        has_key = question.kind == "order" or any(option.correct for option in question.options)
        if question.answers or (question.options and has_key):
            yield question


def check(lesson: Lesson) -> Iterator[Problem]:
    for question in _answerable(lesson):
        for line, message in _weaknesses(question):
            yield Problem(lesson.path, line, message, "warning")


def _weaknesses(question: Question) -> Iterator[tuple[int, str]]:
    if question.kind in ("order", "short"):
        if not question.explanation_html and not any(o.explanation_html for o in question.options):
            yield question.line, "This question has no explanation. Add a `>` quote below it."
        return
    for option in question.options:
        if not option.explanation_html:
            yield option.line, "This option has no explanation. Add an indented `>` quote below it."
        if not question.pinned and re.search(r"(?i)\b(all|none|both) of the above", option.html):
            yield (
                option.line,
                "Options are shuffled. Reword this, or add `{pinned}` to the heading.",
            )
    right = [option for option in question.options if option.correct]
    wrong = [option for option in question.options if not option.correct]
    if not wrong:
        yield question.line, "Every option is ticked. Add a wrong one."
        return
    longest_wrong = max(len(_text(option.html)) for option in wrong)
    if min(len(_text(option.html)) for option in right) > max(
        1.7 * longest_wrong, longest_wrong + 20
    ):
        yield right[0].line, "The right option is far the longest. Even out their lengths."
    most_echoes = max(_echoes(question, option) for option in wrong)
    if min(_echoes(question, option) for option in right) >= most_echoes + 3:
        yield right[0].line, "Only the right option repeats the question's words. Reword it."
    absolute = [bool(_ABSOLUTES.search(_text(option.html))) for option in (right[0], *wrong)]
    if len(wrong) > 2 and all(absolute[1:]) and not absolute[0]:
        yield question.line, "Only the wrong options use words such as “always”. Reword some."


def check_course(lessons: Sequence[Lesson]) -> Iterator[Problem]:
    asked = [
        (lesson, question)
        for lesson in lessons
        for question in _answerable(lesson)
        if question.kind == "single"
    ]
    if not asked:
        return
    chances = [1 / len(question.options) for _, question in asked]
    chance = sum(chances) / len(asked)
    luck = 3 * sqrt(sum(p * (1 - p) for p in chances)) / len(asked)
    allowed = TOLERANCE if len(asked) >= ENOUGH_QUESTIONS else max(TOLERANCE, luck)
    for name, cue in CUES.items():
        scores = [_chance_by(cue, question) for _, question in asked]
        score = sum(scores) / len(asked)
        if abs(score - chance) > allowed:
            # A cue that is seldom right helps too: it tells a guesser what to rule out.
            lesson, question = asked[scores.index(max(scores) if score > chance else min(scores))]
            message = (
                f"Always picking {name} scores {score:.0%} on the course's {len(asked)} "
                f"single-choice questions, where chance is {chance:.0%}. Reword some in which it "
                f"is {'right' if score > chance else 'wrong'}, such as this one."
            )
            yield Problem(lesson.path, question.line, message, "warning")
