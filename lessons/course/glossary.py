"""Reads a glossary's terms, and links each from its first use in a lesson."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from lessons.course import blocks, quiz
from lessons.course.markup.runs import runs
from lessons.course.markup.structure import Node
from lessons.course.model import Course, Part, Term
from lessons.course.page import PageWriter

_USES = re.compile(r"(?s)\s*<!--\s*uses:(.*?)-->")
_ARTICLE = re.compile(r"(?i)(?:an?|the|each|every|its|your)\s+")
_NO_LINKS = {"a", "button", "code", "figure", "kbd", "pre", "samp", "section", "summary", "th"}
_NO_LINKS |= {f"h{level}" for level in range(1, 7)}
#: Stands in for each exchange while the text around it is read as one. The sanitiser passes none.
_GAP = "\0"


def read(nodes: list[Node], writer: PageWriter) -> Iterator[Term]:
    """Each `###` is a term, and its first paragraph the definition. `writer` has written them."""
    anchors = {each.title: each.id for each in writer.headings.values() if each.level == 3}
    for position, heading in enumerate(nodes):
        if heading.level != 3:
            continue
        entry = list(takewhile(lambda node: not node.level, nodes[position + 1 :]))
        name = writer.plain(quiz.split_attributes(heading.text)[0])
        definition = next((node.text for node in entry if node.kind == "paragraph"), "")
        if not definition:
            message = f"`{name}` has no definition. Put a paragraph under its heading."
            writer.context.report.add(heading.line, message, "warning")
            continue
        listed = next((found[1] for node in entry if (found := _USES.match(node.text))), name)
        uses = filter(None, (" ".join(use.split()) for use in listed.split(",")))
        yield Term(name, anchors[name], writer.plain(definition), tuple(uses))


def _pattern(use: str) -> str:
    """Capitals are kept to, so that MUST is not found in "must"."""
    words = r"\s+".join(map(re.escape, use.split()))
    # After "a", an ending makes a verb: "copy A handles it".
    if not use.lower().startswith(("a ", "an ")):
        words = f"{words[:-1]}(?:y|ies)" if use.endswith("y") else f"{words}(?:e?s)?"
    return words if use.isupper() else f"(?i:{words})"


class Glossary:
    def __init__(self, entries: Sequence[tuple[str, Term]]) -> None:
        """`entries` are terms with the addresses of their pages."""
        uses = ((use, entry) for entry in entries for use in entry[1].uses)
        # The longest first, so that "tool execution error" is not taken for "tool".
        self._uses = sorted(uses, key=lambda pair: -len(pair[0]))
        choices = "|".join(f"{_pattern(use)}()" for use, _ in self._uses) or "(?!)"
        self._any_use = re.compile(rf"(?<![\w&/#.-])(?=\w)(?:{choices})(?![\w/-])")
        self._by_name = {term.name.lower(): (url, term) for url, term in entries}

    def linked(self, parts: Sequence[Part]) -> list[Part]:
        html = "".join(part if isinstance(part, str) else _GAP for part in parts)
        live = (part for part in parts if not isinstance(part, str))
        written: list[str] = []
        seen: set[Term] = set()
        folded: set[Term] = set()
        for tag, text, inside in runs(html):
            # A use in a deep dive may never be opened, so the next one outside is linked too.
            if "details" not in inside:
                folded = set(seen)
            if _NO_LINKS.isdisjoint(inside):
                text = self._link(text, tag == "<strong>", folded if "details" in inside else seen)
            written += (tag, text)
        first, *others = "".join(written).split(_GAP)
        return [first, *(part for pair in zip(live, others, strict=True) for part in pair)]

    def _link(self, text: str, bold: bool, seen: set[Term]) -> str:
        def link(words: str, url: str, term: Term) -> str:
            if term in seen:
                return words
            seen.add(term)
            return blocks.template("term", words=words, url=url, term=term)

        def use(found: re.Match[str]) -> str:
            assert found.lastindex
            article = _ARTICLE.match(found[0])
            start = article.end() if article else 0
            return found[0][:start] + link(found[0][start:], *self._uses[found.lastindex - 1][1])

        # Bold is how an author introduces a term, so even an everyday word is meant as one.
        name = text.lower()
        if bold and (entry := self._by_name.get(name) or self._by_name.get(name.removesuffix("s"))):
            return link(text, *entry)
        return self._any_use.sub(use, text)


@lru_cache(maxsize=2)
def of(course: Course) -> Glossary:
    pages = (page for page in course.references if page.reference == "glossary")
    return Glossary([(page.url, term) for page in pages for term in page.body.terms])
