"""The masthead, search, glossary terms, Listen, the host's picture and printing."""

import re

import pytest
from playwright.sync_api import expect

from tests.lessons.samples import write
from tests.site import Site

LESSON = """\
# Jam

Boil a quince. Then wait.

```text
unspoken code
```

```mermaid
sequenceDiagram
    Cook->>Pan: stir
```

<details><summary>More</summary>

Unspoken fold.

</details>

```host
A kitchen
  client --> oven: heat
             fridge: cold
```

## Setting

It sets at `-32020` degrees, <b>not</b> `<img src=x>`.

## Quiz

### Unspoken question?

Answer: unspoken
"""
GLOSSARY = """\
---
reference: glossary
---
### Quince

A hard, yellow fruit.

```mcp
method: tools/list
```
"""
#: Stands in for a voice, and says a sentence only when the test lets it.
SPEECH = """
window.said = [];
window.voices = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
Object.defineProperty(window, "speechSynthesis", { value: Object.assign(new EventTarget(), {
  getVoices: () => voices,
  speak(utterance) { said.push(utterance.text); window.speaking = utterance; },
  cancel() { window.speaking?.onerror(); window.speaking = null; },
}) });
"""
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aids")
    course = write(folder / "course", {"jam.md": LESSON, "glossary.md": GLOSSARY})
    with Site(folder / "data", "--course", course) as running:
        yield running


def test_the_menu_and_search_work_on_a_phone_without_javascript(own, new_page):
    page = new_page(java_script_enabled=False, **PHONE)
    page.goto(f"{own.url}/lessons/jam/")
    menu = page.get_by_role("navigation", name="Site")
    expect(menu).to_be_hidden()
    page.get_by_role("button", name="Menu").tap()
    expect(menu.locator("[aria-current]")).to_have_text("Course")
    menu.get_by_role("link", name="Reference").tap()
    page.get_by_role("link", name="Glossary").tap()
    expect(page.locator("#site-menu [aria-current]")).to_have_text("Reference")
    page.get_by_role("button", name="Run").tap()
    expect(page.locator(".live")).to_contain_text("Ran just now")
    page.get_by_role("link", name="Search").tap()
    page.get_by_role("searchbox").fill("<img src=x>")
    page.keyboard.press("Enter")
    expect(page.locator(".found a")).to_contain_text("<img src=x>")
    assert page.locator("main img").count() == 0


@pytest.mark.parametrize("width", [360, 1024, 1280, 1408])
def test_the_masthead_has_room_for_its_entries(own, new_page, width):
    page = new_page(viewport={"width": width, "height": 740})
    page.goto(f"{own.url}/reference/")
    boxes = page.locator("html, .masthead, #site-menu")
    assert boxes.evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")


def test_slash_opens_search_unless_typing_and_keys_reach_a_heading(own, page):
    page.goto(f"{own.url}/lessons/jam/")
    answer = page.locator("#quiz-card").get_by_role("textbox")
    answer.press("/")
    expect(answer).to_have_value("/")
    answer.blur()
    page.keyboard.press("/")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.type("/-32020")
    expect(page.locator(".found mark")).to_have_text("-32020")
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("1 result")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{own.url}/lessons/jam/#setting")
    expect(page.get_by_role("dialog")).to_be_hidden()


@pytest.mark.parametrize("how", ["hover", "focus", "tap"])
def test_a_term_shows_its_definition(own, new_page, how):
    page = new_page(**PHONE if how == "tap" else {})
    page.goto(f"{own.url}/lessons/jam/")
    getattr(page.get_by_role("link", name="quince"), how)()
    card = page.get_by_role("tooltip")
    expect(card).to_contain_text("A hard, yellow fruit.")
    expect(card).to_be_in_viewport(ratio=1)
    if how == "tap":
        card.get_by_role("link").tap()
        expect(page).to_have_url(f"{own.url}/reference/glossary/#quince")
    else:
        page.keyboard.press("Escape")
        expect(card).to_be_hidden()


def test_listen_reads_prose_and_diagrams_and_can_pause_and_stop(own, page):
    page.add_init_script(SPEECH)
    page.goto(f"{own.url}/lessons/jam/")
    listen, spoken = page.get_by_role("button", name="Listen"), page.locator(".spoken")
    expect(listen).to_be_hidden()
    page.evaluate("voices.push({lang: 'en-GB'})")
    page.evaluate("speechSynthesis.dispatchEvent(new Event('voiceschanged'))")
    listen.click()
    page.evaluate("speaking.onend(); speaking.onend()")
    expect(spoken).to_have_text("Boil a quince. Then wait.")
    page.get_by_role("button", name="Pause").click()
    assert page.evaluate("speaking") is None
    page.get_by_role("button", name="Resume").click()
    assert page.evaluate("said") == ["Jam", "Boil a quince.", "Then wait.", "Then wait."]
    page.evaluate("while (speaking) speaking.onend()")
    said = " ".join(page.evaluate("said"))
    assert "stir" in said and "It sets at -32020" in said
    assert not re.search("(?i)unspoken|quiz|copy", said)
    expect(spoken).to_have_count(0)
    listen.click()
    page.get_by_role("button", name="Stop").click()
    assert page.evaluate("speaking") is None
    expect(listen).to_be_focused()


def test_a_server_brings_its_client_by_touch_or_keyboard_without_javascript(own, new_page):
    page = new_page(java_script_enabled=False, **PHONE)
    page.goto(f"{own.url}/lessons/jam/")
    clients = page.locator(".hosting-client:visible")
    expect(clients).to_have_count(1)
    page.get_by_text("fridge").tap()
    expect(clients).to_have_count(2)
    page.get_by_role("checkbox", name="oven").press("Space")
    expect(clients).to_have_count(1)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_cheat_sheet_prints_on_one_page(site, page, paper):
    page.goto(f"{site.url}/reference/cheat-sheet/")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def test_the_first_lessons_traffic_draws_no_linter_flag(site, page):
    page.goto(f"{site.url}/lessons/why-mcp/")
    expect(page.locator(".live .row", has_text=re.compile(r"\d+ tools"))).to_be_visible()
    expect(page.locator(".live .flag")).to_have_count(0)
