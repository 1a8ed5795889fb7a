"""Reads a quiz's blocks into drafts of questions.

Whatever is not plainly part of a prompt or an option is an explanation or a mistake, so that a
slip hides too much rather than showing a key.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from lessons.course import names, slips, yamltext
from lessons.course.markup.structure import Node, scan, walk
from lessons.course.metadata import checked_id, known_competencies
from lessons.course.mistakes import Mistake, Report, suggest
from lessons.course.model import QuestionKind, fingerprint

BOX = re.compile(r"\[([xX]|\s*)\](?![(\[])\s*")
ANSWER = re.compile(rf"{slips.ANSWER_LABEL}(?:[*_]+(?=\s))?\s*(.*)")

_ATTRIBUTES = re.compile(r"(?<!\s)\s*+\{:?\s*+((?:#|\.?pinned|competencies\b|lesson=)[^{}]*)\}\s*$")
_MISPLACED = re.compile(r"`[^`]*`|(\{\s*(?:#\w|pinned|competencies=|lesson=))")
#: A quote's mark that was caught up in emphasis, or escaped, and so starts no quote.
_HIDDEN_QUOTE = re.compile(r"(?<=\n)[ \t]*+([*_~]*+)[ \t]*+(?:\\?>|&gt;) ?")
_DIRECTIVE = re.compile(r"(?s)(?<!\s)\s*+<!--\s*(expect|at):(.*?)-->")


@dataclass
class DraftOption:
    line: int
    content: list[Node]
    ticked: bool | None
    explanation: list[Node] = field(default_factory=list)
    expect: dict[str, Any] | None = None


@dataclass
class Draft:
    line: int
    prompt: str
    id: str = ""
    kind: QuestionKind = "single"
    pinned: bool = False
    competencies: tuple[str, ...] = ()
    taught_in: str = ""
    body: list[Node] = field(default_factory=list)
    options: list[DraftOption] = field(default_factory=list)
    #: As Markdown.
    answers: list[str] = field(default_factory=list)
    answer_path: str = ""
    explanation: list[Node] = field(default_factory=list)


def split_attributes(heading: str) -> tuple[str, list[str]]:
    """A heading's text, and the words of its closing `{#id pinned}`."""
    found = _ATTRIBUTES.search(heading)
    if not found:
        return heading, []
    return heading[: found.start()], re.sub(r"(?<!\s)\s*+([=,])\s*", r"\1", found[1]).split()


def read_questions(nodes: list[Node], report: Report) -> list[Draft]:
    """`nodes` starts with a question's heading."""
    starts = [position for position, node in enumerate(nodes) if node.level == 3]
    drafts: dict[str, Draft] = {}
    for start, end in zip(starts, [*starts[1:], len(nodes)], strict=False):
        with report.catching():
            draft = _read_heading(nodes[start], report)
            if first := drafts.get(draft.id):
                raise Mistake(
                    draft.line,
                    f"The question at line {first.line} also has the id `{draft.id}`. "
                    "End this heading with an id of its own, such as `{#another-id}`.",
                )
            drafts[draft.id] = draft
            _read_content(draft, _split_answers(nodes[start + 1 : end]), report)
    return list(drafts.values())


def _read_heading(heading: Node, report: Report) -> Draft:
    prompt, words = split_attributes(heading.text)
    draft = Draft(heading.line, prompt, names.slug(prompt))
    if any(_MISPLACED.findall(prompt)):
        report.add(draft.line, "End the heading with one pair of braces, as in `{#id pinned}`.")
    if not 0 < len(draft.id) <= 80:
        draft.id = f"{draft.id[:64]}-{fingerprint(draft.id or prompt)}".lstrip("-")
    for word in words:
        if word.startswith("#"):
            draft.id = checked_id(word[1:], draft.line)
        elif word.removeprefix(".") == "pinned":
            draft.pinned = True
        elif word.startswith("competencies="):
            named = [(name, draft.line) for name in word.partition("=")[2].split(",")]
            draft.competencies = known_competencies(named, report)
        elif word.startswith("lesson="):
            draft.taught_in = word.partition("=")[2]
        else:
            hint = suggest(word, ["#id", "pinned", "competencies=a,b", "lesson=name"])
            report.add(draft.line, f"`{word}` means nothing after a question. {hint}")
    return draft


