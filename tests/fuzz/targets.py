"""What must hold of any input to each parser, and the sound inputs that fuzzing starts from."""

import json
import re
import tempfile
from functools import cache
from html.parser import HTMLParser
from pathlib import Path

from lessons.check import examples, guessing, links
from lessons.course import glossary
from lessons.course.markup.structure import scan
from sandbox.wire import diagram
from sandbox.wire.exports import to_har
from sandbox.wire.exposure import exposure
from sandbox.wire.lint import lint
from sandbox.wire.logs import UnreadableLog, read_log
from sandbox.wire.logs.exported import ENTRIES_FIELD
from sandbox.wire.masking import masked_trace
from tests.lessons.course.writing import CASES, course_of, page
from tests.sandbox.wire.diagram.samples import EVERYTHING, WORDY
from tests.sandbox.wire.diagram.test_any_input import assert_inert
from tests.sandbox.wire.test_any_input import TRACES

ROOT = Path(__file__).parents[2]
#: Stands for every answer and explanation.
SECRET = "hush"
MEANT_HIDDEN = re.compile(rf"(?m)^( *> |Answer: `?|- \[[ x]\] \w+ > ){SECRET}")
QUIZ = f"""## Quiz

### One? {{#one pinned}}

Some prose.

- [x] A <!-- expect: {{status: 200}} -->
  > {SECRET}
- [ ] B
  > {SECRET}

### Two?

1. A
2. B

> {SECRET}

### Three?

Answer: `{SECRET}`

> {SECRET}
"""


class Inert(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "style", "iframe", "object", "embed", "base", "meta", "link")
        for name, value in attributes:
            assert not name.startswith(("on", "style")), name
            assert name not in ("href", "src") or not re.match(r"(?i)\s*javascript:", value or "")


@cache
def _folder():
    return tempfile.TemporaryDirectory(prefix="wirelab-fuzz-")


def lesson(data):
    course = course_of(Path(_folder().name), {"lesson.md": data})
    [file] = course.files
    problems = [*course.problems, *examples.check(file), *guessing.check(file)]
    for problem in (*problems, *links.check(file, course)):
        assert 1 <= problem.line <= len(data.splitlines()) + 1
        assert str(problem).encode()
    assert file.digest
    glossary.of(course).linked(file.parts)
    Inert().feed(page(file))
    text = data.decode(errors="replace")
    if len(MEANT_HIDDEN.findall(text)) == text.count(SECRET):
        for question in file.questions:
            shown = [question.body_html, *(option.html for option in question.options)]
            prose = re.sub(r"(?s)<pre.*?</pre>", "", "\n".join(shown))
            assert SECRET not in prose
            assert not re.search(r"(?m)^\[x\] | checked", prose)


def lesson_seeds():
    yield QUIZ.encode()
    yield from (path.read_bytes() for path in CASES.rglob("*.md"))
    manual = scan((ROOT / "docs/authoring.md").read_text(encoding="utf-8"))
    yield from (node.text.encode() for node in manual if node.info == "markdown")


def mermaid(data):
    text = data.decode(errors="replace")
    diagram.is_sequence_diagram(text)
    try:
        assert_inert(diagram.mermaid_svg(text))
    except diagram.MermaidError as error:
        assert 1 <= error.line <= len(data.splitlines()) + 1


def mermaid_seeds():

    yield from (EVERYTHING.encode(), WORDY.encode())
    for path in (ROOT / "lessons/content").rglob("*.md"):
        fences = scan(path.read_text(encoding="utf-8"))
        yield from (node.text.encode() for node in fences if node.info == "mermaid")


def log(data):
    try:
        trace = read_log(data)
    except UnreadableLog as error:
        assert str(error).encode().endswith(b".")
        return
    for finding in lint(trace):
        assert finding.message.encode()
    assert_inert(diagram.trace_svg(masked_trace(trace)))
    exposure(trace)
    assert len(read_log(to_har(trace).encode())) == len(trace)


def _as_http_text(message):
    head = message.http
    start = f"{head.method} {head.url} HTTP/1.1" if head.method else f"HTTP/1.1 {head.status} OK"
    headers = "".join(f"{name}: {value}\r\n" for name, value in head.headers)
    body = b"data: %s\n\n" % message.raw if message.sse_event else message.raw + b"\n"
    return f"{start}\r\n{headers}\r\n".encode() + body


def log_seeds():
    for number, trace in enumerate(TRACES):
        if trace[1].http:
            yield b"".join(map(_as_http_text, trace.messages()))
        else:
            line = (b"%s\n", b"%s\n", b"--> %s\n", b"10:00 [info] %s\r\n", b"data: %s\n\n")
            yield b"".join(line[number % len(line)] % message.raw for message in trace)


def har_seeds():
    yield from (path.read_bytes() for path in CASES.rglob("*.har"))
    for number, trace in enumerate(each for each in TRACES if each[1].http):
        har = json.loads(to_har(trace))
        if number % 3:
            del har["log"][ENTRIES_FIELD]
        yield json.dumps(har).encode()


TARGETS = {
    "lesson": (lesson, lesson_seeds),
    "mermaid": (mermaid, mermaid_seeds),
    "log": (log, log_seeds),
    "har": (log, har_seeds),
}
