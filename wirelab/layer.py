"""The channel layer of a site that is one process."""

import time

from channels.layers import InMemoryChannelLayer


class Layer(InMemoryChannelLayer):
    _cleaned = 0.0

    def _clean_expired(self) -> None:
        """Channels looks through every open socket at each message. Once a second is enough."""
        if time.monotonic() - self._cleaned >= 1:
            self._cleaned = time.monotonic()
            super()._clean_expired()  # type: ignore[misc]
