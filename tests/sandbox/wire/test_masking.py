from dataclasses import replace

import pytest

from sandbox.wire import codec
from sandbox.wire.headers import decode_value, encode_value
from sandbox.wire.lint import lint
from sandbox.wire.lint.samples.kit import (
    answer,
    call,
    client,
    listing,
    post,
    reply,
    request,
    server,
    taking,
    tool,
    trace_of,
)
from sandbox.wire.masking import masked, masked_trace
from sandbox.wire.trace import Event, HttpHead

SECRET = "s3cr3t-Value"


def oauth(message):
    return replace(message, protocol="oauth")


def visiting(url):
    return replace(post(call()), http=HttpHead(method="GET", url=url))


PLACES = {
    "bearer": post(call(), {"authorization": f"Bearer {SECRET}"}),
    "bare authorization": post(call(), {"Authorization": SECRET}),
    "API key": post(call(), {"X-API-Key": SECRET}),
    "cookie": post(call(), {"Cookie": f"a=1; sid={SECRET}"}),
    "new cookie": reply(None, headers={"Set-Cookie": f"sid={SECRET}; Path=/"}),
    "session": reply(None, headers={"Mcp-Session-Id": SECRET}),
    "redirect": reply(None, 302, {"Location": f"http://h/back?code={SECRET}"}),
    "query": visiting(f"http://h/mcp?a=1&access_token={SECRET}"),
    "key in a query": visiting(f"http://h/mcp?key={SECRET}"),
    "vendor's key in a query": visiting(f"http://h/mcp?pantryApiKey={SECRET}"),
    "variable": server(f"GITHUB_TOKEN={SECRET}".encode()),
    "named argument": call(arguments={"dbPassword": SECRET}),
    "old session": visiting(f"http://h/messages?session_id={SECRET}"),
    "user info": visiting(f"http://ada:{SECRET}@h/mcp"),
    "form code": oauth(post(client(f"code={SECRET}&a=b".encode()))),
    "form verifier": oauth(post(client(f"a=b&code_verifier={SECRET}".encode()))),
    "token response": oauth(reply(server({"refresh_token": SECRET}))),
    "argument": call(arguments={"apiKey": SECRET}),
    "JSON within text": answer(content=[{"type": "text", "text": f'{{"token": "{SECRET}"}}'}]),
    "broken JSON": client(f'{{"client_secret": "{SECRET}",'.encode()),
    "stderr": Event(kind="stderr", text=f"got Bearer {SECRET}"),
    "event data": Event(kind="note", text="Signed in.", data={"access_token": SECRET}),
}


def test_a_token_that_only_marks_a_place_stays():
    message = call(arguments={"page_token": SECRET, "key": SECRET}, meta={"progressToken": SECRET})
    assert masked(message) == message


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_masked_once_and_for_all_in(place):
    safe = masked(PLACES[place])
    assert SECRET not in codec.encode(safe)
    assert "masked-" in codec.encode(safe)
    assert masked(safe) == safe


def test_an_echo_is_masked_even_before_its_original_or_escaped():
    escaped = client(call(arguments={"note": SECRET}).raw.replace(b"-V", b"\\u002dV"))
    safe = masked_trace(trace_of([escaped, PLACES["bearer"]]))
    assert f"Bearer {safe[1].params['arguments']['note']}" == safe[2].http.get("authorization")


def test_echoes_are_found_among_many_secrets():
    script = [post(call(), {"Authorization": f"Bearer {n:04}-secret"}) for n in range(80)]
    safe = masked_trace(trace_of([*script, server(b"saw 0077-secret")]))
    assert safe[81].text == "saw " + safe[78].http.get("authorization").removeprefix("Bearer ")


def test_sessions_can_still_be_told_apart():
    ids = [masked(reply(None, headers={"Mcp-Session-Id": s})).http.headers for s in "aab"]
    assert ids[0] == ids[1] != ids[2]


def test_everything_else_stays_byte_for_byte():
    raw = b'{ "a":1.50, "a":"\\u00e9 alice", "code":"x=1", "progressToken":"p", "b":"\xff" }'
    challenge = 'Bearer resource_metadata="http://h/x1", error="invalid_token"'
    message = post(client(raw), {"Authorization": "Bearer alice", "WWW-Authenticate": challenge})
    safe = masked(message)
    assert safe.raw == raw
    assert safe.http.get("www-authenticate") == challenge
    assert "alice" not in safe.http.get("authorization")


def test_masking_raises_no_false_alarm_about_schemas_or_mirrored_headers():
    pin = {"type": "string", "maxLength": 4, "x-mcp-header": "Pin"}
    first, page = listing(tool(inputSchema=taking(password=pin)))
    trace = trace_of(
        [
            post(first),
            reply(page),
            post(call(2, arguments={"password": "é12"}), {"Mcp-Param-Pin": encode_value("é12")}),
            post(request("resources/read", 3, uri=f"jar://é?token={SECRET}")),
        ]
    )
    safe = masked_trace(trace)
    assert lint(safe) == lint(trace) == []
    assert SECRET not in decode_value(safe[4].http.get("mcp-name"))
