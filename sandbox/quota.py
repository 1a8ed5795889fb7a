"""How much room traces may take. Past it nothing is deleted, but nothing more is recorded."""

import threading

from cachetools import TTLCache, cached
from django.conf import settings

from learners.identity import Visitor
from sandbox.models import StoredTrace

LEARNER_BYTES = 200 << 20


@cached(TTLCache(maxsize=1, ttl=5), lock=threading.Lock())
def _site_bytes() -> int:
    return StoredTrace.objects.size()


def refusal(visitor: Visitor) -> str:
    """Why they may record no more. Empty if they may."""
    # Only those that they can delete: a mission keeps two at most.
    if StoredTrace.objects.open_to(visitor).size() >= LEARNER_BYTES:
        return (
            f"Your traces fill the {LEARNER_BYTES >> 20} MB that one learner may keep; "
            "delete some under “Your traces”, then reload."
        )
    if _site_bytes() >= float(settings.TRACES_GB) * (1 << 30):
        return "This site has no room for more traces; its operator can raise WIRELAB_TRACES_GB."
    return ""
