"""Which servers a learner may reach, and how they have set each one up.

This is the safety model's gate. The browser supplies names, and the owner's browser may supply a
URL. A command only ever comes from a file that the operator named.
"""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import cast

from django.conf import settings

from reference_server import catalog
from sandbox.host import servers
from sandbox.host.context import EraChoice
from sandbox.host.host import Refused
from sandbox.host.servers import Server

TRANSPORTS = {"http": "HTTP", "stdio": "stdio"}
ERAS = {
    "auto": "Detect it",
    "modern": "Force 2026-07-28",
    "legacy": "Force initialize",
    "sse": "Force HTTP+SSE",
}
USERS = ("alice", "bob")


@cache
def _read(path: Path | None) -> list[Server]:
    return servers.read_server_list(path) if path else []


def listed(*, owner: bool) -> dict[str, Server]:
    """The operator's servers that this visitor may use. Raises `ServerListError`."""
    found: dict[str, Server] = {}
    private = _read(settings.SERVERS_FILE) if owner else []
    for server in [*_read(settings.SHARED_SERVERS_FILE), *private]:
        name = unused_name(server.name, found)
        found[name] = replace(server, name=name)
    return found


def unused_name(wanted: str, taken: Container[str]) -> str:
    """Many people's own lists have a `calendar` or an `email`, as we do."""
    names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken and name not in catalog.BUNDLED)


@dataclass(frozen=True)
class Connection:
    """A learner's choices for one server. It is stored with their trace, so it holds no secret."""

    name: str
    transport: str = "http"
    era: str = "auto"
    user: str = USERS[0]
    fault: str = ""
    #: Typed by the owner.
    url: str = ""

    @property
    def bundled(self) -> catalog.Bundled | None:
        return catalog.BUNDLED.get(self.name)

    @property
    def era_choice(self) -> EraChoice:
        return cast(EraChoice, self.era)

    def consistent(self) -> "Connection":
        """Without the choices that only made sense over the other transport."""
        fault = catalog.FAULTS.get(self.fault)
        return replace(
            self,
            era="auto" if (self.transport, self.era) == ("stdio", "sse") else self.era,
            fault=self.fault if fault and self.transport in fault.transports else "",
        )

    def server(self, *, base_url: str, suffix: str, owner: bool, token: str = "") -> Server:
        if self.transport not in TRANSPORTS or self.era not in ERAS or self.user not in USERS:
            raise Refused("That is not one of the choices; reload the page and try again.")
        if self.url and not owner:
            raise Refused("Only this site’s owner may type a server’s address.")
        if self.url:
            return servers.typed(self.name, self.url, token)
        if self.bundled:
            return servers.bundled(
                self.name,
                base_url=base_url,
                user=f"{self.user}.{suffix}",
                transport=self.transport,
                fault=self.fault or None,
            )
        offered = listed(owner=owner)
        if self.name not in offered:
            names = ", ".join([*catalog.BUNDLED, *offered])
            raise Refused(f"There is no server called “{self.name}” here; choose from {names}.")
        return offered[self.name]
