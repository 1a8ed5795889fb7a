import os

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.chromium import launch

expect.set_options(timeout=15_000)


# Not for the whole run: Playwright keeps an event loop going in this thread, which async tests and
# Django's ORM both object to.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch(playwright)
        except Error:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("No Chromium was found, so the browser tests did not run.")
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens a page as a new visitor. A script error or a breach of the CSP fails the test."""
    contexts, errors = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on("console", note)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()
