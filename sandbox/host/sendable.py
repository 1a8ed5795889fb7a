"""What the host refuses to send: what HTTP can't carry, and what could go somewhere else."""

import re

from sandbox.host import limits
from sandbox.host.requests import RawRequest, Refused
from sandbox.wire.trace import Headers

HTTP_METHODS = ("POST", "GET", "DELETE", "PUT", "PATCH", "HEAD", "OPTIONS")

_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_VALUE = re.compile(r"[\t -~]*")
_FRAMING = re.compile(r"content-length|transfer-encoding|te|trailer|connection|upgrade|expect")
_ROUTING = re.compile(
    r"host|forwarded|destination|x-host|x-real-ip|x-rewrite-url|x-script-name"
    r"|(proxy|x-forwarded|x-original|x-envoy|x-http|x-method)-.*"
)


def check_headers(headers: Headers) -> Headers:
    """The headers as they will travel: HTTP drops the space around a value."""
    for name, value in headers:
        if not _NAME.fullmatch(name):
            raise Refused(
                f"HTTP can't carry a header named {name!r}. "
                "Use letters, digits and hyphens, with no spaces."
            )
        if not _VALUE.fullmatch(value):
            raise Refused(
                f"HTTP can't carry the value of {name}: a header holds one line of printable "
                "ASCII. MCP writes any other text in Base64, as =?base64?…?=."
            )
        # Gateways in the CGI tradition read an underscore as a hyphen.
        spelling = name.lower().replace("_", "-")
        if _FRAMING.fullmatch(spelling):
            raise Refused(
                f"{name} decides where one HTTP message ends and the next begins, "
                "so the host manages it. Remove that header."
            )
        if _ROUTING.fullmatch(spelling):
            raise Refused(
                f"{name} tells a proxy where a request comes from or should go, and this one may "
                "go only to the chosen server. Remove that header."
            )
    if sum(len(name) + len(value) for name, value in headers) > limits.HEADER_BYTES:
        raise Refused(f"The headers are over {limits.HEADER_BYTES // 1024} KB. Shorten them.")
    return tuple((name, value.strip()) for name, value in headers)


def check_size(raw: RawRequest) -> None:
    if len(raw.body) > limits.MESSAGE_BYTES:
        megabytes = limits.MESSAGE_BYTES // limits.MEGABYTE
        raise Refused(f"The body is over {megabytes} MB. Send a smaller one.")


def check_http(raw: RawRequest) -> Headers:
    """Returns the headers as they will travel."""
    if raw.http_method not in HTTP_METHODS:
        raise Refused(
            f"The host does not send the HTTP method {raw.http_method!r}. "
            f"Choose from {', '.join(HTTP_METHODS)}."
        )
    return check_headers(raw.headers)
