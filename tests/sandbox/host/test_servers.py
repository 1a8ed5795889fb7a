import json

import pytest

from sandbox.host.servers import (
    HttpServer,
    ServerListError,
    StdioServer,
    bundled,
    read_server_list,
    typed,
)

LISTED = {
    "café": {"command": "npx", "args": ["-y", "server", 3000], "env": {"DEBUG": True}},
    "remote": {"type": "http", "url": "https://mcp.example/mcp", "headers": {"X-Key": "k"}},
    "off": {"command": "old", "disabled": True},
}


@pytest.mark.parametrize("section", ["mcpServers", "servers"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_server_list_reads_the_same_however_it_was_saved(tmp_path, section, encoding):
    text = json.dumps({section: LISTED, "theme": "dark"}, indent=2, ensure_ascii=False)
    (tmp_path / "list").write_text(text, encoding, newline="\r\n")
    assert read_server_list(tmp_path / "list") == [
        StdioServer("café", ("npx", "-y", "server", "3000"), (("DEBUG", "true"),)),
        HttpServer("remote", "https://mcp.example/mcp", (("X-Key", "k"),), "operator"),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"mcpServers": {},}', "line 1"),
        ("[]", "lists no servers"),
        ('{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}', "“a” twice"),
        ('{"mcpServers": {"a": "npx"}}', "“a”: Give it either"),
        ('{"mcpServers": {"a": {"command": "x", "args": "-y z"}}}', "must be a list"),
        ('{"mcpServers": {"a": {"command": "x", "env": ["A=1"]}}}', "must be an object"),
        ('{"mcpServers": {"a": {"url": "mcp.example"}}}', "http://"),
        (r'{"mcpServers": {"a": {"command": "C:\Users\x.exe"}}}', "double each backslash"),
        ('{"mcpServers": {"a": {"command": "uv", "args": ["-p", 3.10]}}}', "in quotes"),
        ('{"mcpServers": {"a": {"command": "x", "disabled": "true"}}}', "without quotes"),
        ('{"servers": {"a": {"command": "x", "env": {"K": "${input:key}"}}}}', "does not fill in"),
        (r'{"mcpServers": {"a": {"command": "x\u0000"}}}', "not text"),
    ],
)
def test_a_faulty_list_names_its_fault(tmp_path, text, words):
    (tmp_path / "list").write_text(text)
    with pytest.raises(ServerListError, match=words):
        read_server_list(tmp_path / "list")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost:3000",
        "file:///etc/hosts",
        "http://",
        "http://a:99999/",
        "http://a:0/",
        "http://a b/",
        "http://[",
        "http://xn--/",
    ],
)
def test_a_typed_address_must_be_http(url):
    with pytest.raises(ServerListError):
        typed("mine", url)


def test_pasted_space_and_a_repeated_bearer_are_forgiven():
    server = typed("mine", " http://mcp.example/mcp#top\n", " Bearer abc\n")
    assert (server.url, server.headers) == (
        "http://mcp.example/mcp",
        (("Authorization", "Bearer abc"),),
    )


def test_a_login_in_the_address_becomes_a_header():
    server = typed("mine", "http://a:b@mcp.example/mcp")
    assert (server.url, server.headers) == (
        "http://mcp.example/mcp",
        (("Authorization", "Basic YTpi"),),
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [("nope", {}), ("legacy-sse", {"transport": "stdio"}), ("demo", {"fault": "hangs"})],
)
def test_a_bundled_server_that_does_not_exist_is_refused(name, options):
    with pytest.raises(ServerListError):
        bundled(name, base_url="http://site.example", user="alice", **options)
