"""Runs an exchange against the bundled servers."""

import secrets
from dataclasses import dataclass

from lessons.course.model import Exchange
from sandbox.host import script, servers
from sandbox.host.host import Host
from sandbox.host.user import Unattended
from sandbox.wire.trace import Trace


@dataclass(frozen=True)
class Run:
    trace: Trace
    #: One for each step.
    played: list[script.Played]

    @property
    def unmet(self) -> list[script.Unmet]:
        return [unmet for step in self.played for unmet in step.unmet]


async def record(exchange: Exchange, base_url: str) -> Run:
    """As users whom no server has met, so that no run sees another's state."""
    suffix = secrets.token_hex(8)

    def connect(step: script.Step) -> servers.Server:
        return servers.bundled(
            step.server,
            base_url=base_url,
            user=f"{step.user}.{suffix}",
            transport=step.transport,
            fault=step.fault,
        )

    host = Host(Trace(), Unattended())
    try:
        return Run(host.trace, await script.run(exchange.steps, host, connect))
    finally:
        await host.aclose()
