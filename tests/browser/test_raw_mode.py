"""Breaking messages on purpose, and being told why."""

import pytest
from playwright.sync_api import expect

from tests.browser.panel import Panel


@pytest.fixture
def editor(page, site):
    panel = Panel(page, site, "server=demo&tool=greet")
    panel.field("name").fill("Ana")
    panel.press("Raw")
    expect(page.locator("#raw-body")).to_contain_text('"Ana"')
    return panel


@pytest.mark.parametrize(
    ("mistake", "answer"),
    [
        ("Leave out _meta", "-32602"),
        ("Wrong Mcp-Name", "-32020"),
        ("Unknown version", "-32022"),
        ("Null id", "-32600"),
        ("Send a batch", "-32600"),
        ("Wrong Accept", "406"),
    ],
)
def test_each_classic_mistake_is_refused(page, editor, mistake, answer):
    editor.press("Break it")
    editor.press(mistake)
    expect(page.locator("#composer")).to_contain_text("Broken on purpose")
    editor.press("Send")
    expect(editor.inspector).to_contain_text(answer)
    if mistake != "Unknown version":  # Asking for any version is legal.
        expect(editor.outcome).to_contain_text("The client’s fault")
        page.locator(".row:has(.flag.must)").click()
        expect(editor.inspector).to_contain_text("The client’s fault")


def test_the_body_goes_byte_for_byte_and_can_be_edited_again(page, editor):
    body = '\n{"a":1,  "a":2e0, "<img src=x onerror=alert(1)>": crème'
    page.locator("#raw-body").fill(body)
    editor.press("Send")
    expect(editor.outcome).to_contain_text("-32700")
    page.locator("#raw-body").fill("something else")
    editor.press("Edit request")
    expect(page.locator("#raw-body")).to_have_value(body)
    page.locator(".row").first.click()
    expect(editor.inspector).to_contain_text(f"Content-Length: {len(body.encode())}")
    expect(editor.inspector.locator("img")).to_have_count(0)


@pytest.mark.parametrize("line", ["No colon", "Bad Name: 1", "Host: elsewhere.example"])
def test_a_header_that_cannot_go_is_refused_and_the_draft_is_kept(page, editor, line):
    page.locator("#raw-headers").fill(line)
    editor.press("Send")
    expect(page.locator("#refusal")).to_contain_text("eader")
    expect(editor.arrows).to_have_count(0)
    expect(page.locator("#raw-headers")).to_have_value(line)


def test_the_form_comes_back_as_it_was_left(editor):
    editor.press("Form")
    expect(editor.field("name")).to_have_value("Ana")


def test_a_field_and_a_header_explain_themselves(editor):
    editor.press("Send")
    expect(editor.outcome).to_contain_text("Hello, Ana!")
    inspector = editor.last_request()
    for name in ("Mcp-Method", '"jsonrpc"'):
        term = inspector.locator(".wire [title]", has_text=name)
        term.click()
        sentence = term.get_attribute("title").replace("`", "")
        expect(inspector.locator(".explanation")).to_contain_text(sentence)


def test_the_diagram_is_walked_by_keyboard(page, editor):
    editor.press("Send")
    expect(editor.inspector).to_contain_text("200 OK")
    page.locator('.row[tabindex="0"]').focus()
    page.keyboard.press("ArrowUp")
    expect(editor.inspector).to_contain_text("POST http://127.0.0.1")


def test_a_long_trace_is_still_followed_and_walked_from_end_to_end(page, site):
    panel = Panel(page, site, "server=demo&tool=count_slowly")
    panel.field("to").fill("100")
    panel.field("delay_ms").fill("0")
    panel.press("Send")
    panel.press("Allow")
    expect(page.locator(".sheaf")).to_have_count(1)
    expect(page.locator(".row").last).to_be_in_viewport()
    page.locator(".row", has_text="progress 47/100").click()
    page.keyboard.press("ArrowDown")
    expect(panel.inspector).to_contain_text("Counted to 48")
    page.keyboard.press("Home")
    expect(page.locator(".row[aria-current]")).to_contain_text("Call count_slowly")
