"""How a finished request is summed up for the learner."""

from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.display.results import Block, blocks
from sandbox.host.probe import Report
from sandbox.host.requests import Outcome
from sandbox.wire import jsontext
from sandbox.wire.protocol import ERROR_NAMES
from sandbox.wire.values import array, string


@dataclass(frozen=True)
class Verdict:
    title: str
    tone: str
    sentence: str = ""
    blocks: list[Block] = field(default_factory=list)
    #: For a completion: the argument that it was for, and the values suggested.
    argument: str = ""
    suggestions: list[str] = field(default_factory=list)
    #: A probe's report, which is shown in place of blocks.
    report: Report | None = None


CANCELLED = Verdict("Cancelled", "warn", "The host stopped waiting for this request.")


def failed(sentence: str) -> Verdict:
    return Verdict("✕ No usable answer", "danger", sentence)


def _error(error: dict[str, Any]) -> Verdict:
    code = error.get("code")
    name = ERROR_NAMES.get(code, "") if isinstance(code, int) else ""
    data = [Block("json", jsontext.dumps(error["data"]), "data")] if "data" in error else []
    return Verdict(f"✕ Error {str(code)[:20]} {name}", "danger", string(error, "message"), data)


def _result(method: str, params: dict[str, Any], result: dict[str, Any]) -> Verdict:
    if values := [str(value) for value in array(result, "completion", "values")[:100]]:
        argument = string(params, "argument", "name")
        return Verdict("Suggestions", "good", argument=argument, suggestions=values)
    shown = blocks(method, result)
    if result.get("isError") is True:
        return Verdict("✕ The tool failed", "danger", blocks=shown)
    if result.get("resultType") == "task" and (task := string(result, "taskId")):
        shown = [Block("offer", "Ask about this task with tasks/get.", task, "tasks/get"), *shown]
    if result.get("resultType") in ("input_required", "task"):
        sentence = "The host didn’t follow this up, so the next request is yours to send."
        return Verdict("Not finished", "accent", sentence, shown)
    sentence = "Pick one to use it." if method.endswith("/list") and shown[0].method else ""
    return Verdict("Result", "good", sentence, shown)


def verdict_on(method: str, outcome: Outcome) -> Verdict:
    if outcome.denied:
        return Verdict("Denied", "warn", "Nothing was sent to the server.")
    if outcome.failure:
        # The host gives up on a refused handshake, but the server did answer.
        if outcome.response and "code" in outcome.response.error:
            return replace(_error(outcome.response.error), sentence=outcome.failure)
        return failed(outcome.failure)
    if outcome.error is not None:
        return _error(outcome.error)
    if outcome.result is not None:
        return _result(method, outcome.request.params if outcome.request else {}, outcome.result)
    return Verdict("Sent", "", "This kind of message gets no response.")
