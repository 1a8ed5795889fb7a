import pytest

from tests.lessons.course.writing import course_of, lesson_of, page

HEAD = "# T\n\n## Check yourself\n\n### Why? {#why}\n\n"


def question(tmp_path, text, head=HEAD):
    lesson = lesson_of(tmp_path, head + text)
    assert not lesson.body.placeholder, lesson.problems
    assert "secret" not in page(lesson)
    return lesson.questions[0]


@pytest.mark.parametrize(
    "text",
    [
        "- [x] A\n  > secret a\n- [ ] B\n  > secret b",
        "* [X] A\n    > secret a\n* [] B\n    > secret b",
        "+ [x] A\n\t> secret a\n+ [ ] B\n\t> secret b",
        "- [x] A\n      > secret a\n- [ ] B\n      > secret b",
        "- [x] A\n\n      > secret a\n- [ ] B\n\n      > secret b",
        "- [x] A\n\n  > secret a\n\n- [ ] B\n\n  > secret b",
        "- [x] A\n> secret a\n- [ ] B\n> secret b",
        "- [x] A\n  \\> secret a\n- [ ] B\n  &gt; secret b",
        "- [x] A\n\n> secret a\n\n- [ ] B\n\n> secret b",
        "- [x] A\n  > secret\n  > a\n- [ ] B\n  >secret\n  b",
        "-\xa0[x]\xa0A\n\xa0\xa0>\xa0secret a\n\u200b- [\xa0] B\n  > secret b",
        "1. [x] A\n  > secret a\n2. [ ] B\n  > secret b",
        "- [x] A\n  > secret a\n* [ ] B\n  > secret b\n\n---",
        "- [x] A <!-- secret -->\n  > secret a\n<!-- secret -->\n- [ ] B\n  > secret b",
    ],
)
def test_options_as_people_lay_them_out(tmp_path, text):
    found = question(tmp_path, text)
    assert (found.kind, found.explanation_html) == ("single", "")
    assert [
        (option.html.strip(), option.correct, " ".join(option.explanation_html.split()))
        for option in found.options
    ] == [("A", True, "<p>secret a</p>"), ("B", False, "<p>secret b</p>")]


@pytest.mark.parametrize(
    "heading", ["## QUIZ", "## Check Yourself:", "Check yourself\n---", "## 🧠 **Quiz**", "# Quiz"]
)
def test_the_quiz_heading_as_people_write_it(tmp_path, heading):
    assert question(tmp_path, "Answer: secret", f"# T\n\n{heading}\n\n### Why?\n\n").id == "why"


def test_several_ticks_and_an_explanation_of_the_whole(tmp_path):
    found = question(tmp_path, "- [x] A\n  > a\n- [x] B\n  > b\n- [ ] C\n  > c\n\n> secret")
    assert (found.kind, found.explanation_html) == ("multiple", "<p>secret</p>")


def test_a_numbered_list_is_put_in_order(tmp_path):
    found = question(tmp_path, "1) A\n2) B\n3) C\n> secret")
    assert (found.kind, [option.html for option in found.options]) == ("order", ["A", "B", "C"])
    assert found.explanation_html == "<p>secret</p>"


def test_a_numbered_list_and_code_before_options_belong_to_the_prompt(tmp_path):
    found = question(tmp_path, "1. one\n2. two\n\n```\n- [x] code\n```\n\n- [x] A\n- [ ] B")
    assert found.kind == "single"
    assert "<ol>" in found.body_html
    assert "- [x] code" in found.body_html


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("Answer: `secret`", ("secret",)),
        ("**Answer:** secret", ("secret",)),
        ("**Answer**: secret", ("secret",)),
        ("**Answer: secret**", ("secret",)),
        ("Think.\nanswer:`_secret`\nAs secret says.", ("_secret",)),
        ("Answer: `secret` or `b`", ("secret", "b")),
        ("Answer: secret\nAnswer: this or that\n> secret", ("secret", "this or that")),
    ],
)
def test_short_answers(tmp_path, text, answers):
    found = question(tmp_path, text)
    assert (found.kind, found.answers) == ("short", answers)


