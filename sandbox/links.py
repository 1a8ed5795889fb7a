"""Links into the sandbox. A link fills in the editor, and never sends anything."""

from urllib.parse import urlencode

from sandbox.wire import jsontext
from sandbox.wire.trace import Trace

#: Servers and proxies refuse much longer addresses.
MAX_LENGTH = 6000

_ADDED_ON_SENDING = {"host", "content-length", "authorization"}


def edit_url(trace: Trace) -> str:
    """Opens the trace's last request in the raw editor."""
    sent = [m for m in trace.messages() if m.outbound and m.raw and m.protocol == "mcp"]
    if not sent:
        return "/sandbox/"
    message = sent[-1]
    query = {"server": message.server}
    if message.http:
        pairs = message.http.headers
        lines = (f"{key}: {value}" for key, value in pairs if key.lower() not in _ADDED_ON_SENDING)
        editor = {"headers": "\n".join(lines), "body": jsontext.pretty(message.text)}
    else:
        query["transport"] = "stdio"
        editor = {"body": message.text}
    whole = f"/sandbox/?{urlencode(query | editor)}"
    return whole if len(whole) <= MAX_LENGTH else f"/sandbox/?{urlencode(query)}"
