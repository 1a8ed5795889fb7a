"""Our reading of Markdown, against markdown-it-py's, which follows GitHub's rules."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lessons.course.markup.extension import Writer
from lessons.course.markup.structure import scan, walk

ORACLE = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def ours(text):
    document = scan(text)
    return Writer(document).write(document)


def essence(html):
    html = re.sub(r' class="language-[^"]*"', "", html).replace("&quot;", '"')
    html = re.sub(r'style="text-align:(\w+)"', r'align="\1"', html)
    html = re.sub(r"<(/?)s>", r"<\1del>", html).replace(" />", ">")
    html = re.sub(r'<img src="([^"]*)" alt="([^"]*)"', r'<img alt="\2" src="\1"', html)
    html = re.sub(r"\s*</code></pre>", "</code></pre>", html)
    pieces = re.split(r"(?s)(<pre>.*?</pre>)", html)
    block = r" ?(</?(?:[uo]l|li|p|h\d|blockquote|t\w+|hr|br|div|details)\b[^>]*>) ?"
    return "".join(
        piece if piece.startswith("<pre>") else re.sub(block, r"\1", " ".join(piece.split()))
        for piece in pieces
    )


@pytest.mark.parametrize(
    "text",
    [
        *(f"- a\n{indent}- b\n{indent * 2}- c\n- d" for indent in ("  ", "   ", "    ", "\t")),
        *(f"1. a\n{indent}- b\n2. c" for indent in ("", "  ", "   ", "    ", "\t")),
        "-\ta\n\t-\tb",
        "* a\n+ b\n- c",
        "1) a\n2) b",
        "7. a\n8. b",
        "0. a\n1. b",
        "9. a\n10. b\n    - c",
        "Text\n- a\n- b",
        "Text\n1. a",
        "It was in\n2026. A good year.",
        "- a\n\n- b\n- c",
        "- a\n  - b\n\n  - c\n- d",
        "- a\nlazy\n\n  second\n\nout",
        "- a\n\n1. b",
        "1. a\n   ```\n   x\n\n     y\n   ```\n2. b",
        "1. a\n\n    ```json\n    {}\n    ```\n\n2. b",
        "- > quoted\n  > more\n- # heading",
        "Text\n```\ncode\n```\nafter",
        "~~~python\n```\n~~~",
        "````\n```\nx\n```\n````",
        "  ```\n  a\n   b\n  ```",
        "```\n\tkept\n```",
        "```\nnever closed",
        "```a `b` c```",
        "    code\n\n    more\n\ntext\n    not code",
        "Text\n> quote\nlazy\n\n> another",
        "> a\n>\n> - b\n>   ```\n>   c\n>   ```\n>> d",
        "Text\n| a | b |\n|:-|-:|\n| 1 | 2 |\n| 3 |\n| 4 | 5 | 6 |\n\nafter",
        "a | b\n--|:-:\n`x \\| y` | **z**\n# heading",
        "| a |\n| - |",
        "- a\n\n  | a | b |\n  |---|---|\n  | 1 | 2 |",
        "a | b\n--|--|--",
        "~~gone~~ and ~5 or ~6",
        "#hashtag\n\n#5 bolt\n\n####### seven",
        "# C#\n## closed ##\n   ### indented\n#",
        "Title\n=====\nTwo\nlines\n---\ntext",
        "a\n***\n_ _ _\n- - -",
        "a\\\nb  \nc   \nd\ne",
        "snake_case_name, 2*3*4, **bold**, __bold__, *a **b** c*, a * b * c",
        "**`code`**: _(x)_ and `` a`b `` and `<b>&amp;` and `a\\`",
        '\\* \\_ \\# \\< \\> \\| \\~ \\$ \\" \\a C:\\Users',
        "AT&T &amp; a < b > c",
        "[a](b.md) [c](d.md 'T') [e](<f.md>) [g](h_(i).md) ![j](k.png) [![l](m.png)](n.md)",
        "[a][Ref] [ref][] [REF] [none] [a] [ref]\n\n[ref]: x.md",
        "<https://example.com/a_b_c>",
        "<details>\n<summary>S</summary>\n\n**a**\n\n- b\n\n</details>",
        "<details><summary>S</summary>\n**literal**\n</details>",
        "<details open>\n  <summary><b>S</b></summary>\n\n  ```\n  x\n  ```\n</details>\n\nafter",
        "- a\n  <details>\n  <summary>S</summary>\n\n  *b*\n\n  </details>\n- c",
        "Text\n<div>\n\n*a*\n\n</div>",
        "<!-- a\n\n# b\n-->\ntext <!-- *c* --> <kbd>d</kbd>",
        '<img alt="a" src="b.png">\n*literal*',
        '<a href="x_y_z.md" title="*c*">d</a> e',
    ],
)
def test_reads_as_on_github(text):
    assert essence(ours(text)) == essence(ORACLE.render(text))


INDENTS = st.sampled_from(["", "", "", " ", "  ", "   ", "    ", "      "])
MARKS = st.sampled_from(["", "", "- ", "* ", "1. ", "2) ", "10. ", "> ", "-   ", "- > ", "> - "])
TEXTS = st.sampled_from(["a", "b c", "", "# h", "---", "===", "```", "~~~", "#tag"])
LINES = st.one_of(st.just(""), st.builds("{}{}{}".format, INDENTS, MARKS, TEXTS).map(str.rstrip))

# Corners where we differ from the oracle: a mark on
# a lazy line indented by four, and blank lines after an empty item or inside an unclosed fence.
DISPUTED = re.compile(
    r"(?m)^.*[-*.)>].*\n(.+\n)* {4,}[-*>#`~\d]|[-*.)]\n\n\n|[`~]\n(?s:.*)\n *[-*\d]|[`~]\n\n"
)


@settings(max_examples=400)
@given(st.lists(LINES, max_size=7).map("\n".join))
def test_any_mix_of_indents_and_marks_reads_as_on_github(text):
    assume(not DISPUTED.search(text))
    assert essence(ours(text + "\n")) == essence(ORACLE.render(text + "\n"))


def test_bare_addresses_become_links():
    assert '<a href="https://example.com/a_b_c">' in ours("See https://example.com/a_b_c.")
    assert "<a" not in ours("`https://example.com`")


def test_footnotes_link_to_their_notes():
    html = ours("A claim[^1]: so.\n\n[^1]: Its source.")
    assert 'claim<sup><a href="#note-1">1</a></sup>: so' in html
    assert '<sup><a id="note-1">1</a></sup> Its source.' in html


def test_blocks_know_their_lines():
    nodes = walk(scan("a\n\n- b\n\n  ```\n  c\n  ```\n", first_line=10))
    assert [(node.kind, node.line, node.end) for node in nodes if not node.children] == [
        ("paragraph", 10, 10),
        ("paragraph", 12, 12),
        ("fence", 14, 16),
    ]
