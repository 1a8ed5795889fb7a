"""The site's own address: for its host, which calls the bundled servers, and for people."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings


def in_url(host: str) -> str:
    """A host as a URL spells it: an IPv6 address goes in brackets."""
    return f"[{host}]" if ":" in host else host


def own_url(scope: Mapping[str, Any]) -> str:
    """The socket at which a connection really arrived. No header has a say in it."""
    host, port = scope["server"]
    return f"http://{in_url(host.removeprefix('::ffff:'))}:{port}"


def public_url(host_header: str) -> str:
    """The site's address as a visitor knows it. The guard has already vetted their Host."""
    return settings.PUBLIC_URL or f"http://{host_header}"
