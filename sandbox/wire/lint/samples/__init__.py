"""A failing and a passing example for every rule, by id. They are written, not recorded."""

from sandbox.wire.lint.samples import authorization, conversations, features, messages, transport
from sandbox.wire.lint.samples.kit import Sample

SAMPLES: dict[str, Sample] = (
    messages.SAMPLES
    | transport.SAMPLES
    | features.SAMPLES
    | conversations.SAMPLES
    | authorization.SAMPLES
)
