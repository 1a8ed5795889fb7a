"""`input_required` results, and the retries that answer them."""

import json
from collections import Counter

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.memory import MAX_ROUNDS, Round
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.methods import INPUT_METHODS
from sandbox.wire.values import key_of, mapping, show, string

TOPIC = Topic("Rounds of input_required", lesson="asking-the-user")
rule = TOPIC.rule

RESUMABLE = ("tools/call", "prompts/get", "resources/read")
_CLIENT = "basic/patterns/mrtr#client-requirements-basic-workflow"


def _candidates(seen: Seen) -> list[Round]:
    """The rounds that a request could be retrying, latest first. Empty if it is no retry."""
    if "requestState" not in seen.params and not seen.params.get("inputResponses"):
        return []
    target = seen.as_call.target
    return [each for each in reversed(seen.peer.rounds) if each.call.target == target]


def retried_round(seen: Seen) -> Round | None:
    state, answers = seen.params.get("requestState"), mapping(seen.params, "inputResponses")
    matching = [each for each in _candidates(seen) if each.state == state]
    answered = [each for each in matching if each.requests.keys() <= answers.keys()]
    exact = [each for each in answered if each.requests.keys() == answers.keys()]
    return next(iter(exact or answered or matching), None)


@rule(
    "must",
    "basic/patterns/mrtr#supported-requests",
    "Only calls, prompts and reads can ask for input",
    "Answer this method outright, or with an error.",
    on="result",
    era="modern",
    needs=b"input_required",
)
def input_required_method(seen: Seen) -> Faults:
    if seen.result_type == "input_required" and seen.call and seen.method not in RESUMABLE:
        yield f"{show(seen.method)} was answered with `input_required`."


@rule(
    "must",
    "basic/patterns/mrtr#server-requirements-basic-workflow",
    "`input_required` gives the client something to send back",
    "Include `inputRequests`, `requestState` or both.",
    on="result",
    era="modern",
    needs=b"input_required",
)
def empty_input_required(seen: Seen) -> Faults:
    members = seen.result.keys() & {"inputRequests", "requestState"}
    if seen.result_type == "input_required" and not members:
        yield "The result has neither `inputRequests` nor `requestState`."


@rule(
    "must",
    "basic/patterns/mrtr#server-requirements-basic-workflow",
    "Input requests have different keys",
    "Give each request in `inputRequests` a key of its own.",
    on="result",
    era="modern",
    needs=b"inputRequests",
)
def duplicate_input_key(seen: Seen) -> Faults:
    if mapping(seen.result, "inputRequests"):
        pairs = json.loads(seen.message.text, object_pairs_hook=list)
        requests = dict(dict(pairs)["result"])["inputRequests"]
        for key, count in Counter(key for key, _ in requests).items():
            if count > 1:
                yield f"{count} input requests have the key {show(key)}."


@rule(
    "must",
    _CLIENT,
    "A retry returns `requestState` untouched",
    "Send back exactly the `requestState` that this request was given, and none if it got none.",
    on="request",
    methods=RESUMABLE,
    era="modern",
)
def request_state(seen: Seen) -> Faults:
    state, rounds = seen.params.get("requestState"), seen.peer.rounds
    candidates = _candidates(seen)
    all_seen = len(rounds) < MAX_ROUNDS and not seen.peer.lost_response
    if not all_seen or any(each.state == state for each in candidates):
        return
    if state is not None and (owner := next((r for r in rounds if r.state == state), None)):
        yield f"This `requestState` was given for another request, {show(owner.call.target[1])}."
    elif not candidates:
        return
    elif state is None:
        yield "The retry leaves out the `requestState` that the server gave."
    elif candidates[0].state is None:
        yield "The retry has a `requestState`, but the server gave none."
    else:
        yield "The retry's `requestState` is not the one that the server gave."


@rule(
    "must",
    _CLIENT,
    "A retry has a new id",
    "Give the retry an id of its own. It is a new request.",
    on="request",
    methods=RESUMABLE,
    era="modern",
)
def retry_id(seen: Seen) -> Faults:
    if (retried := retried_round(seen)) and key_of(retried.call.message.id) == key_of(seen.id):
        yield f"The retry has the id {show(seen.id)}, like the request that it repeats."


@rule(
    "must",
    _CLIENT,
    "A retry answers every input request",
    "Put each answer in `inputResponses` under its request's key. To refuse, answer `decline`.",
    on="request",
    methods=RESUMABLE,
    era="modern",
)
def unanswered_input(seen: Seen) -> Faults:
    retried, answers = retried_round(seen), mapping(seen.params, "inputResponses")
    for key, request in retried.requests.items() if retried else ():
        method = string(request, "method")
        members = mapping(answers, key).keys() & {member for _, member in INPUT_METHODS.values()}
        if key not in answers:
            yield f"`inputResponses` has nothing for {show(key)}."
        elif method in INPUT_METHODS and members and INPUT_METHODS[method][1] not in members:
            yield f"The answer for {show(key)} is not an answer to `{method}`."
