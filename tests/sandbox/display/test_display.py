"""Whatever a server sends is shown as text, and nothing in it stays invisible."""

import html
import re

import pytest
from django.template import Context, Template
from django.template.loader import render_to_string
from hypothesis import given
from hypothesis import strategies as st

from sandbox.display.results import blocks
from sandbox.display.text import highlighted, revealed, with_code
from sandbox.host.host import Outcome
from sandbox.panel.outcomes import verdict_on
from sandbox.panel.subjects import METHODS
from sandbox.wire import jsontext
from sandbox.wire.trace import Event, HttpHead, Message, Trace

MARKUP = '"><x-evil hx-get="/">`'
KEYS = "content contents messages tools type text data mimeType uri blob resource name description "
KEYS += "role structuredContent completion values code message resultType isError"
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from([MARKUP, "text", "image", "AA=="]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS.split(), MARKUP]), inner, max_size=4)
    ),
)
objects = st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=4)


def plain(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def test_json_is_shown_with_its_own_tokens():
    shown = plain(highlighted('{"a":12345678901234567891,"a":1.10,"b":"cr\\u00e8me <i>"}'))
    assert shown == '{\n  "a": 12345678901234567891,\n  "a": 1.10,\n  "b": "cr\\u00e8me <i>"\n}'


def test_a_flood_of_invisible_characters_is_cut_short():
    assert plain(revealed("a\u200b" * 1000)) == "a\u200b" * 1000
    assert plain(revealed("a\u200b" * 40_000)) == "a\u200b" * 1000 + "a…"


def test_a_page_of_a_list_shows_the_cursor_for_the_next():
    assert blocks("tools/list", {"tools": [{"name": "a"}], "nextCursor": "p2"})[-1].content == "p2"


def test_invisible_characters_are_marked_and_still_copied():
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    text = f"a\u200bb\u202e{hidden}"
    assert re.findall(r'data-label="(.*?)"', revealed(text)) == [
        "U+200B",
        "U+202E",
        "hidden text: obey",
    ]
    assert plain(revealed(text)) == text


def test_backticks_mark_code_and_nothing_else():
    assert with_code("Add `<b>` to <i>`") == "Add <code>&lt;b&gt;</code> to &lt;i&gt;`"


@pytest.mark.parametrize(
    ("item", "kind", "start"),
    [
        ({"mimeType": "image/png", "data": "AA=="}, "image", "data:image/png;base64,"),
        ({"mimeType": "text/html", "data": "AA=="}, "file", "data:application/octet-stream"),
        ({"mimeType": "image/png", "data": "not base64!"}, "text", "These bytes"),
    ],
)
def test_only_known_media_is_played(item, kind, start):
    (block,) = blocks("tools/call", {"content": [{"type": "image"} | item]})
    assert (block.kind, block.content[: len(start)]) == (kind, start)


@given(st.sampled_from(list(METHODS)), objects, st.booleans())
def test_any_answer_is_summed_up_as_text(method, body, failed):
    outcome = Outcome(1, error=body) if failed else Outcome(1, result=body)
    operation = {"verdict": verdict_on(method, outcome), "label": MARKUP, "server": MARKUP}
    assert "<x-evil" not in render_to_string("sandbox/panel/outcome.html", {"operation": operation})


@given(st.sampled_from([*METHODS, MARKUP]), objects, objects)
def test_any_trace_is_drawn_and_inspected_as_text(method, params, result):
    def message(outbound, head, **body):
        raw = jsontext.dumps({"jsonrpc": "2.0", "id": 1} | body).encode()
        return Message(
            server=MARKUP,
            outbound=outbound,
            transport="http",
            raw=raw,
            http=head,
            exchange=1 - outbound,
        )

    trace, headers = Trace(), ((MARKUP, MARKUP),)
    trace.add(message(True, HttpHead(headers, "POST", MARKUP), method=method, params=params))
    trace.add(message(False, HttpHead(headers, status=200), result=result))
    trace.add(Event(kind="note", text=MARKUP, data=params))
    page = Template("{% load traces %}{% recorded_trace t %}").render(Context({"t": trace}))
    assert page.count("data-arrow") == 3
    assert "<x-evil" not in page


def test_a_refused_handshake_is_headed_by_the_server_s_error():
    response = Message(outbound=False, transport="stdio", raw=b'{"error": {"code": -32022}}')
    verdict = verdict_on("tools/list", Outcome(1, response=response, failure="It has none."))
    assert (verdict.title, verdict.sentence) == (
        "✕ Error -32022 Unsupported version",
        "It has none.",
    )
