"""A learner's identity, which is a random cookie. It needs no row until they store something."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from django.http import HttpRequest

COOKIE = "wirelab_learner"
#: Marks a cookie that was given on signing in. Only those are looked up, so others cost no query.
SIGNED_IN = "in."
_WELL_FORMED = re.compile(rf"({re.escape(SIGNED_IN)})?[\w-]{{43}}", re.ASCII)


def digest(secret: str) -> str:
    """What the database holds in place of a cookie or a link."""
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class SignIn:
    """Whom a browser has signed in as."""

    learner_id: str
    #: Empty if it came in by a return code.
    username: str
    owner: bool


@dataclass(frozen=True, eq=False)
class Visitor:
    """One browser. Two are equal when they are the same learner."""

    # Not signed: browsers share cookies between ports, and a second Wirelab on this machine,
    # with another secret key, would replace a cookie that it could not verify.
    cookie: str = field(repr=False)
    sign_in: SignIn | None = None

    @classmethod
    def new(cls, prefix: str = "") -> "Visitor":
        return cls(prefix + secrets.token_urlsafe(32))

    @classmethod
    def from_cookies(cls, cookies: Mapping[str, str]) -> "Visitor | None":
        """Not yet signed in: `Device.objects.recognise` finds that out."""
        cookie = cookies.get(COOKIE, "")
        return cls(cookie) if _WELL_FORMED.fullmatch(cookie) else None

    @property
    def browser(self) -> str:
        return digest(self.cookie)

    @property
    def id(self) -> str:
        """The `Learner`'s primary key."""
        return self.sign_in.learner_id if self.sign_in else self.browser

    @property
    def username(self) -> str:
        return self.sign_in.username if self.sign_in else ""

    def owns_site(self, flagged: bool) -> bool:
        """`flagged` is `Learner.owner`, which speaks only for the browser that made the row."""
        return self.sign_in.owner if self.sign_in else flagged

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Visitor) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)


def visitor_of(request: HttpRequest) -> Visitor:
    return cast(Visitor, request.META["wirelab.visitor"])


def become(request: HttpRequest, visitor: Visitor) -> None:
    """The response will carry this visitor's cookie."""
    request.META["wirelab.visitor"] = visitor
