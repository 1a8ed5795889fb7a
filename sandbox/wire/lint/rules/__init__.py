"""The table of rules, one module a topic, in the order in which they run.

A check sees the memory as it was before its message. It must bear JSON of any shape, and say
nothing when the log does not show enough. Each rule needs an entry in `samples`.
"""

from sandbox.wire.lint.rules import (
    content,
    envelope,
    errors,
    framing,
    http,
    inputs,
    legacy,
    lists,
    metadata,
    mirroring,
    oauth_flow,
    oauth_metadata,
    progress,
    results,
    rounds,
    subscriptions,
    tasks,
    tokens,
    tools,
    unchecked,
)

RULES = tuple(
    rule
    for module in (
        framing,
        envelope,
        metadata,
        results,
        errors,
        http,
        mirroring,
        tools,
        content,
        lists,
        rounds,
        inputs,
        progress,
        subscriptions,
        tasks,
        legacy,
        tokens,
        oauth_metadata,
        oauth_flow,
        unchecked,
    )
    for rule in module.TOPIC.rules
)