def _split_answers(nodes: list[Node]) -> list[Node]:
    """Gives each `Answer:` line a paragraph of its own, and drops rules between questions."""
    result: list[Node] = []
    for node in nodes:
        if node.kind == "paragraph" and any(map(ANSWER.match, node.lines)):
            for offset, text in enumerate(node.lines):
                if offset and not ANSWER.match(text) and not _is_answer(result[-1]):
                    result[-1].lines.append(text)
                else:
                    result.append(Node("paragraph", node.line + offset, lines=[text]))
        elif node.kind != "rule":
            result.append(node)
    return result


def _is_answer(node: Node) -> bool:
    return node.kind == "paragraph" and bool(ANSWER.match(node.text))


def _has_boxes(node: Node) -> bool:
    return node.kind == "list" and any(box_of(item) for item in node.children)


def box_of(item: Node) -> re.Match[str] | None:
    first = item.children[0] if item.children else item
    return BOX.match(first.text) if first.kind == "paragraph" else None


def _read_content(draft: Draft, nodes: list[Node], report: Report) -> None:
    start = next((n for n, node in enumerate(nodes) if _has_boxes(node) or _is_answer(node)), None)
    if start is None:
        start = _last_numbered_list(nodes)
        draft.kind = "order"
    if start is None:
        raise Mistake(
            draft.line,
            "This question has no answer. Give it options (`- [x] right`, `- [ ] wrong`), a "
            "numbered list to put in order, or a line that starts with `Answer:`.",
        )
    for position, node in enumerate(nodes[:start]):
        slips.refuse_heading(node)
        if node.kind == "quote" and position and nodes[position - 1].ordered:
            raise Mistake(
                nodes[start].line, "This looks like a second question. Give it a `###` heading."
            )
        if node.kind == "quote":
            draft.explanation += node.children
            advice = "A quote is hidden until the question is answered. Move it below the answer"
            report.add(node.line, f"{advice} or, to show it, use a `text` fence.", "warning")
        else:
            draft.body.append(node)
    slips.refuse_keys(draft.body)
    if _is_answer(nodes[start]):
        _read_short(draft, nodes[start:], report)
    else:
        _read_options(draft, nodes[start:])
        _check_options(draft)
    slips.refuse_lost_options(draft.explanation)


def _last_numbered_list(nodes: list[Node]) -> int | None:
    """Where it starts: an unindented quote under an item cuts one list into several."""
    starts = [
        position
        for position, node in enumerate(nodes)
        if node.ordered
        and not (
            position > 1 and nodes[position - 1].kind == "quote" and nodes[position - 2].ordered
        )
    ]
    return starts[-1] if starts else None


def _read_short(draft: Draft, nodes: list[Node], report: Report) -> None:
    draft.kind = "short"
    for node in nodes:
        slips.refuse_heading(node)
        if _has_boxes(node):
            raise Mistake(node.line, "This question has both `Answer:` and options. Keep one.")
        if node.kind != "paragraph" or not (found := ANSWER.match(node.text)):
            draft.explanation += node.children if node.kind == "quote" else [node]
            continue
        if not all(each.is_comment for each in draft.explanation):
            raise Mistake(
                node.line,
                "This would be another right answer to the question above. Put it straight "
                "under that one's `Answer:`, or give its own question a `###` heading.",
            )
        if directive := _DIRECTIVE.search(found[1]):
            draft.answer_path = directive[2].strip()
        text = _DIRECTIVE.sub("", found[1]).strip()
        if node.text.startswith("**") and text.count("**") % 2:
            text = text.removesuffix("**")
        if not text:
            raise Mistake(node.line, "Put the answer on the same line as `Answer:`.")
        alternatives = re.fullmatch(r"`[^`]+`(?:(?:,? or |, )`[^`]+`)*\.?", text)
        if not alternatives and re.search(r"`| or | [(>]", text):
            advice = "Write each accepted answer in backticks, and explain in a quote below."
            report.add(node.line, f"Learners would have to type all of this. {advice}", "warning")
        draft.answers += re.findall(r"`[^`]+`", text) if alternatives else [text]


