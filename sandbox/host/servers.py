"""Where a server is and how to reach it: bundled, typed by the owner, or from a server list."""

import base64
import json
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import httpx

from reference_server import catalog
from sandbox.host.requests import Refused
from sandbox.host.sendable import check_headers
from sandbox.wire import jsontext
from sandbox.wire.trace import Headers

#: As VS Code and some other hosts write one: ${API_KEY}, ${input:token}.
_VARIABLE = re.compile(r"\$\{[\w:.-]+\}")


class ServerListError(Refused):
    """A server is described wrongly. The message says how, in words fit to show."""


@dataclass(frozen=True)
class HttpServer:
    name: str
    url: str
    headers: Headers = field(default=(), repr=False)
    #: Whose `headers` are. A learner's appear in drafts, the owner's only in the trace, and an
    #: operator's nowhere.
    headers_from: Literal["learner", "owner", "operator"] = "operator"
    #: Set only for the vault: the user who signs in there, with the suffix that keeps them apart.
    sign_in: str = field(default="", repr=False)

    @property
    def is_bundled(self) -> bool:
        return self.headers_from == "learner"

    @property
    def user(self) -> str:
        """The name in `sign_in`, which is safe to show."""
        return self.sign_in.partition(".")[0]


@dataclass(frozen=True)
class StdioServer:
    name: str
    command: tuple[str, ...] = field(repr=False)
    env: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    cwd: str | None = None
    #: The bundled server that `command` runs, if it does, which can start faster by a fork.
    bundled: str | None = None


Server = HttpServer | StdioServer


def bundled(
    name: str, *, base_url: str, user: str, transport: str = "http", fault: str | None = None
) -> Server:
    """One of our own servers. `user` is the whole bearer token.

    Over HTTP, `broken` keeps one fault for each token, so this call replaces that user's last.
    """
    try:
        entry = catalog.find(name)
        if fault:
            catalog.find_fault(fault, "stdio" if transport == "stdio" else "http")
    except catalog.ChoiceError as error:
        raise ServerListError(str(error)) from None
    if fault and name != "broken":
        raise ServerListError(f"Only the broken server takes a fault, and {name} does not.")
    if transport != "stdio":
        if name == "vault":
            return HttpServer(name, base_url.rstrip("/") + entry.path, (), "learner", user)
        if name == "broken":
            catalog.choose_fault(user, fault)
        headers = (("Authorization", f"Bearer {user}"),)
        return HttpServer(name, base_url.rstrip("/") + entry.path, headers, "learner")
    if not entry.stdio:
        raise ServerListError(f"The {name} server does not run over stdio. Use HTTP.")
    env = {catalog.USER_VARIABLE: user} | ({catalog.FAULT_VARIABLE: fault} if fault else {})
    command = (sys.executable, "-m", "reference_server", name)
    return StdioServer(name, command, tuple(env.items()), bundled=name)


def typed(name: str, url: str, token: str = "") -> HttpServer:
    """A server whose address the owner typed. The token may come with or without `Bearer`."""
    token = token.strip()
    if token.lower().startswith("bearer "):
        token = token[len("bearer ") :].strip()
    headers = (("Authorization", f"Bearer {token}"),) if token else ()
    return http_server(name, url, headers, "owner")


def http_server(
    name: str, url: str, headers: Headers, headers_from: Literal["owner", "operator"]
) -> HttpServer:
    """A server at an address that a person wrote, checked now so that sending can't fail on it."""
    try:
        address = httpx.URL(url.strip())
        usable = address.scheme in ("http", "https") and address.host and "%" not in address.host
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    # httpx would take port 0 for the scheme's usual one.
    if not usable or not (address.port is None or 0 < address.port < 65536):
        raise ServerListError(
            "That is not a server's address. It must start with http:// or https://, "
            "as in http://127.0.0.1:3000/mcp."
        )
    if address.userinfo and all(key.lower() != "authorization" for key, _ in headers):
        login = base64.b64encode(f"{address.username}:{address.password}".encode()).decode()
        headers = (*headers, ("Authorization", f"Basic {login}"))
    try:
        headers = check_headers(headers)
    except Refused as error:
        raise ServerListError(str(error)) from None
    return HttpServer(
        name, str(address.copy_with(userinfo=b"", fragment=None)), headers, headers_from
    )


