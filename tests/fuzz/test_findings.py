"""What fuzzing has found, as plain tests.

Those of growth have no clock. Each input is so large that quadratic time would meet the timeout.
"""

import json

import pytest

from lessons.course import quiz, slips, source
from lessons.course.markup.extension import Writer
from lessons.course.markup.runs import runs
from sandbox.wire import oauth
from sandbox.wire.lint.samples.kit import call, reply
from sandbox.wire.logs import read_log
from tests.fuzz.targets import TARGETS
from tests.lessons.course.writing import lesson_of
from tests.sandbox.wire.logs.test_har import entry

pytestmark = pytest.mark.timeout(60)
MANY = 500_000


@pytest.mark.parametrize("name", TARGETS)
def test_each_target_holds_for_its_first_seeds(name):
    target, seeds = TARGETS[name]
    first = list(seeds())[:5]
    assert len(first) == 5
    for seed in first:
        target(seed)


def test_long_runs_of_one_character_are_read_once():
    gap = "a" + " " * MANY + "b"
    assert quiz.split_attributes(gap) == (gap, [])
    assert not slips.KEY.search("*" * MANY)
    assert Writer().plain("a." * MANY) == "a." * MANY


def test_a_long_word_in_a_challenge_hides_no_parameter():
    header = "Bearer " + "a" * 8000 + ', scope="b"'
    assert oauth.challenge(reply(None, 401, {"WWW-Authenticate": header})) == {"scope": "b"}


def test_deeply_nested_html_is_walked_once():
    *_, (_, text, inside) = runs("<div>" * 200_000 + "a")
    assert (text, inside) == ("a", {"div"})


def test_an_endless_paragraph_is_refused_at_its_line(tmp_path):
    [problem] = lesson_of(tmp_path, "# A\n\n" + "\\" * (source.MAX_PARAGRAPH + 1)).problems
    assert (problem.line, problem.level) == (3, "broken")


def test_a_capture_of_many_sites_is_not_compared_pair_by_pair():
    ours = [entry("POST", f"http://a{n}.example/mcp", call().text) for n in range(5000)]
    others = [
        entry("GET", f"http://b{n}.example/.well-known/openid-configuration") for n in range(10_000)
    ]
    trace = read_log(json.dumps({"log": {"entries": ours + others}}).encode())
    assert len(trace) == 2 * len(ours)