def _read_options(draft: Draft, nodes: list[Node]) -> None:
    def holds_options(node: Node) -> bool:
        return node.ordered if draft.kind == "order" else _has_boxes(node)

    last = max(position for position, node in enumerate(nodes) if holds_options(node))
    for position, node in enumerate(nodes):
        slips.refuse_heading(node)
        if holds_options(node):
            draft.options += map(_read_option, node.children)
        elif _is_answer(node):
            raise Mistake(node.line, "This question has both options and `Answer:`. Keep one.")
        elif node.kind == "quote":
            # After the last option, a quote is its own only if the others' are laid out likewise.
            alike = node.line == nodes[last].end + 1 or any(n.kind == "quote" for n in nodes[:last])
            lacking = (
                any(o.explanation for o in draft.options) and not draft.options[-1].explanation
            )
            own = position < last or (position == last + 1 and alike and lacking)
            (draft.options[-1] if own else draft).explanation.extend(node.children)
        elif position > last:
            draft.explanation.append(node)
        elif not node.is_comment:
            raise Mistake(node.line, "Only a quote may stand between options. Start it with `>`.")
    if draft.kind == "order":
        items = [item for node in nodes if node.ordered for item in node.children]
        slips.refuse_unclear_order(items, draft.explanation + draft.options[-1].explanation)


def _read_option(item: Node) -> DraftOption:
    box = box_of(item)
    option = DraftOption(item.line, [], box[1].lower() == "x" if box else None)
    for position, node in enumerate(item.children):
        if node.kind in ("paragraph", "html"):
            text = node.text[box.end() :] if box and not position else node.text
            if directive := _DIRECTIVE.search(text):
                option.expect = _read_expectation(directive[2], node.line)
            text = _DIRECTIVE.sub("", text)
            text = _HIDDEN_QUOTE.sub(r"> \1", text) if node.kind == "paragraph" else text
            node = replace(node, lines=text.split("\n"))
        # Indented too far, a quote is read as more of the paragraph, or as code.
        quoted = [n for n, text in enumerate(node.lines) if text.lstrip().startswith(">")]
        if quoted and node.kind in ("paragraph", "code") and (position or quoted[0]):
            rest = "\n".join(text.lstrip() for text in node.lines[quoted[0] :])
            _add_to_option(option, replace(node, lines=node.lines[: quoted[0]]))
            for quote in scan(rest, node.line + quoted[0]):
                _add_to_option(option, quote)
        else:
            _add_to_option(option, node)
    slips.refuse_keys(option.content)
    slips.refuse_verdicts(option.content)
    slips.refuse_lost_options(option.content + option.explanation)
    return option


def _add_to_option(option: DraftOption, node: Node) -> None:
    if any(map(_has_boxes, walk([node]))):
        raise Mistake(node.line, "This option is inside another. Line it up with the others.")
    if node.is_comment or not (node.children or node.text.strip()):
        return
    if node.kind == "quote":
        option.explanation += node.children
    elif option.explanation:
        option.explanation.append(node)
    elif option.content and node.kind != "fence":
        raise Mistake(
            node.line, "This would be shown as part of the option. To explain it, start with `>`."
        )
    else:
        option.content.append(node)


def _read_expectation(text: str, line: int) -> dict[str, Any]:
    value = yamltext.read(text.strip(), line).value
    if not value or not isinstance(value, dict):
        raise Mistake(line, "Write this as `<!-- expect: {error.code: -32602} -->`.")
    return value


def _check_options(draft: Draft) -> None:
    for option in draft.options:
        if draft.kind != "order" and option.ticked is None:
            raise Mistake(option.line, "This option has no box. Start it with `[x]` or `[ ]`.")
        if not option.content:
            raise Mistake(option.line, "This option is empty. Write it, or remove it.")
    if len(draft.options) < 2:
        raise Mistake(draft.line, "This question has only one option. Add another.")
    ticks = sum(bool(option.ticked) for option in draft.options)
    if draft.kind == "order":
        if draft.pinned:
            raise Mistake(draft.line, "Pinning would show the right order. Remove `pinned`.")
    elif not ticks:
        raise Mistake(draft.line, "No option is marked as right. Tick one with `[x]`.")
    elif ticks > 1:
        draft.kind = "multiple"