def read_server_list(path: str | Path) -> list[Server]:
    """The servers in a desktop host's `mcpServers` file, less those marked as disabled."""
    try:
        data = Path(path).read_bytes()
        text = data.decode(json.detect_encoding(data))
        document = jsontext.loads(text) if text.strip() else None
    except OSError as error:
        raise ServerListError(f"{path} can't be read: {error.strerror}.") from None
    except UnicodeError:
        raise ServerListError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except jsontext.NotJson as error:
        raise ServerListError(
            f"{path} is not JSON: {error}. Remove any comment, code fence or trailing comma, "
            "and double each backslash in a path."
        ) from None
    # VS Code calls the same object `servers`.
    section = "servers" if jsontext.dig(document, "mcpServers") is None else "mcpServers"
    entries = jsontext.dig(document, section)
    if not isinstance(entries, dict):
        raise ServerListError(
            f'{path} lists no servers. It should look like {{"mcpServers": {{"name": {{…}}}}}}.'
        )
    keys = Counter(token.path for token in jsontext.tokens(text) if token.kind == "key")
    if twice := [
        key for key, count in keys.items() if count > 1 and section == key[0] and len(key) <= 2
    ]:
        raise ServerListError(f"{path} has “{twice[0][-1]}” twice. Rename or remove one.")
    servers = []
    for name, entry in entries.items():
        try:
            if not _is_disabled(entry):
                servers.append(_listed(name, entry))
        except ServerListError as error:
            raise ServerListError(f"{path}, server “{name}”: {error}") from None
    return servers


def _is_disabled(entry: Any) -> bool:
    disabled = jsontext.dig(entry, "disabled")
    if not isinstance(disabled, bool | None):
        raise ServerListError("`disabled` must be true or false, without quotes.")
    return bool(disabled)


def _listed(name: str, entry: Any) -> Server:
    url = jsontext.dig(entry, "url") or jsontext.dig(entry, "serverUrl")
    command = jsontext.dig(entry, "command")
    if not name.strip():
        raise ServerListError("Give it a name.")
    if bool(url) == bool(command):
        raise ServerListError("Give it either a `command` or a `url`.")
    if url:
        return http_server(name, _text(url, "url"), _pairs(entry, "headers"), "operator")
    arguments = entry.get("args") or []
    if not isinstance(arguments, list):
        raise ServerListError('`args` must be a list, such as ["server.py"].')
    words = (_text(command, "command").strip(), *(_text(word, "args") for word in arguments))
    cwd = _text(entry["cwd"], "cwd") if entry.get("cwd") else None
    return StdioServer(name, words, _pairs(entry, "env"), cwd)


def _pairs(entry: dict[str, Any], key: str) -> tuple[tuple[str, str], ...]:
    pairs = entry.get(key) or {}
    if not isinstance(pairs, dict):
        raise ServerListError(f"`{key}` must be an object of names and values.")
    return tuple((name, _text(value, key)) for name, value in pairs.items() if value is not None)


def _text(value: Any, key: str) -> str:
    """People leave the quotes off a port or a flag, and mean the same."""
    if isinstance(value, int):
        return jsontext.dumps(value)
    if isinstance(value, float):
        raise ServerListError(f"Put the number in `{key}` in quotes, or 3.10 would become 3.1.")
    if not isinstance(value, str) or "\0" in value:
        raise ServerListError(f"`{key}` holds something that is not text.")
    if variable := _VARIABLE.search(value):
        raise ServerListError(
            f"`{key}` holds {variable[0]}, which Wirelab does not fill in. Write the value itself."
        )
    return value
