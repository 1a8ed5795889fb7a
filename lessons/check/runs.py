"""Runs every exchange against the real servers, and holds predictions to what came back."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lessons.check import missions
from lessons.course.mistakes import suggest
from lessons.course.model import Exchange, Lesson, Level, Problem, Question
from lessons.course.recording import record
from lessons.course.yamltext import line_of
from sandbox.host.expectations import Unmet, disappointment, fact
from sandbox.host.script import Played
from sandbox.host.steps import FACTS
from sandbox.wire import jsontext

#: Seconds for one exchange, which is also as long as a page waits.
TIME_LIMIT = 20
AT_ONCE = 8

#: The paths by which an `expect` shows that its step is meant to fail.
_SIGNS_OF_ERROR: tuple[str, ...] = ("error.code", "error", "failure", "oauth")
_SIGNS_OF_TOOL_ERROR: tuple[str, ...] = ("result.isError", "result.content")

Job = tuple[Lesson, Exchange, Question | None]
Finding = tuple[int, str, Level]


def jobs(lessons: Sequence[Lesson]) -> Iterator[Job]:
    for lesson in lessons:
        body = lesson.body.as_written
        yield from ((lesson, exchange, None) for exchange in body.exchanges)
        yield from ((lesson, each.exchange, each) for each in body.questions if each.exchange)


def check(lessons: Sequence[Lesson], progress: Callable[[str], None]) -> list[Problem]:
    waiting, rehearsals = list(jobs(lessons)), list(missions.jobs(lessons))
    return asyncio.run(_run_all(waiting, rehearsals, progress)) if waiting or rehearsals else []


async def _run_all(
    waiting: list[Job], rehearsals: list[missions.Job], progress: Callable[[str], None]
) -> list[Problem]:
    from reference_server.loopback import running  # The SDK takes a second to import.

    problems: list[Problem] = []
    queue, mission_queue = enumerate(waiting, 1), enumerate(rehearsals, 1)

    async def work(base_url: str) -> None:
        for number, (lesson, exchange, question) in queue:
            progress(f"Running exchange {number} of {len(waiting)}")
            findings = await _run(exchange, question, base_url)
            problems.extend(Problem(lesson.path, *finding) for finding in findings)
        for number, job in mission_queue:
            progress(f"Trying missions: run {number} of {len(rehearsals)}")
            problems.extend(await missions.run(*job, base_url, TIME_LIMIT))

    async with running() as base_url:
        await asyncio.gather(*(work(base_url) for _ in range(AT_ONCE)))
    return problems


async def _run(exchange: Exchange, question: Question | None, base_url: str) -> list[Finding]:
    try:
        async with asyncio.timeout(TIME_LIMIT):
            run = await record(exchange, base_url)
    except TimeoutError:
        return [(exchange.line, f"This ran for over {TIME_LIMIT} seconds. Shorten it.", "error")]
    findings: list[Finding] = []
    for played in run.played:
        predicted = question and played is run.played[-1]
        unmet = played.unmet if predicted else played.unmet or _unforeseen(played)
        findings += [(line_of(exchange.lines, each.path), each.sentence, "error") for each in unmet]
    if question and (facts := run.played[-1].facts):
        verify = _verify_answer if question.kind == "short" else _verify_options
        findings += verify(question, facts)
    return findings


def _unforeseen(played: Played) -> list[Unmet]:
    """Without this, a lesson whose tool had been renamed would go on passing."""
    facts, wanted = played.facts, played.step.expect
    if facts.get("error"):
        answer, signs = facts["error"], _SIGNS_OF_ERROR
    elif jsontext.dig(facts, "result", "isError"):
        answer, signs = facts["result"].get("content"), _SIGNS_OF_TOOL_ERROR
    else:
        return []
    stated = [path for path, value in wanted.items() if value is not None]
    if any(path.startswith(signs) for path in stated) or wanted.get("status", 200) != 200:
        return []
    advice = f"If it should, give `{signs[0]}` in its `expect`."
    return [
        Unmet(f"This step failed with {jsontext.dumps(answer)[:200]}. {advice}", played.step.path)
    ]


def _verify_answer(question: Question, facts: dict[str, Any]) -> Iterator[Finding]:
    if not question.answer_path:
        remedy = "End the `Answer:` line with where it is found, such as `<!-- at: error.code -->`."
        yield question.line, f"This answer cannot be checked against the run. {remedy}", "error"
        return
    found = fact(facts, question.answer_path)
    text = found if isinstance(found, str) else jsontext.dumps(found)
    if text not in question.answers:
        message = f"The run gives `{text}` at `{question.answer_path}`. Correct the answer."
        yield question.line, message, "error"


def _verify_options(question: Question, facts: dict[str, Any]) -> Iterator[Finding]:
    if question.kind == "order":
        return
    for option in question.options:
        if not option.expect:
            message = (
                "This option cannot be checked against the run. End it with what would make it "
                "true, such as `<!-- expect: {error.code: -32602} -->`."
            )
            yield option.line, message, "error" if option.correct else "warning"
            continue
        # A misspelt path is never met, which would pass for a wrong option being wrong.
        if unknown := {path.partition(".")[0] for path in option.expect} - {*FACTS}:
            name = min(unknown)
            yield option.line, f"A run has no `{name}`. {suggest(name, FACTS)}", "error"
            continue
        unmet = [
            s for path, value in option.expect.items() if (s := disappointment(facts, path, value))
        ]
        if option.correct and unmet:
            yield option.line, f"This option is ticked, but the run disagrees. {unmet[0]}", "error"
        elif not option.correct and not unmet:
            yield (
                option.line,
                "The run shows this option to be true. Tick it, or change it.",
                "error",
            )
