"""Lints the JSON-RPC messages that lessons print."""

import re
from collections.abc import Iterator

from lessons.course.model import JsonExample, Lesson, Level, Problem
from sandbox.wire import jsontext
from sandbox.wire.lint import lint
from sandbox.wire.logs import UnreadableLog, read_log

_LEVELS: dict[str, Level] = {"must": "error", "should": "warning"}
_ELISION = re.compile(r"(?m)(^|[\s,{\[])(\.\.\.|…|//\s)")


def check(lesson: Lesson) -> Iterator[Problem]:
    for example in lesson.body.as_written.examples:
        faults = list(_faults(example))
        if not example.wrong_on_purpose:
            for message, level in faults:
                message += " If that is on purpose, open the fence with ```json wrong."
                yield Problem(lesson.path, example.line, message, level)
        elif not faults:
            message = (
                "This is marked `wrong`, but breaks no rule that the linter knows. Remove the "
                "mark or, if only the request would show the fault, put it before the response."
            )
            yield Problem(lesson.path, example.line, message)


def _is_message(text: str) -> bool:
    if re.search('["“]jsonrpc["”]', text):
        return True
    try:
        value = jsontext.loads(text)
    except jsontext.NotJson:
        return False
    return isinstance(value, dict) and "id" in value and bool({"method", "result"} & set(value))


def _faults(example: JsonExample) -> Iterator[tuple[str, Level]]:
    if not example.wrong_on_purpose and not _is_message(example.text):
        return
    if _ELISION.search(re.sub(jsontext.STRING, '""', example.text)):
        yield "JSON has no `...` or comments. Write it in full, or make it `jsonc`.", "error"
        return
    try:
        findings = lint(read_log(example.text.encode()))
    except UnreadableLog as error:
        if _is_message(example.text):
            yield str(error), "error"
        return
    for finding in findings:
        if finding.level in _LEVELS:
            yield f"{finding.message} {finding.remedy}", _LEVELS[finding.level]
