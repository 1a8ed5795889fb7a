"""Runs an exchange against the bundled servers."""

import secrets
from dataclasses import dataclass

from lessons.course.model import Exchange
from sandbox.host import script, servers
from sandbox.host.expectations import disappointment
from sandbox.host.host import Host
from sandbox.host.user import Unattended
from sandbox.wire.trace import Trace


@dataclass(frozen=True)
class Run:
    trace: Trace
    #: One for each step.
    played: list[script.Played]


def misses(played: script.Played) -> list[script.Unmet]:
    """Unmet `expect`s, or why the step could not be written, but not that it failed once sent."""
    sent = played.outcome.flow != 0
    return [each for each in played.unmet if not sent or each.path != played.step.path]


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
        played = await script.run(exchange.steps, host, connect)
    finally:
        await host.aclose()
    last, predicted = played[-1], exchange.prediction.items()
    if predicted and last.facts and not any(disappointment(last.facts, *p) for p in predicted):
        # If the step failed, the question's key has said that it is meant to.
        last.unmet[:] = misses(last)
    return Run(host.trace, played)
