"""Writes a lesson's blocks as safe HTML, with our own figures, alerts and exchanges among it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement

from lessons.course import blocks, names, quiz
from lessons.course.markup.extension import Writer
from lessons.course.markup.safety import Sanitiser
from lessons.course.markup.structure import Node
from lessons.course.mistakes import Mistake
from lessons.course.model import Heading, Part

_ALERT = re.compile(r"(?i)\[!(note|tip|important|warning|caution)\]\s*")


class PageWriter(Writer):
    def __init__(self, document: list[Node], context: blocks.Context) -> None:
        super().__init__(document)
        self.context = context
        self.sanitiser: Sanitiser[Part] = Sanitiser(context.linker.attribute)
        self.headings: dict[str, Heading] = {}

    def parts(self, nodes: Iterable[Node]) -> tuple[Part, ...]:
        return self.sanitiser.clean(self.write(nodes))

    def html(self, nodes: list[Node]) -> str:
        """For a place that has no room for a live block."""
        parts = self.parts(nodes)
        for part in parts:
            if not isinstance(part, str):
                raise Mistake(part.line, "This block cannot run here. Move it above the options.")
        return "".join(map(str, parts)).strip()

    def inline(self, text: str) -> str:
        return "".join(map(str, self.sanitiser.clean(self.write_inline(text))))

    def add_heading(self, node: Node) -> Heading:
        text, attributes = quiz.split_attributes(node.text)
        title = self.plain(text)
        given = next((word[1:] for word in attributes if word.startswith("#")), "")
        id = names.unused(given or names.github_anchor(title), self.headings, 1)
        self.headings[id] = Heading(node.level, id, title)
        return self.headings[id]

    def heading(self, parent: Element, node: Node) -> None:
        # The page's only `h1` is its title.
        tag, heading = f"h{max(node.level, 2)}", self.add_heading(node)
        element = SubElement(parent, tag, id=heading.id)
        element.text = quiz.split_attributes(node.text)[0]
        self._place(element, "wbr", blocks.template("heading_link", heading=heading))

    def quote(self, parent: Element, node: Node) -> None:
        first = node.children[0] if node.children else node
        if first.kind != "paragraph" or not (alert := _ALERT.match(first.text)):
            return super().quote(parent, node)
        element = self._place(parent, "div", blocks.template("alert", kind=alert[1].lower()))
        return self.blocks(element, _without_start(node, alert))

    def item(self, parent: Element, node: Node, *, tight: bool) -> None:
        box = quiz.box_of(node)
        if not box or not box[1] or not box[0][-1].isspace():
            return super().item(parent, node, tight=tight)
        element = self._place(parent, "li", blocks.template("task", done=bool(box[1].strip())))
        children = _without_start(node, box)
        # The box is outside any paragraph, so the words beside it must be too.
        self.blocks(element, children[:1], tight=True)
        return self.blocks(element, children[1:], tight=tight)

    def table(self, parent: Element, node: Node) -> None:
        super().table(self._place(parent, "div", blocks.template("table")), node)

    def code(self, parent: Element, node: Node) -> None:
        while node.kind == "code" and not node.lines[-1].strip():
            node = replace(node, lines=node.lines[:-1])
        with self.context.report.catching():
            self._place(parent, "hr", blocks.render(node, self.context))

    def _place(self, parent: Element, tag: str, opening: Part) -> Element:
        """An element whose opening tag gives way to ours. With `hr` or `wbr`, that is all of it."""
        return SubElement(parent, tag, self.sanitiser.marker(opening))


def _without_start(container: Node, start: re.Match[str]) -> list[Node]:
    first, *others = container.children
    text = first.text[start.end() :]
    return [replace(first, lines=text.split("\n")), *others] if text else others
