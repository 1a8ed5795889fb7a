"""A lesson's front matter."""

import re
from dataclasses import dataclass, field

from frontmatter.default_handlers import YAMLHandler

from lessons.course import yamltext
from lessons.course.competencies import COMPETENCIES
from lessons.course.mistakes import Mistake, Report, suggest
from lessons.course.model import Link

MAX_ID_LENGTH = 100

_LISTS = ("objectives", "competencies", "spec")
_KEYS = ("title", "summary", "minutes", *_LISTS, "id", "exam", "reference")
_REFERENCES = ("page", "glossary", "sheet")
_STARTS_WITH_KEY = re.compile(r"\s*-{3,}\s*\n(#.*\n\s*)*[\w\"'-]+ ?:")
_HANDLER = YAMLHandler(re.compile(r"^(?:-{3,}|\.{3})[ \t]*$", re.MULTILINE))


@dataclass
class Metadata:
    id: str = ""
    id_line: int = 1
    title: str = ""
    summary: str = ""
    minutes: int = 0
    exam: bool = False
    reference: str = ""
    objectives: list[str] = field(default_factory=list)
    competencies: tuple[str, ...] = ()
    spec: list[Link] = field(default_factory=list)


def split(text: str, report: Report) -> tuple[Metadata, str]:
    """The front matter and the rest, whose lines end where the file's do."""
    metadata, has_keys = Metadata(), _STARTS_WITH_KEY.match(text)
    if not _HANDLER.detect(text.lstrip()):
        return metadata, text
    try:
        header, rest = _HANDLER.split(text.lstrip())
    except ValueError:
        if has_keys:
            report.add(1, "The front matter never ends. Put `---` on a line after it.", "broken")
        return metadata, text
    if header.strip() and not has_keys:
        return metadata, text  # It opens with a horizontal rule.
    with report.catching():
        first_line = text[: len(text) - len(text.lstrip())].count("\n") + 1
        document = yamltext.read(header, first_line, typed=False)
        if not isinstance(document.value, dict | None):
            raise Mistake(first_line + 1, "Write front matter as `key: value`, with the space.")
        for key in document.value or ():
            with report.catching():
                _read_key(metadata, key, document, report)
    return metadata, rest


def _read_key(metadata: Metadata, key: str, document: yamltext.Document, report: Report) -> None:
    name, value, line = key.lower(), document.value[key], document.lines[key,]
    if name not in _KEYS:
        # Other tools keep their own keys here, so only a likely slip is worth a word.
        if (hint := suggest(name, _KEYS, "-")) != "-":
            report.add(line, f"The key `{key}` is not used. {hint}", "warning")
    elif name in _LISTS:
        items = _items(key, document)
        if name == "objectives":
            metadata.objectives = [text for text, _ in items]
            return
        words = [(word.strip(), at) for text, at in items for word in text.split(",")]
        if name == "spec":
            metadata.spec = [Link(f"spec:{w.removeprefix('spec:')}", at) for w, at in words if w]
        else:
            metadata.competencies = known_competencies(words, report)
    elif not isinstance(value, str):
        raise Mistake(line, f"`{key}` must be one piece of text. Put quotes around it.")
    elif value := " ".join(value.split()):
        _read_text(metadata, name, value, line, report)


def _read_text(metadata: Metadata, name: str, value: str, line: int, report: Report) -> None:
    if name == "minutes":
        if number := re.fullmatch(r"([0-9]{1,3})(\.[0-9]+)? ?(min\w*)?", value):
            metadata.minutes = int(number[1])
        else:
            report.add(line, f"`minutes` is `{value}`. Give a whole number, such as 8.")
    elif name == "exam":
        if value.lower() not in ("true", "yes", "false", "no"):
            raise Mistake(line, f"`exam` is `{value}`. Write `exam: true`, or leave it out.")
        metadata.exam = value.lower() in ("true", "yes")
    elif name == "reference":
        kind = "page" if value.lower() in ("true", "yes") else value.lower()
        if kind in _REFERENCES:
            metadata.reference = kind
        elif kind not in ("false", "no"):
            report.add(line, f"`reference` is `{value}`. {suggest(kind, _REFERENCES)}")
    elif name == "id":
        metadata.id, metadata.id_line = checked_id(value, line), line
    else:
        # Plain text, as it goes in `<title>` too, where marks of code would only be clutter.
        setattr(metadata, name, value.replace("`", ""))


def _items(key: str, document: yamltext.Document) -> list[tuple[str, int]]:
    value, items = document.value[key], []
    for position, item in enumerate(value if isinstance(value, list) else [value]):
        line = yamltext.line_of(document.lines, (key, position))
        if not isinstance(item, str):
            raise Mistake(line, f"Each of `{key}` must be text. Put quotes around this one.")
        if item:
            items.append((item, line))
    return items


def known_competencies(names: list[tuple[str, int]], report: Report) -> tuple[str, ...]:
    for name, line in names:
        if name and name not in COMPETENCIES:
            report.add(line, f"There is no competency `{name}`. {suggest(name, COMPETENCIES)}")
    return tuple(dict.fromkeys(name for name, _ in names if name in COMPETENCIES))


def checked_id(text: str, line: int) -> str:
    if not re.fullmatch(rf"\w[\w.-]{{0,{MAX_ID_LENGTH - 1}}}", text):
        raise Mistake(
            line,
            f"`{text}` cannot be an id. Use up to {MAX_ID_LENGTH} letters, digits and hyphens.",
        )
    return text
