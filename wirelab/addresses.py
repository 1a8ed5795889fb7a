"""The addresses at which this site can be reached."""

import ifaddr

from sandbox.addresses import in_url


def reachable_at(listening_on: str) -> list[str]:
    """What people type to reach a socket bound to this host. The one for this machine is first."""
    if listening_on not in ("0.0.0.0", "::"):
        return [in_url(listening_on)]
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    others = [ip for ip in found if isinstance(ip, str) and not ip.startswith("127.")]
    return ["127.0.0.1", *others]
