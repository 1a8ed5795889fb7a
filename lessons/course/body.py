"""Renders a lesson's body, once, when it is first wanted."""

import html
import re
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from lessons.course import blocks, glossary, quiz, spec
from lessons.course.links import Linker, Surroundings
from lessons.course.markup.structure import walk
from lessons.course.mistakes import Mistake, Report
from lessons.course.model import Body, Exchange, Option, Question, fingerprint, stamp
from lessons.course.page import PageWriter
from lessons.course.source import File, Source

_ANCHOR = re.compile(r'<\w[^<>]* (?:id|name)="([^"]+)"')


class Rendering:
    """One version of one lesson."""

    def __init__(self, file: File, around: Surroundings, id: str) -> None:
        self.file, self.around, self.id = file, around, id
        self._body: Body | None = None
        self._consulted: dict[Path, tuple[int, ...]] = {}
        self._lock = threading.Lock()

    @property
    def is_done(self) -> bool:
        return self._body is not None

    @property
    def is_stale(self) -> bool:
        """Whether an image or an included file has changed, come or gone."""
        return any(stamp(path) != seen for path, seen in self._consulted.items())

    def placed(self, around: Surroundings, id: str) -> "Rendering":
        """The same version, in a course whose other lessons may have moved."""
        same = around.key == self.around.key and id == self.id
        return self if same else Rendering(self.file, around, id)

    @property
    def body(self) -> Body:
        with self._lock:
            if self._body is None:
                source = self.file.source
                report = Report(source.path, list(source.report.problems))
                linker = Linker(source, self.around, report)
                self._body = _render(source, self.id, blocks.Context(linker, report))
                self._consulted = linker.consulted
            return self._body


def _render(source: Source, id: str, context: blocks.Context) -> Body:
    try:
        body = _write(source, id, context)
    except RecursionError:
        context.report.add(1, "Its markup is nested too deeply to read. Simplify it.", "broken")
        body = Body()
    body = replace(body, problems=tuple(sorted(set(context.report.problems))))
    if not context.report.broken:
        return body
    return Body(
        parts=(blocks.template("placeholder"),),
        withheld=body,
        problems=body.problems,
    )


def _write(source: Source, id: str, context: blocks.Context) -> Body:
    writer, linker = PageWriter(source.document, context), context.linker
    linker.refuse_disk_paths()
    title = writer.add_heading(source.title_heading) if source.title_heading else None
    parts = writer.parts(source.before)
    quiz_heading = None
    if source.quiz_heading and source.quiz_intro:
        parts += writer.parts([source.quiz_heading, *source.quiz_intro])
    elif source.quiz_heading:
        quiz_heading = writer.add_heading(source.quiz_heading)
    after_quiz = writer.parts(source.after)
    toc = tuple(each for each in writer.headings.values() if each.level <= 3 and each != title)
    questions = []
    for draft in source.questions:
        with context.report.catching():
            question = replace(_question(draft, writer), taught_in=draft.taught_in)
            competencies = draft.competencies or source.meta.competencies
            questions.append(replace(question, lesson_id=id, competencies=competencies))
    if source.meta.reference:
        asked = [draft.line for draft in source.questions]
        for line in asked + [mission.lines[()] for mission in context.missions]:
            message = "A reference page has no quiz and no missions. Move this to a lesson."
            context.report.add(line, message, "broken")
    terms = glossary.read(source.before, writer) if source.meta.reference == "glossary" else ()
    objectives = tuple(map(writer.inline, source.meta.objectives))
    text = "".join(part for part in parts + after_quiz if isinstance(part, str))
    anchors = {*map(html.unescape, _ANCHOR.findall(text)), *writer.headings}
    return Body(
        objectives=objectives,
        spec=tuple(spec.link(link.target.removeprefix("spec:")) for link in source.meta.spec),
        toc=tuple(replace(heading, level=max(heading.level, 2)) for heading in toc),
        parts=parts,
        quiz_heading=quiz_heading,
        questions=tuple(questions),
        after_quiz=after_quiz,
        assets=linker.assets,
        anchors=frozenset(anchors),
        links=tuple(dict.fromkeys([*source.meta.spec, *linker.links])),
        examples=tuple(context.examples),
        terms=tuple(terms),
        missions=tuple(context.missions),
        exchanges=tuple(part for part in parts + after_quiz if isinstance(part, Exchange)),
    )


def _question(draft: quiz.Draft, writer: PageWriter) -> Question:
    parts = writer.parts(draft.body)
    live = [part for part in parts if not isinstance(part, str)]
    if len(live) > 1:
        raise Mistake(live[1].line, "A question holds one `mcp` block. Make these its `steps`.")
    options: dict[str, Option] = {}
    for written in draft.options:
        option = _option(written, writer)
        if options.setdefault(option.id, option) is not option:
            raise Mistake(option.line, "This option repeats another. Reword it, or remove it.")
    return Question(
        id=draft.id,
        kind=draft.kind,
        prompt_html=writer.inline(draft.prompt),
        body_html="".join(part for part in parts if isinstance(part, str)).strip(),
        options=tuple(options.values()),
        answers=tuple(writer.plain(answer) or answer for answer in draft.answers),
        explanation_html=writer.html(draft.explanation),
        pinned=draft.pinned,
        exchange=replace(live[0], prediction=_prediction(draft)) if live else None,
        answer_path=draft.answer_path,
        line=draft.line,
    )


def _prediction(draft: quiz.Draft) -> dict[str, Any]:
    if draft.answer_path:
        return {draft.answer_path: {"exists": True}}
    ticked = (option.expect or {} for option in draft.options if option.ticked)
    return {path: value for expect in ticked for path, value in expect.items()}


def _option(written: quiz.DraftOption, writer: PageWriter) -> Option:
    content = written.content
    one_line = [node.kind for node in content] == ["paragraph"]
    return Option(
        id=fingerprint(" ".join(word for node in walk(content) for word in node.text.split())),
        html=writer.inline(content[0].text) if one_line else writer.html(content),
        correct=bool(written.ticked),
        explanation_html=writer.html(written.explanation),
        line=written.line,
        expect=written.expect,
    )