@pytest.mark.parametrize("answer", ["secret or b", "`secret` (not `b`)", "secret > as it is"])
def test_an_answer_that_nobody_would_type_whole_is_warned_of(tmp_path, answer):
    [problem] = lesson_of(tmp_path, f"{HEAD}Answer: {answer}").problems
    assert (problem.line, problem.level) == (7, "warning")


@pytest.mark.parametrize(
    "text",
    [
        "- [x] []\n  > [] is empty.\n- [ ] Status \\> 400 fails.",
        "- [x] `a > b`, ``a ` > b`` or a >= b\n- [ ] <kbd>A</kbd> -> B => C &gt; D",
        "1. 2.x first\n1. B",
    ],
)
def test_options_that_only_resemble_slips_are_read(tmp_path, text):
    assert len(question(tmp_path, text).options) == 2


@pytest.mark.parametrize("heading", ["Why {#why}?", "Why? {#why} {pinned}"])
def test_an_id_that_would_be_lost_is_blamed(tmp_path, heading):
    [problem] = lesson_of(tmp_path, f"## Quiz\n### {heading}\n- [x] A\n- [ ] B").problems
    assert (problem.line, problem.level) == (2, "error")


def test_a_heading_pins_options_and_names_competencies(tmp_path):
    options = "\n- [x] A\n- [ ] B\n"
    lesson = lesson_of(
        tmp_path,
        "---\ncompetencies: [primitives]\n---\n## Quiz\n"
        f"### One {{#a pinned competencies=error-handling, core-concepts}}{options}"
        f"### Is `{{}}` two?{options}",
    )
    assert [(q.id, q.prompt_html, q.pinned, q.competencies) for q in lesson.questions] == [
        ("a", "One", True, ("error-handling", "core-concepts")),
        ("is-two", "Is <code>{}</code> two?", False, ("primitives",)),
    ]


def test_an_options_id_tells_nothing_of_its_place_or_its_tick(tmp_path):
    first = question(tmp_path, "- [x] A\n- [ ] B").options
    second = question(tmp_path, "- [x] B\n- [ ] A").options
    assert {o.html: o.id for o in first} == {o.html: o.id for o in second}


def test_sections_may_follow_the_quiz(tmp_path):
    lesson = lesson_of(tmp_path, HEAD + "Answer: a\n\n## Next\n\n### Ship\n\n- [x] Done")
    assert [heading.id for heading in lesson.toc] == ["check-yourself", "next", "ship"]
    assert "Done" in lesson.after_quiz[0]
    assert len(lesson.questions) == 1


def test_a_quiz_inside_a_fence_is_only_code(tmp_path):
    lesson = lesson_of(tmp_path, f"# T\n\n````markdown\n{HEAD}```json\n```\n- [x] A\n- [ ] B\n````")
    assert (lesson.questions, lesson.problems) == ((), ())
    assert "[x]" in page(lesson)


