"""What the linter could not judge. This runs after every rule that checks a schema."""

from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import Faults, Topic

TOPIC = Topic("Checks that were given up", lesson="tool-schemas")
rule = TOPIC.rule


@rule(
    "advice",
    "basic/index#composition-keyword-resource-use",
    "A schema can be checked quickly",
    "Simplify the schema's patterns and `$ref`s. Until then, take what it covers as unchecked.",
    blames="server",
)
def schema_check_abandoned(seen: Seen) -> Faults:
    checks = seen.peer.schemas
    if checks.abandoned:
        sentences, checks.abandoned = checks.abandoned, []
        yield from sentences
