"""An HTTP request as code to paste. It sends the same bytes, and so it keeps any token."""

import re
import shlex

from sandbox.wire.headers import is_token
from sandbox.wire.trace import HttpHead, Message

#: Headers that belong to the connection, which the tool that runs the snippet makes for itself.
_AUTOMATIC = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
#: Linux takes no longer argument than 128 KiB.
_MAX_ARGUMENT = 100_000
_UNSENDABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def _head(message: Message) -> HttpHead:
    if not (message.outbound and message.http):
        raise ValueError("Only an HTTP request can be copied as code.")
    return message.http


def _headers(head: HttpHead) -> list[tuple[str, str]]:
    """Those to send. An imported log may hold some that HTTP can't carry."""
    return [
        (name, value)
        for name, value in head.headers
        if name.lower() not in _AUTOMATIC and is_token(name) and not _UNSENDABLE.search(value)
    ]


def _plain_text(raw: bytes) -> str | None:
    """The bytes as text, if that would survive a clipboard and a terminal."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        return None
    return text if text.replace("\n", "").isprintable() else None


def _printf(raw: bytes) -> str:
    escaped = re.sub(rb"[^ -~]|[%\\']|^-", lambda byte: b"\\%03o" % byte[0][0], raw)
    return f"printf '{escaped.decode()}'"


def _shell_word(text: str) -> str:
    return shlex.quote(text) if text.isprintable() else f'"$({_printf(text.encode())})"'


def as_curl(message: Message) -> str:
    """A command for a POSIX shell."""
    head = _head(message)
    first = ["curl", "--include", "--no-buffer"]
    if re.search(r"[][{}]", head.url):
        first.append("--globoff")
    if head.method == "HEAD":
        first.append("--head")
    elif head.method != ("POST" if message.raw else "GET"):
        first += ["--request", _shell_word(head.method)]
    if head.url.startswith("-"):
        first.append("--url")
    lines = [" ".join([*first, _shell_word(head.url)])]
    # To curl, `Name;` is an empty header, and `Name:` takes away one that it would add.
    headers = [
        f"{name}: {value}" if value.strip() else f"{name};" for name, value in _headers(head)
    ]
    defaults = ("Accept", "Content-Type") if message.raw else ("Accept",)
    headers += [f"{name}:" for name in defaults if head.get(name) is None]
    lines += [f"--header {_shell_word(header)}" for header in headers]
    text = _plain_text(message.raw)
    if text is None or len(message.raw) > _MAX_ARGUMENT:
        lines = [f"{_printf(message.raw)} |", *lines, "--data-binary @-"]
    elif text:
        lines.append(f"--data-raw {shlex.quote(text)}")
    return " \\\n  ".join(lines)


def _python_body(raw: bytes) -> str:
    text = _plain_text(raw)
    if text is None:
        return repr(raw)
    lines = [repr(line) for line in text.splitlines(keepends=True)]
    if len(lines) > 1:
        return "(\n" + "".join(f"        {line}\n" for line in lines) + "    )"
    return repr(text)


def as_python(message: Message) -> str:
    """A script that needs only httpx."""
    head = _head(message)
    pairs = [(name, value if value.isascii() else value.encode()) for name, value in _headers(head)]
    return "\n".join(
        [
            "import httpx",
            "",
            "request = httpx.Request(",
            f"    {head.method!r},",
            f"    {head.url!r},",
            "    headers=[",
            *(f"        {pair!r}," for pair in pairs),
            "    ],",
            f"    content={_python_body(message.raw)},",
            ")",
            "with httpx.Client(timeout=None) as client:",
            "    response = client.send(request, stream=True)",
            "    print(response.status_code, response.reason_phrase)",
            "    for line in response.iter_lines():",
            "        print(line)",
            "",
        ]
    )