OPTIONS = "- [x] secret\n  > secret\n- [ ] B\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (HEAD + "- [ ] A\n  > secret\n- [ ] B", 5),
        (HEAD + "- secret\n- B", 5),
        (HEAD + "- [x] secret", 5),
        (HEAD + "- [x] A\n- secret", 8),
        (HEAD + "-[x] secret\n- [ ] B\n- [x] C", 7),
        (HEAD + "- [x] A\n-[x] secret\n- [ ] C", 8),
        (HEAD + "- [ ] A\n  - [x] secret\n- [x] C", 8),
        (HEAD + "- [x] A\n\n  secret\n- [ ] B", 9),
        (HEAD + "- [x] A\n  - secret\n- [ ] B", 8),
        (HEAD + "- [x] secret\n- [ ] secret", 8),
        (HEAD + "1. A\n2. B\nAnswer: secret", 9),
        (HEAD + OPTIONS + "\nAnswer: secret", 11),
        (HEAD + "Answer:\n\nsecret", 7),
        (HEAD + OPTIONS + "### Again {#why}\n" + OPTIONS, 10),
        (HEAD + OPTIONS + "#### Deeper?\n" + OPTIONS, 10),
        (HEAD + OPTIONS + "## Shallower?\n" + OPTIONS, 10),
        (HEAD + "1. secret\n2. B\n\n###Next?\n\nAnswer: a", 10),
        (HEAD + "1. secret\n2. B\n\n> Why.\n\nAnswer: a", 12),
        (HEAD.replace("###", "<pre>\n###") + OPTIONS, 5),
        (HEAD + "```json\n{}\n\n" + OPTIONS, 7),
        (HEAD.replace("{#why}", "{pinned}") + "1. secret\n2. B", 5),
        (HEAD.replace("### ", "#### ") + OPTIONS, 5),
        (HEAD.replace("### ", "###") + OPTIONS, 7),
        (HEAD.replace("## Check", "##Check") + OPTIONS, 3),
        (HEAD.replace("## Check", "### Check") + OPTIONS, 5),
        (HEAD.replace("yourself", "yourslef") + "Answer: secret", 3),
        (HEAD.replace("Check yourself", "Quiz time") + "1. secret\n2. B", 3),
        (HEAD.replace("Check yourself", "Questions") + OPTIONS, 5),
        (HEAD.replace("\n## Check", "</details>\n## Check") + "1. secret\n2. B", 3),
        ("```json\n{}\n\n" + HEAD + OPTIONS + "\n```python\npass\n```", 1),
        ("```misson\ngoal: a\nsolution: secret\n```", 1),
        ("```yaml mission\ngoal: a\nsolution: secret\n```", 1),
        ("``mission\ngoal: a\nsolution: secret\n``", 1),
        ("‘’’mission\ngoal: a\nsolution: secret\n‘’’", 1),
        (HEAD + OPTIONS + "  > b\n###Next?\n- [x] C\n- [ ] D", 11),
        (HEAD + "- [x] A\n  > a\n– [ ] secret\n- [ ] C", 9),
        (HEAD + "- [x] A\n-[ ] secret\n- [ ] C", 8),
        (HEAD + OPTIONS + "\n-[x] C", 11),
        (HEAD + "- [x] A > That is the secret.\n- [ ] B", 7),
        (HEAD + "- [x] A > secret\n- [ ] B", 7),
        (HEAD + "- [x] A >secret\n- [ ] B", 7),
        (HEAD + "- [x] A> secret\n- [ ] B", 7),
        (HEAD + "- [x] `a > b` **> 404 is the `secret`**\n- [ ] B", 7),
        (HEAD + "- [x] A<br>> secret\n- [ ] B", 7),
        (HEAD + "- [x] A\n- [ ] B\n  and more > secret > too", 9),
        (HEAD + "1. A > secret\n2. B", 7),
        (HEAD + "- [ ] A\n- [x] secret (correct)", 8),
        (HEAD + "1. A\n2. secret ✓\n3. C", 8),
        (HEAD + "1. A\n2. secret\n\n> Answer: 2", 10),
        (HEAD + "2. secret\n1. B\n3. C", 8),
        (HEAD + "1. A\n2.secret\n3. C", 8),
        (HEAD + "Answer: a\n\n**Another?**\n\nAnswer: secret", 11),
        (HEAD + "<<<<<<< HEAD\n- [x] secret\n=======\n- [x] B\n>>>>>>> theirs", 7),
    ],
)
def test_a_mistake_is_blamed_and_shows_no_key(tmp_path, text, line):
    lesson = lesson_of(tmp_path, text)
    assert line in [problem.line for problem in lesson.problems if problem.level == "broken"]
    assert "secret" not in page(lesson)
    assert lesson.questions == ()


def test_an_exam_bank_has_questions_and_no_page(tmp_path):
    bank = (
        "---\nexam: true\n---\n## Errors\n### One?\n" + OPTIONS + "## Tools\n### Two?\n" + OPTIONS
    )
    course = course_of(tmp_path, {"a.md": "# A", "bank.md": bank})
    assert list(course.by_slug) == ["a"]
    assert [(q.lesson_id, q.id) for q in course.exam_questions] == [
        ("bank", "one"),
        ("bank", "two"),
    ]


@pytest.mark.parametrize("line", ["**  > secret**", "  **> secret**", "  _ > secret_"])
def test_a_quote_mark_inside_emphasis_still_starts_an_explanation(tmp_path, line):
    option = question(tmp_path, f"- [x] A\n{line}\n- [ ] B").options[0]
    assert option.html == "A"
    assert "secret" in option.explanation_html
