import json
import re

import pytest

from lessons.course.loader import load
from tests.lessons.course.writing import CASES, course_of, lesson_of, page, write


@pytest.mark.parametrize(
    ("url", "expected"), json.loads((CASES / "course/expected.json").read_bytes()).items()
)
def test_files_as_people_save_them(url, expected):
    lesson = load(CASES / "course").by_slug[url.split("/")[2]]
    radios = "".join('type="radio"' for q in lesson.questions if q.kind == "single")
    html = f"<h1>{lesson.title}</h1>{page(lesson)}{radios}"
    assert [pattern for pattern in expected["matches"] if not re.search(pattern, html)] == []
    assert [pattern for pattern in expected["never"] if re.search(pattern, html)] == []
    assert lesson.problems == ()


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Only prose.", "Lesson"),
        ("The `_meta` *field* & more\n===\n\nOnly prose.", "The _meta field & more"),
        ("<!-- note -->\n# A\nOnly prose.", "A"),
        ("---\ntitle: A\n---\n# A\nOnly prose.", "A"),
        ("\n\n--- \r\nTitle: 'A: b'\r\nauthor: me\r\n...\r\nOnly prose.", "A: b"),
        ("---\ntitle: 1.10\nminutes: 5 min\nobjectives:\n---\nOnly prose.", "1.10"),
        ("---\ntitle: A `<T>` and __b__\n---\nOnly prose.", "A <T> and __b__"),
        ("---\ntitle: No\n---\nOnly prose.", "No"),
        ("---\ntitle: >\n  Two\n  lines\n---\nOnly prose.", "Two lines"),
        ("---\n---\n# A\rOnly prose.", "A"),
        ("---\n# A comment\ntitle: A\n---\nOnly prose.", "A"),
    ],
)
def test_titles_and_front_matter(tmp_path, text, title):
    lesson = lesson_of(tmp_path, text)
    assert (lesson.title, page(lesson).strip(), lesson.problems) == (
        title,
        "<p>Only prose.</p>",
        (),
    )


def test_a_rule_at_the_top_is_not_front_matter(tmp_path):
    assert page(lesson_of(tmp_path, "---\n\nSome words.\n\n---\n\nMore.")).count("<hr>") == 2


def test_front_matter_reaches_the_lesson(tmp_path):
    lesson = lesson_of(
        tmp_path,
        "---\nsummary: S\nminutes: 8\nobjectives:\n- Use `_meta` <i onclick=x>well</i>\n"
        "competencies: primitives, error-handling\nspec: [server/tools#error-handling]\n---\n",
    )
    assert (lesson.summary, lesson.minutes) == ("S", 8)
    assert lesson.objectives == ("Use <code>_meta</code> <i>well</i>",)
    assert lesson.competencies == ("primitives", "error-handling")
    assert lesson.spec[0].title == "Tools: Error Handling"
    assert lesson.spec[0].url.endswith("/specification/2026-07-28/server/tools#error-handling")


@pytest.mark.parametrize(
    ("text", "line", "remedy"),
    [
        ("\n---\nid: a\ntitle: Lesson 2: tools\n---", 4, "quotes"),
        ("---\ntitle: A\n\nProse.", 1, "never ends"),
        ("---\ntitle: A\ntitle: B\n---", 3, "twice"),
        ("---\nobjectives:\n\t- a\n---", 3, "tabs"),
        ("---\nobjectives:\n  - a\n  - Say: why\n---", 4, "quotes"),
        ("---\nspec: [a, b\ntitle: A\n---", 2, "brackets"),
        ("---\ntitel: A\n---", 2, "Did you mean `title`?"),
        ("---\ncompetencies:\n- primitives\n- error-handlng\n---", 4, "`error-handling`?"),
        ("---\nminutes: soon\n---", 2, "whole number"),
        ("# A\n\nCrème".encode("cp1252"), 3, "UTF-8"),
        ("# A".encode("utf-16"), 1, "UTF-8"),
        ("# A\n\n```mermaid\nflowchart TD\n```", 3, "shown as source"),
        ("# A\n\n- ```mermaid\n  sequenceDiagram\n  A->>B: a\n  what\n  ```", 6, ""),
        ("`99.md`\n\nSee\n[it](99.md).", 4, "no file"),
        ("[a](Lesson.md)", 1, "Did you mean `lesson.md`?"),
        ("![a](https://example.com/a.png)", 1, "beside the lesson"),
        ("```python file=lesson.md\n```", 1, "cannot be included"),
    ],
)
def test_a_problem_names_its_line_and_remedy(tmp_path, text, line, remedy):
    (problem,) = lesson_of(tmp_path, text).problems
    assert problem.line == line
    assert remedy in problem.message


def test_heading_ids_are_githubs(tmp_path):
    text = "# T\n## What's `_meta`? A & B\n## Crème — 日本\n### T\n## T\n#### Deep"
    ids = [heading.id for heading in lesson_of(tmp_path, text).toc]
    assert ids == ["whats-_meta-a--b", "crème--日本", "t-1", "t-2"]


