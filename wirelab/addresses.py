"""The names under which this site may be reached."""

import ifaddr

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
EVERY_INTERFACE = ("0.0.0.0", "::")


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def lan_addresses() -> list[str]:
    """This machine's IPv4 addresses, other than loopback."""
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    return [ip for ip in found if isinstance(ip, str) and not ip.startswith("127.")]


def allowed_hosts(listening_on: str, public_host: str | None) -> list[str]:
    own = lan_addresses() if listening_on in EVERY_INTERFACE else [listening_on]
    return [*LOOPBACK_HOSTS, *(in_url(host) for host in (*own, public_host) if host)]
