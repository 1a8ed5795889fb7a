"""Has Python-Markdown write out the blocks that `structure` found, and GitHub's inline forms."""

import html
import re
import string
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

import nh3
from markdown import Extension, Markdown
from markdown.inlinepatterns import InlineProcessor, SubstituteTagInlineProcessor
from markdown.util import AtomicString, code_escape
from pymdownx.magiclink import RE_MAIL

from lessons.course.markup.structure import DEFINITION, Node, cells, walk

_ALIGNMENTS = {(True, False): "left", (True, True): "center", (False, True): "right"}
#: The library's pattern would start again after every dot of a long word, and read on to its end.
_MAIL = re.compile(r"(?xi)(?<![-+\w]\.)" + RE_MAIL.removeprefix("(?xi)"))


class _Footnote(InlineProcessor):
    """Links `[^name]` to its note, which stays where the author wrote it."""

    def __init__(self, pattern: str, attribute: str) -> None:
        super().__init__(pattern)
        self.attribute = attribute

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        mark = Element("sup")
        target = {self.attribute: f"{'#' if self.attribute == 'href' else ''}note-{m[1]}"}
        SubElement(mark, "a", target).text = AtomicString(m[1])
        return mark, m.start(), m.end()


class GitHubExtension(Extension):
    def __init__(self, document: Iterable[Node]) -> None:
        super().__init__()
        self.nodes = list(walk(document))

    def extendMarkdown(self, md: Markdown) -> None:
        md.ESCAPED_CHARS = list(string.punctuation)
        md.inlinePatterns.register(SubstituteTagInlineProcessor(r"\\\n", "br"), "backslash", 175)
        # It would put line breaks around the tags inside a heading or an option.
        md.treeprocessors.deregister("prettify")
        for name in ("reference", "image_reference"):
            # With a space between them, `[a] [b]` is two things and not one link.
            md.inlinePatterns[name].RE_LINK = re.compile(r"\[([^\]]*)\]")  # type: ignore[attr-defined]
        md.inlinePatterns["magic-mail"].compiled_re = _MAIL
        paragraphs = "\n".join(node.text for node in self.nodes if node.kind == "paragraph")
        if notes := re.findall(r"(?m)^\[\^([\w-]+)\]:", paragraphs):
            mark = rf"\[\^({'|'.join(notes)})\]"
            md.inlinePatterns.register(_Footnote(rf"(?m:^){mark}:", "id"), "note", 173)
            md.inlinePatterns.register(_Footnote(mark, "href"), "footnote", 172)
        self.md = md
        md.registerExtension(self)

    def reset(self) -> None:
        """Called once Python-Markdown has emptied its table of link definitions."""
        for node in self.nodes:
            if node.kind == "definition" and (found := DEFINITION.fullmatch(node.text)):
                label = " ".join(found[1].lower().split())
                self.md.references.setdefault(label, (found[2].strip("<>"), found[3]))


class Writer:
    """Turns blocks into HTML that is not yet safe. Subclasses take over the kinds they care for."""

    def __init__(self, document: Iterable[Node] = ()) -> None:
        self.md = Markdown(
            extensions=["pymdownx.tilde", "pymdownx.magiclink", GitHubExtension(document)],
            extension_configs={"pymdownx.tilde": {"subscript": False}},
        )

    def write(self, nodes: Iterable[Node]) -> str:
        root = Element("div")
        self.blocks(root, nodes)
        return self._finish(root)

    def write_inline(self, text: str) -> str:
        root = Element("div")
        SubElement(root, "span").text = text.strip()
        return self._finish(root).removeprefix("<span>").removesuffix("</span>")

    def plain(self, text: str) -> str:
        """The words of some inline Markdown."""
        return " ".join(html.unescape(nh3.clean(self.write_inline(text), tags=set())).split())

    def _finish(self, root: Element) -> str:
        for treeprocessor in self.md.treeprocessors:
            treeprocessor.run(root)
        text: str = self.md.serializer(root).removeprefix("<div>").removesuffix("</div>")
        for postprocessor in self.md.postprocessors:
            text = postprocessor.run(text)
        return text

    def blocks(self, parent: Element, nodes: Iterable[Node], *, tight: bool = False) -> None:
        for node in nodes:
            match node.kind:
                case "paragraph" if tight:
                    _append_text(parent, node.text.strip())
                case "paragraph":
                    SubElement(parent, "p").text = node.text.strip()
                case "heading":
                    self.heading(parent, node)
                case "quote":
                    self.quote(parent, node)
                case "list":
                    self.items(parent, node)
                case "table":
                    self.table(parent, node)
                case "fence" | "code":
                    self.code(parent, node)
                case "html":
                    _append_text(parent, self.md.htmlStash.store(node.text))
                case "rule":
                    SubElement(parent, "hr")
            _append_text(parent, "" if tight else "\n")

    def heading(self, parent: Element, node: Node) -> None:
        SubElement(parent, f"h{node.level}").text = node.text.strip()

    def quote(self, parent: Element, node: Node) -> None:
        self.blocks(SubElement(parent, "blockquote"), node.children)

    def items(self, parent: Element, node: Node) -> None:
        element = SubElement(parent, "ol" if node.ordered else "ul")
        if node.ordered and (start := int(node.marker[:-1])) != 1:
            element.set("start", str(start))
        tight = not node.loose
        for item in node.children:
            self.item(element, item, tight=tight)
            _append_text(element, "\n")

    def item(self, parent: Element, node: Node, *, tight: bool) -> None:
        self.blocks(SubElement(parent, "li"), node.children, tight=tight)

    def table(self, parent: Element, node: Node) -> None:
        header, delimiters, *rows = map(cells, node.lines)
        table = SubElement(parent, "table")
        for group, tag, members in (("thead", "th", [header]), ("tbody", "td", rows)):
            section = SubElement(table, group) if members else table
            for row in members:
                element = SubElement(section, "tr")
                for text, delimiter in zip(row + [""] * len(header), delimiters, strict=False):
                    align = _ALIGNMENTS.get((delimiter[0] == ":", delimiter[-1] == ":"))
                    SubElement(element, tag, {"align": align} if align else {}).text = text

    def code(self, parent: Element, node: Node) -> None:
        code = SubElement(SubElement(parent, "pre"), "code")
        code.text = AtomicString(code_escape(node.text))


def _append_text(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text
