"""Where a server's metadata and redirects may send the host.

The vault may send it only to the vault. The owner's server may send it to its own origin, to
public https addresses, and to private ones of the kind that it is at itself. No other server is
ever authorised with, so no learner can make the host fetch an address.
"""

import asyncio
import ipaddress
import socket

import httpx

from reference_server.authorization.lab import ISSUER_PATH
from sandbox.host.servers import HttpServer

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


async def addresses_of(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(each[4][0]) for each in found]


def _kind(text: str) -> str:
    address = ipaddress.ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_loopback:
        return "loopback"
    if address.is_link_local or address.is_unspecified or address.is_multicast:
        return "special"
    return "public" if address.is_global else "private"


async def objection(server: HttpServer, url: httpx.URL) -> str | None:
    """Why the host will not go there, as the end of a sentence."""
    home = httpx.URL(server.url)
    at_home = (url.scheme, url.netloc) == (home.scheme, home.netloc)
    if url.userinfo:
        return "it holds a user name or password"
    if server.sign_in:
        ours = url.path.startswith(("/.well-known/", f"{ISSUER_PATH}/")) and ".." not in url.path
        return None if at_home and ours else "a bundled server may name only its own pages"
    if at_home:
        return None
    # Certificates make one look-up enough: a name that then points elsewhere fails the handshake.
    if url.scheme != "https" and (url.scheme != "http" or url.host not in _LOOPBACK_NAMES):
        return "it is not https"
    kinds = set(map(_kind, await addresses_of(url.host)))
    allowed = {"public", *map(_kind, await addresses_of(home.host))} - {"special"}
    if not kinds:
        return "no address was found for its name"
    return None if kinds <= allowed else "it is on a private network that the MCP server is not on"
