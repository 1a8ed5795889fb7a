"""Driving the panel as a learner does."""

import re

from playwright.sync_api import expect


class Panel:
    def __init__(self, page, site, query=""):
        self.page = page
        self.outcome = page.locator("#outcome")
        self.inspector = page.locator("#inspector")
        self.arrows = page.locator("#rows [data-arrow]")
        self.requests = page.locator("#rows [data-arrow=request]")
        page.goto(f"{site.url}/sandbox/?{query}")
        expect(page.locator("#send")).to_be_visible()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def field(self, name):
        return self.page.get_by_label(name, exact=True)

    def add(self, server):
        self.press("Add a server")
        self.page.locator(f"#gallery [data-server='{server}']").click()
        expect(self.page.locator("#composer .target code")).to_have_text(server)

    def configure(self, **choices):
        if not self.page.locator("#set-era").is_visible():
            self.page.get_by_text("Connection", exact=True).click()
        for name, value in choices.items():
            self.page.locator(f"#set-{name}").select_option(value)
            expect(self.page.locator(f"#set-{name} option[selected]")).to_have_attribute(
                "value", value
            )

    def pick(self, label):
        self.page.locator("#offers").get_by_text(label, exact=True).click()
        expect(self.page.locator("#offers [aria-current] code")).to_have_text(label)

    def method(self, name):
        self.field("Method").select_option(name)
        expect(self.page.locator("#method option[selected]")).to_have_text(name)

    def call(self, label, consent="Allow", **arguments):
        self.pick(label)
        for name, value in arguments.items():
            self.field(name).fill(value)
        self.press("Send")
        self.press(consent)

    def last_request(self):
        """Open the newest request's arrow, and give the inspector."""
        self.page.locator("#rows .row:has([data-arrow=request])").last.click()
        expect(self.inspector).to_contain_text("Host →")
        return self.inspector

    def hold_flight(self):
        """Gives the reservation's id."""
        self.call("hold_flight", flight_id="WL101")
        expect(self.outcome).to_contain_text("reservation_id")
        return re.search(r'"reservation_id": "(.+?)"', self.outcome.inner_text())[1]
