"""Slips that `checkcourse` could let by, and sound lessons that it could refuse."""

import pytest

from lessons import recordings
from lessons.check import check
from reference_server.loopback import running
from tests.lessons.course.writing import course_of, lesson_of

PREDICTED_FAILURE = """## Quiz
### What comes back?
```mcp
server: broken
fault: nonsense
method: tools/call
params: {name: get_weather, arguments: {location: Lisbon}}
```
- [x] Nothing usable <!-- expect: {failure: true} -->
  > a
- [ ] A result <!-- expect: {failure: false} -->
  > b
"""


def blamed(tmp_path, files):
    return [(each.path.name, each.line) for each in check(course_of(tmp_path, files))]


def test_a_failed_step_needs_an_expect_that_speaks_of_the_failure(tmp_path):
    steps = {
        "a.md": ("nope", "result.isError: null"),
        "b.md": ("greet", "result.resultType: complete"),
        "c.md": ("nope", "error.code: -32602"),
        "d.md": ("greet", "result.isError: true"),
    }
    block = "```mcp\nmethod: tools/call\nparams: {name: %s}\nexpect: {%s}\n```"
    files = {name: block % step for name, step in steps.items()}
    assert blamed(tmp_path, files) == [("a.md", 1), ("b.md", 1)]


def test_a_predicted_failure_needs_no_expect(tmp_path):
    assert blamed(tmp_path, {"a.md": PREDICTED_FAILURE}) == []


@pytest.mark.anyio
async def test_a_predicted_failure_is_drawn(tmp_path):
    [question] = lesson_of(tmp_path, PREDICTED_FAILURE).questions
    async with running() as base_url:
        assert not (await recordings.run(question.exchange, base_url)).trouble


def test_yaml_from_a_word_processor_reads_as_typed(tmp_path):
    text = "```mcp\nmethod:\xa0tools/call\nparams:\n\xa0\xa0name: “greet”\n\xa0\xa0n: ‘1’\n```"
    [step] = lesson_of(tmp_path, text).exchanges[0].steps
    assert (step.method, step.params) == ("tools/call", {"name": "greet", "n": "1"})


def test_what_would_be_dropped_in_silence_is_blamed(tmp_path):
    files = {
        "a.md": "---\nsummary: Crème 日本語 # a comment\ntitle: Lesson #1\n---\n",
        "b.md": "`![a](C:/a.png)`\n\n![a](C:\\Users\\a.png)\n\n[b](file:///b.pdf)",
        "c.md.txt": "# Saved by Notepad",
        "d.md": "```json\n{“jsonrpc”: “2.0”}\n```",
    }
    expected = [("a.md", 3), ("b.md", 3), ("b.md", 5), ("c.md.txt", 1), ("d.md", 1)]
    assert blamed(tmp_path, files) == expected
