"""What only a browser can tell: where the text really falls."""

import os
import shutil
from importlib.resources import files

import pytest
from playwright.sync_api import sync_playwright

from sandbox.wire.diagram import TraceDrawing, inline_svg, parse_mermaid
from tests.sandbox.wire.diagram.samples import EVERYTHING, WORDY
from tests.sandbox.wire.diagram.traces import travel, weather

CSS = (files("sandbox.wire.diagram") / "static" / "diagram.css").read_text()
FONTS = ["DejaVu Sans, Verdana", "Liberation Sans, Arial", "system-ui"]

#: The labels that leave their picture or touch another label.
MISPLACED = """() => [...document.querySelectorAll("svg.seq")].flatMap(svg => {
  const edge = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")]
    .map(t => [t.textContent, t.getBoundingClientRect()]);
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  return texts.filter(([, box], n) =>
    box.left < edge.left - 1 || box.right > edge.right + 1
    || box.top < edge.top - 1 || box.bottom > edge.bottom + 1
    || texts.slice(0, n).some(([, other]) => overlap(box, other))
  ).map(([words]) => words);
})"""


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which(playwright.chromium.executable_path)
        if not path and not os.environ.get("CI"):
            pytest.skip("No Chromium is installed.")
        yield playwright.chromium.launch(executable_path=path).new_page()


def show(page, markup, width, font=FONTS[0]):
    page.set_viewport_size({"width": width, "height": 600})
    tokens = f":root {{ --font: {font}; --mono: monospace }} body {{ margin: 0 }}"
    page.set_content(f"<!doctype html><style>{tokens}{CSS}</style>{markup}")


def live(trace):
    drawing = TraceDrawing(people=True)
    rows = "".join(f"<div>{drawing.add(entry).svg}</div>" for entry in trace)
    return f'<div class="trace"><div class="trace-head">{drawing.head()}</div>{rows}</div>'


@pytest.mark.parametrize("font", FONTS)
def test_no_label_is_clipped_or_overlaps_another(page, font):
    trace = travel()
    for words in ("W" * 99, "many mmm words " * 9, "Щи " * 40, "天気" * 40, "🌦️" * 40):
        trace.event("failure", words)
        trace.answer(trace.send(words, server=words), error={"code": words})
    trace.event("say", "m" * 200)
    figures = "".join(inline_svg(parse_mermaid(text)) for text in (EVERYTHING, WORDY))
    show(page, figures + live(trace) + live(weather()), 330, font)
    assert page.evaluate(MISPLACED) == []


@pytest.mark.parametrize(("trace", "width"), [(weather, 330), (weather, 700), (travel, 640)])
def test_strips_fill_their_pane_without_scrolling(page, trace, width):
    show(page, live(trace()), width)
    widths = "[...document.querySelectorAll('.strip')].map(s => s.getBoundingClientRect().width)"
    assert {round(found) for found in page.evaluate(widths)} == {width}
    assert page.evaluate("document.documentElement.scrollWidth") == width
