"""What each kind of fence becomes. A new kind is a function and a row in `KINDS`."""

import re
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from django.conf import settings
from django.template import Context as TemplateContext
from django.template import Engine
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.util import ClassNotFound

from lessons.course import hosting, names, yamltext
from lessons.course.folder import SUFFIXES
from lessons.course.links import Linker
from lessons.course.markup.structure import Node
from lessons.course.mistakes import Mistake, Report, suggest
from lessons.course.model import Exchange, JsonExample, Part, fingerprint
from lessons.course.source import read_text
from lessons.missions import reading
from lessons.missions.model import Mission
from reference_server.catalog import BUNDLED
from sandbox.host.steps import ScriptError, parse_steps
from sandbox.wire import diagram

_OPTION = re.compile(r"""([\w-]+)(?:=(?:"([^"]*)"|(\S*)))?""")
_REGION = re.compile(r"\s*#\s*(region|endregion)\b:?\s*(.*)")


@dataclass
class Context:
    """What a lesson's fences share."""

    linker: Linker
    report: Report
    examples: list[JsonExample] = field(default_factory=list)
    missions: list[Mission] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)


def language(fence: Node) -> str:
    return re.split(r"[^\w+#-]", fence.info.lstrip("{. ").lower(), maxsplit=1)[0]


def render(fence: Node, context: Context) -> Part:
    """Raises `Mistake`."""
    return KINDS.get(language(fence), _code)(fence, context)


@cache
def _engine() -> Engine:
    """Not the site's own, which would import every app's tags for `checkcourse` to ignore."""
    site: Any = settings.TEMPLATES[0]
    return Engine(dirs=site["DIRS"])


def template(name: str, **values: object) -> str:
    found = _engine().get_template(f"lessons/blocks/{name}.html")
    return found.render(TemplateContext(values)).strip()


def _options(fence: Node) -> dict[str, str]:
    return {found[1]: found[2] or found[3] or "" for found in _OPTION.finditer(fence.info)}


@lru_cache(maxsize=128)
def _lexer(name: str) -> Lexer:
    lexer: Lexer = TextLexer(stripnl=False)
    with suppress(ClassNotFound):
        lexer = get_lexer_by_name({"jsonc": "json", "": "text"}.get(name, name), stripnl=False)
    return lexer


def _highlighted(text: str, fence: Node, *, wrong: bool = False) -> str:
    code = highlight(text, _lexer(language(fence)), HtmlFormatter(nowrap=True))
    return template("code", code=code.removesuffix("\n"), wrong=wrong)


def _code(fence: Node, context: Context) -> str:
    if get_close_matches(language(fence), ["mission"], cutoff=0.8) or "mission" in _options(fence):
        raise Mistake(fence.line, "This would show a solution. Open the fence with ```mission.")
    return _highlighted(_text(fence, context), fence)


def _text(fence: Node, context: Context) -> str:
    """A fence's own text, or that of the file that it names."""
    options = _options(fence)
    if "file" not in options:
        return fence.text
    if fence.text.strip():
        message = "This fence has text, so its `file` is not read. Remove one of the two."
        context.report.add(fence.line, message, "warning")
        return fence.text
    file = context.linker.file(options["file"], fence.line)
    if file.suffix.lower() in SUFFIXES:
        raise Mistake(fence.line, "A lesson cannot be included in another. Link to it instead.")
    report = Report(file)
    lines = read_text(file, report).rstrip().split("\n")
    if report.problems:
        raise Mistake(fence.line, f"`{file.name}`: {report.problems[0].message}")
    if "part" in options:
        lines = _region(lines, options["part"], fence.line)
    return textwrap.dedent("\n".join(line for line in lines if not _REGION.match(line))).strip("\n")


def _region(lines: list[str], name: str, line: int) -> list[str]:
    regions, opened = {}, []
    for number, text in enumerate(lines):
        if (mark := _REGION.match(text)) and mark[1] == "region":
            opened.append((mark[2].strip(), number))
        elif mark and opened:
            label, start = opened.pop()
            regions[label] = lines[start:number]
    if name not in regions:
        remedy = f"Put `# region {name}` before it and `# endregion` after it."
        raise Mistake(line, f"The file has no part `{name}`. {suggest(name, regions, remedy)}")
    return regions[name]


def _json(fence: Node, context: Context) -> str:
    text, wrong = _text(fence, context), "wrong" in _options(fence)
    context.examples.append(JsonExample(text, fence.line, wrong))
    return _highlighted(text, fence, wrong=wrong)


def _mermaid(fence: Node, context: Context) -> str:
    if not diagram.is_sequence_diagram(fence.text):
        message = "Only a `sequenceDiagram` is drawn, so this is shown as source. Use an image."
        context.report.add(fence.line, message, "warning")
        return _highlighted(fence.text, fence)
    try:
        parsed = diagram.parse_mermaid(fence.text)
    except diagram.MermaidError as error:
        raise Mistake(fence.line + error.line, str(error)) from None
    return template("diagram", svg=diagram.inline_svg(parsed), sentences=diagram.describe(parsed))


def _mcp(fence: Node, context: Context) -> Exchange:
    document = yamltext.read(fence.text, fence.line + 1)
    script, lines = document.value, {**document.lines, (): fence.line}
    title = ""
    if isinstance(script, dict):
        title = script.pop("title", "")
        if isinstance(title, dict | list):
            raise Mistake(lines["title",], "`title` must be text. Put quotes around it.")
        title = "" if title is None else str(title)
    try:
        steps = parse_steps(script)
    except ScriptError as error:
        raise Mistake(yamltext.line_of(lines, error.path), str(error)) from None
    for step in steps:
        if step.server not in BUNDLED:
            line = lines.get((*step.path, "server")) or lines["server",]
            hint = suggest(step.server, BUNDLED)
            raise Mistake(line, f"There is no bundled server `{step.server}`. {hint}")
    # From what it says and not where it stands, so that a Run button outlasts edits around it.
    id = names.unused(fingerprint(repr(script)), context.ids)
    context.ids.add(id)
    return Exchange(id, title, fence.line, tuple(steps), lines)


def _host(fence: Node, context: Context) -> str:
    title, servers = hosting.read(fence)
    return template("host", title=title, servers=servers)


def _mission(fence: Node, context: Context) -> str:
    """Only its card goes into the page."""
    from lessons.course.page import PageWriter  # It imports this module.

    mission = reading.read(fence.text, fence.line, PageWriter([], context).inline)
    context.missions.append(mission)
    return template("mission", mission=mission)


KINDS: dict[str, Callable[[Node, Context], Part]] = {
    "host": _host,
    "json": _json,
    "mermaid": _mermaid,
    "mcp": _mcp,
    "mission": _mission,
}