@pytest.mark.parametrize(
    "text",
    [
        '<p hx-get="/" data-hx-get="/" ws-send style="top:0" class="live" onclick="x">a</p>',
        "[a](javascript:alert(1)) <a href=' JavaScript:x'>b</a> <img src=x onerror=x>",
        "<script>x</script><style>x</style><form><input autofocus></form><svg onload=x></svg>",
        "<div title='\n\n```\n\" onclick=\"x\n```\n\n'>",
        '<div title="\n\n```\n" onclick="x\n```\n\n">',
        '## a {#"onclick="x}',
        "\x02wzxhzdk:0\x03 <hr title='0'>",
    ],
)
def test_an_authors_html_cannot_act(tmp_path, text):
    tags = re.findall(r"<[^>]*>", re.sub(r'(?<==)"[^"]*"', "", page(lesson_of(tmp_path, text))))
    assert not re.search(r"script|style|form|input|svg| on\w+|hx-|ws-|data-", " ".join(tags))
    assert "javascript:" not in page(lesson_of(tmp_path, text)).lower()


def test_mentioning_a_tag_does_not_swallow_the_page(tmp_path):
    assert "<p>After.</p>" in page(lesson_of(tmp_path, "A <title> or <script> tag.\n\nAfter."))


def test_alerts_tables_tasks_and_code_get_our_markup(tmp_path):
    text = (
        "> [!tip]\n> *Go*.\n\na|b\n-|-\n\n- [x] Done\n- [x](#top)\n\n```python\ndef f(): '<b>'\n```"
    )
    html = page(lesson_of(tmp_path, text))
    assert re.search(r'class="alert alert-tip".*>Tip</p><p><em>Go</em>.</p>\s*</div>', html)
    assert re.search(r'tabindex="0"[^>]*><table>', html)
    assert html.count("disabled checked") == 1
    assert '<div class="code"><pre><code><span class="k">def</span>' in html
    assert "&lt;b&gt;" in html


def test_a_mission_is_never_shown(tmp_path):
    assert "secret" not in page(lesson_of(tmp_path, "- ~~~ Mission\n  solution: secret\n  ~~~"))


def test_links_and_images_lead_to_pages_and_files(tmp_path):
    text = (
        "[a](../2-b/01%20Two.md#part) [b](<../2-b/01 Two.md>) [c](/2-b/01%20Two.md) [d](../2-b/)\n"
        "![e](img/a%20b.png) ![f](<img/a b.png>) <img src='./img/a b.png'> ![g](img/a b.png?raw=1)"
    )
    files = {"1-a/one.md": text, "2-b/01 Two.md": "## Part", "1-a/img/a b.png": "", "1-a/x.png": ""}
    course = course_of(tmp_path, files)
    assert course.assets.get("1-a/img/a b.png") == tmp_path / "1-a/img/a b.png"
    assert re.findall(r'(?:href|src)="(.*?)"', page(course.by_slug["one"])) == [
        "/lessons/two/#part",
        *["/lessons/two/"] * 3,
        *["/course-files/1-a/img/a%20b.png"] * 4,
    ]
    assert (list(course.assets), course.problems) == (["1-a/img/a b.png"], ())


def test_nothing_private_becomes_an_asset(tmp_path):
    targets = ["../out.png", "link.png", "key.png", "README.md", ".hid.png", "a.html", "%00.png"]
    files = {"README.md": "", ".hid.png": "", "a.html": "", "../out.png": ""}
    root = write(tmp_path / "course", {"a.md": "\n".join(f"![]({t})" for t in targets), **files})
    (root / "link.png").symlink_to(tmp_path / "out.png")
    (root / "key.png").symlink_to(root / "a.md")
    course = load(root)
    assert dict(course.assets) == {}
    assert [problem.line for problem in course.problems] == [1, 2, 3, 4, 5, 6, 7]
    assert not course.lessons[0].body.placeholder


def test_code_is_included_whole_or_in_part(tmp_path):
    code = "first\nclass A:\n    # region inner\n    second\n    # endregion\n"

    def shown(options):
        lesson = lesson_of(tmp_path, f"```python {options}\n```", **{"a b.py": code})
        return re.sub("<.*?>", "", page(lesson)).strip(), lesson.problems

    assert shown('file="a b.py"') == ("first\nclass A:\n    second", ())
    assert shown('file="a b.py" part=inner') == ("second", ())
    assert "Did you mean `inner`?" in shown('file="a b.py" part=iner')[1][0].message
    assert "outside" in shown("file=../other.py")[1][0].message


def test_an_exchange_stands_where_it_was_written_and_keeps_its_id(tmp_path):
    block = "```mcp\ntitle: List\nmethod: tools/list\nparams: {a: 2026-07-28, on: no, n: 1e3}\n```"
    lesson = lesson_of(
        tmp_path, f"<details><summary>More</summary>\n\n{block}\n</details>\n\n{block}"
    )
    before, first, after, second = lesson.parts
    assert (before.strip(), after.strip()) == ("<details><summary>More</summary>", "</details>")
    assert (first.title, first.line, lesson.exchanges) == ("List", 3, (first, second))
    assert first.steps[0].params == {"a": "2026-07-28", "on": "no", "n": 1000}
    assert first.id != second.id
    assert lesson_of(tmp_path, f"New prose.\n\n{block}").exchanges[0].id == first.id
