"""A learner's identity, which is a random cookie. It needs no row until they store something."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from django.http import HttpRequest

COOKIE = "wirelab_learner"
_WELL_FORMED = re.compile(r"[\w-]{43}", re.ASCII)


@dataclass(frozen=True)
class Visitor:
    # Not signed: browsers share cookies between ports, and a second Wirelab on this machine,
    # with another secret key, would replace a cookie that it could not verify.
    cookie: str

    @classmethod
    def new(cls) -> "Visitor":
        return cls(secrets.token_urlsafe(32))

    @classmethod
    def from_cookies(cls, cookies: Mapping[str, str]) -> "Visitor | None":
        cookie = cookies.get(COOKIE, "")
        return cls(cookie) if _WELL_FORMED.fullmatch(cookie) else None

    @property
    def id(self) -> str:
        """The `Learner`'s primary key. A digest, so the database holds nobody's cookie."""
        return hashlib.sha256(self.cookie.encode()).hexdigest()[:32]


def visitor_of(request: HttpRequest) -> Visitor:
    return cast(Visitor, request.META["wirelab.visitor"])
