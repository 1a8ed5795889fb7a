import json
import re

import pytest
from django.core.management import CommandError

from lessons.check import check
from tests.lessons.check.checking import checkcourse
from tests.lessons.course.writing import CASES, course_of, write


def problems_in(tmp_path, text, **others):
    found = check(course_of(tmp_path, {"lesson.md": text, **others}))
    return [(problem.line, problem.level, problem.message) for problem in found]


def assert_blamed(found, *expected):
    assert [(line, level) for line, level, _ in found] == [each[:2] for each in expected], found
    for (_, _, message), (_, _, words) in zip(found, expected, strict=True):
        assert words in message


def test_one_run_blames_the_right_line_of_every_broken_file():
    status, printed = checkcourse(CASES / "broken-course")
    expected = json.loads((CASES / "broken-course/expected.json").read_bytes())
    blamed = {name: int(line) for name, line in re.findall(r"([\w-]+\.md):(\d+): ", printed)}
    assert status == 1
    assert [name for name, lines in expected.items() if blamed.get(name) not in lines] == []
    assert "Did you mean `error-handling`?" in printed


def test_files_as_people_save_them_pass_strictly():
    assert checkcourse(CASES / "course", "--strict")[0] == 0


def test_warnings_fail_only_when_strict(tmp_path):
    write(tmp_path, {"a.md": "## Quiz\n### Q\n- [x] A\n- [ ] B\n  > b"})
    status, printed = checkcourse(tmp_path)
    assert (status, checkcourse(tmp_path, "--strict")[0]) == (0, 1)
    assert "a.md:3: warning: This option has no explanation" in printed


def test_a_folder_without_lessons_is_refused(tmp_path):
    for folder, words in ((tmp_path, "no lessons"), (tmp_path / "none", "not a folder")):
        with pytest.raises(CommandError, match=words):
            checkcourse(folder)


def test_coverage_is_reported(tmp_path):
    text = "---\ncompetencies: [primitives]\nspec: [basic/index]\n---\n[a](spec:server/tools#tool)"
    printed = checkcourse(write(tmp_path, {"a.md": text}))[1]
    assert "Specification pages covered: 2 of 31\n  Covered: basic, server/tools\n" in printed
    assert "Competencies covered: 1 of 17\n  Covered: primitives\n" in printed


def test_links_are_followed_even_in_a_broken_lesson(tmp_path):
    text = (
        "---\nspec: [server/tool]\n---\n"
        "[a](#here) [b](other.md#there) [c](spec:schema#calltoolresult) [d](/healthz)\n"
        "[e](other.md#thre)\n[f](/lessons/othr/)\n[g](/nowhere/)\n[h](spec:/extensions/tasks)\n"
        "## Here\n## Quiz\n### Q"
    )
    assert_blamed(
        problems_in(tmp_path, text, **{"other.md": "## There"}),
        (2, "error", "`server/tools`?"),
        (5, "error", "`there`?"),
        (6, "error", "`other`?"),
        (7, "error", "no page"),
        (8, "error", "`/extensions/tasks/overview`?"),
        (11, "broken", "no answer"),
    )


def test_json_examples_are_linted(tmp_path):
    good = '{"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "No"}}'
    bad = good.replace("-32602", '"oops"')
    fences = [("", good), ("wrong", bad), ("", '{"a": ...}'), ("", bad), ("wrong", good)]
    fences.append(("", '{"jsonrpc": "2.0", ...}'))
    text = "".join(f"```json {mark}\n{body}\n```\n" for mark, body in fences)
    assert_blamed(
        problems_in(tmp_path, text),
        (10, "error", "json wrong"),
        (13, "error", "breaks no rule"),
        (16, "error", "jsonc"),
    )


def test_exchanges_are_run_and_blamed_at_their_keys(tmp_path):
    text = """\
```mcp
steps:
  - method: tools/call
    params: {name: greet, arguments: {name: no}}
    meta: {protocolVersion: 2026-07-28}
    expect:
      result.content.0.text: {contains: no}
      status: 500
  - method: tools/call
    params: {name: renamed}
```
```mcp
method: tools/list
parms: {}
```
```mcp
server: dmeo
method: tools/list
```
"""
    assert_blamed(
        problems_in(tmp_path, text),
        (8, "error", "found 200"),
        (9, "error", "-32602"),
        (14, "broken", "`params`?"),
        (17, "broken", "`demo`?"),
    )


def test_predictions_are_held_to_the_run(tmp_path):
    block = "```mcp\nmethod: no/such/method\n```\n"
    options = [
        "[x] A <!-- expect: {status: 404} -->",
        "[x] B <!-- expect: {status: 200} -->",
        "[ ] C <!-- expect: {error.code: -32601} -->",
        "[ ] D <!-- expect: {eror.code: 1} -->",
        "[x] E",
        "[ ] F",
    ]
    text = f"## Quiz\n### One\n{block}" + "".join(f"- {each}\n  > Why.\n" for each in options)
    text += f"### Two\n{block}Answer: 400 <!-- at: status -->\n> Why."
    assert_blamed(
        problems_in(tmp_path, text),
        (8, "error", "the run disagrees"),
        (10, "error", "to be true"),
        (12, "error", "`error`?"),
        (14, "error", "cannot be checked"),
        (16, "warning", "cannot be checked"),
        (18, "error", "gives `404`"),
    )


def quiz_of(rights):
    """A question for each of `rights`: which of three ever longer options is ticked."""
    return "## Quiz\n" + "".join(
        f"### Q{number}\n"
        + "".join(f"- [{'x' if n == right else ' '}] {'z' * (n + 1)}\n  > Why.\n" for n in range(3))
        for number, right in enumerate(rights)
    )


@pytest.mark.parametrize(
    ("rights", "cues"),
    [
        ([2, 2, 2], []),
        ([2] * 12, ["longest"]),
        ([0, 1, 2] * 40, []),
        ([0] * 40 + [1] * 30 + [2] * 50, ["longest"]),
        ([0] * 30 + [1] * 50 + [2] * 40, ["shortest"]),
    ],
)
def test_a_course_that_can_be_guessed_is_warned_of(tmp_path, rights, cues):
    messages = " ".join(message for _, _, message in problems_in(tmp_path, quiz_of(rights)))
    assert re.findall(r"Always picking the (\w+)", messages) == cues


def test_a_blatant_question_is_warned_of(tmp_path):
    text = "## Quiz\n### Q\n- [ ] No\n  > a\n- [x] Yes, for a long and careful reason\n  > b"
    assert_blamed(problems_in(tmp_path, text), (5, "warning", "far the longest"))
