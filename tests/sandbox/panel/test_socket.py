"""The panel's socket, used without the page: it must not trust what the page would have sent."""

import pytest

from tests.sandbox.panel.client import panel


def test_only_the_owner_may_give_an_address(site):
    with panel(site) as ask:
        refused = ask({"do": "add_url", "url": f"{site.url}/mcp"}, until="refusal")
        assert "Only this site’s owner" in refused


def test_a_command_or_an_address_cannot_ride_along_with_a_name(site):
    extras = {"url": f"{site.url}/servers/email/mcp", "command": "true", "transport": "http"}
    with panel(site) as ask:
        ask({"do": "configure", "server": "demo", "user": "bob"} | extras, until='"bob" selected')
        assert "get_weather" in ask({"do": "survey", "kind": "tools"}, until="Pick one")


@pytest.mark.parametrize(
    "message",
    [
        "not json",
        "[]",
        {"do": "__init__"},
        {"do": ["send"]},
        {"do": "inspect", "seq": "7"},
        {"do": "edit", "seq": "-1"},
        {"do": "add", "server": "../demo"},
        {"do": "add_url", "url": "http://["},
        {"do": "watch", "server": "nope"},
        {"do": "configure", "server": "demo", "transport": "pigeon"},
        {"do": "send", "server": "email", "method": "tools/list"},
        {"do": "send", "server": "demo", "method": "nope"},
        {"do": "spoil", "server": "demo", "mistake": "null-id", "body": "{"},
        {"do": "send_raw", "server": "demo", "http_method": "GET /x HTTP/1.1"},
    ],
)
def test_a_bad_message_gets_a_sentence_and_the_socket_goes_on(site, message):
    with panel(site) as ask:
        assert 'class="notice danger"' in ask(message, until="refusal")
        assert "get_weather" in ask({"do": "survey", "kind": "tools"}, until="Pick one")
