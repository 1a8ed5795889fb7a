"""Hiding credentials in a trace that is about to leave its owner's hands.

One secret always gets one mask, so a reader can still follow a session or see a token change. The
mask is a keyed hash, and the key dies with the process: a guess can't be checked against it.
"""

import hmac
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import quote, unquote

from sandbox.wire import jsontext
from sandbox.wire.headers import decode_value, encode_value
from sandbox.wire.protocol import VERSION_KEY
from sandbox.wire.trace import Entry, Event, HttpHead, Message, Trace
from sandbox.wire.values import MASK

#: A shorter secret, such as the token `alice`, is masked only where it stands as a secret.
MIN_ECHO = 8

_KEY = secrets.token_bytes(32)
_NAMES = (
    r"(?:(?:access|refresh|id|auth|bearer|session|api|subject|registration_access)[_-]?)?token"
    r"|(?:client_)?assertion|(?:code_)?verifier|(?:authorization|device)_code"
    r"|authorization|(?:mcp[_-])?session[_-]?id"
    # Whatever owner's name comes first, as in `GITHUB_TOKEN`. A page's token is no secret.
    r"|[\w-]{0,30}(?:(?:api|secret|private)[_-]?key|password|secret|(?<!page)(?<!next)_token)"
)
_SECRET_NAME = re.compile(_NAMES, re.IGNORECASE)
_SECRET_HEADER = re.compile(
    r"(?!mcp-param-).*(authorization|api-?key|[-_]key|token|secret|password|auth|assertion|dpop"
    r"|credentials?|session-id)"
)
#: In each pattern, the second group is the secret. For speed, each follows a text that it needs.
_IN_TEXT = [
    (needle, re.compile(pattern, re.IGNORECASE))
    for needle, pattern in (
        ("=", rf"""((?<![\w-])(?:{_NAMES})=)([^&\s"'#<>;\\]+)"""),
        ('"', rf'("(?:{_NAMES})"\s*:\s*"(?:Bearer )?)([^"\\]+)'),
        (" ", r"(\bBearer +)(?=[\w.~+/-]{0,99}\d)([\w.~+/-]{8,}+=*+)(?![\w\"])"),
        ("@", r"(://[^/\s:@]*:)([^/\s@]+)(?=@)"),
        ("eyJ", r"((?<![\w-]))(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
    )
]
_OAUTH_CODE = re.compile(r"""((?<![\w-])code=)([^&\s"'#<>;\\]+)""")
#: Too common as words to mask anywhere but in the address of a request.
_IN_QUERY = re.compile(r"([?&](?:key|auth|sig|signature)=)([^&#]+)", re.IGNORECASE)
_OAUTH_WORDS = re.compile("grant_type=|[?&](state|iss)=|callback")
_COOKIE = re.compile(r"((?:^|;)[^=;]*=)([^;]+)")
_MEMBER = re.compile(rf"({jsontext.STRING})(?:(\s*:\s*)({jsontext.STRING})?)?")
#: The protocol's own words stay, even if someone has used one as a token.
_STRUCTURAL = frozenset(
    {"jsonrpc", "method", "resultType", "type", "protocolVersion", VERSION_KEY}
    | {"accept", "content-type", "mcp-method", "mcp-protocol-version"}
)


def _mask(secret: str) -> str:
    digest = hmac.digest(_KEY, unquote(secret).encode(errors="replace"), "sha256")
    return f"masked-{digest.hex()[:8]}"


def _read(string: str) -> str:
    return str(jsontext.loads(string)) if "\\" in string else string[1:-1]


class _Masker:
    """Masks secrets where they stand, and echoes of those that it has met before."""

    def __init__(self) -> None:
        self._by_start: dict[str, set[str]] = defaultdict(set)

    def _hide(self, secret: str) -> str:
        if not secret or MASK.fullmatch(secret):
            return secret
        for form in {secret, unquote(secret), quote(secret, safe="", errors="replace")}:
            if len(form) >= MIN_ECHO:
                self._by_start[form[:MIN_ECHO]].add(form)
        return _mask(secret)

    def _hide_group(self, match: re.Match[str]) -> str:
        return match[1] + self._hide(match[2])

    def _hide_credential(self, value: str) -> str:
        scheme = re.match(r"(?i:Bearer|Basic|DPoP|Token) +|", value)
        start = scheme.end() if scheme else 0
        return value[:start] + self._hide(value[start:])

    def _echoes(self, text: str) -> str:
        starts: Iterable[str] = self._by_start
        if len(self._by_start) > 50:
            # So that a log's many secrets are not each looked for in each text.
            starts = self._by_start.keys() & {text[i : i + MIN_ECHO] for i in range(len(text))}
        likely = (self._by_start[start] for start in starts if start in text)
        found = [secret for group in likely for secret in group if secret in text]
        for secret in sorted(found, key=len, reverse=True):
            text = text.replace(secret, _mask(secret))
        return text

    def _text(self, text: str, oauth: bool) -> str:
        if oauth or _OAUTH_WORDS.search(text):
            text = _OAUTH_CODE.sub(self._hide_group, text)
        for needle, pattern in _IN_TEXT:
            if needle in text:
                text = pattern.sub(self._hide_group, text)
        return self._echoes(text)

    def _json(self, text: str, oauth: bool) -> str:
        """Only strings that change are written again, so the rest stays byte for byte."""

        def spelt(token: str, before: str, after: str) -> str:
            return token if before == after else jsontext.dumps(after)

        def member(match: re.Match[str]) -> str:
            first, colon, second = match.groups()
            name = _read(first)
            if not (colon and name.isalpha()):
                first = spelt(first, name, self._text(name, oauth))
            if second and name not in _STRUCTURAL:
                value = _read(second)
                secret = _SECRET_NAME.fullmatch(name) or (oauth and name == "code")
                hidden = self._hide_credential(value) if secret else self._text(value, oauth)
                second = spelt(second, value, hidden)
            return f"{first}{colon or ''}{second or ''}"

        return _MEMBER.sub(member, text)

    def _header(self, name: str, value: str, body: str, oauth: bool) -> str:
        if name in _STRUCTURAL:
            return value
        if name in ("cookie", "set-cookie"):
            return _COOKIE.sub(self._hide_group, value, count=name == "set-cookie")
        if name == "mcp-session-id":
            # What is not allowed in one stays, so that the linter still finds it.
            return re.sub("[!-~]+", lambda run: self._hide(run[0]), value)
        if _SECRET_HEADER.fullmatch(name):
            return self._hide_credential(value)
        if name.startswith("mcp-") and (text := decode_value(value)):
            # A mirrored value must go on agreeing with the body.
            secret = name.startswith("mcp-param-") and _mask(text) in body
            hidden = _mask(text) if secret else self._text(text, oauth)
            return value if hidden == text else hidden if text == value else encode_value(hidden)
        return self._text(value, oauth or name == "location")

    def _head(self, head: HttpHead, body: str, oauth: bool, length: int | None) -> HttpHead:
        headers = tuple(
            (name, str(length))
            if length is not None and name.lower() == "content-length"
            else (name, self._header(name.lower(), value, body, oauth))
            for name, value in head.headers
        )
        url = self._text(_IN_QUERY.sub(self._hide_group, head.url), oauth)
        return replace(head, headers=headers, url=url)

    def _message(self, message: Message) -> Message:
        oauth = message.protocol == "oauth"
        text = message.raw.decode(errors="surrogateescape")
        text = self._text(text, oauth) if message.json_error else self._json(text, oauth)
        raw = text.encode(errors="surrogateescape")
        length = None if raw == message.raw else len(raw)
        head = message.http and self._head(message.http, text, oauth, length)
        return replace(message, raw=raw, http=head, server=self._text(message.server, False))

    def _event(self, event: Event) -> Event:
        data = jsontext.loads(self._json(jsontext.dumps(dict(event.data)), False))
        text, server = self._text(event.text, False), self._text(event.server, False)
        return replace(event, text=text, data=data, server=server)

    def mask(self, entry: Entry) -> Entry:
        return self._message(entry) if isinstance(entry, Message) else self._event(entry)


def _masked(entries: list[Entry]) -> list[Entry]:
    masker = _Masker()
    # The first pass only gathers secrets, since an echo may come before its original.
    for entry in entries:
        masker.mask(entry)
    return [masker.mask(entry) for entry in entries]


def masked(entry: Entry) -> Entry:
    """The entry with its secrets masked. Only `masked_trace` can see echoes of another's."""
    return _masked([entry])[0]


def masked_trace(trace: Trace) -> Trace:
    return Trace(_masked(list(trace)))
