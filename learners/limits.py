"""Limits on guessing. A whole class may share one address, so those by address are generous."""

from contextlib import suppress
from dataclasses import dataclass

from django.core.cache import cache
from django.http import HttpRequest

from learners.identity import digest, visitor_of

MINUTES = 5


@dataclass(frozen=True)
class Tally:
    """A count that starts again `MINUTES` after it began."""

    what: str
    whose: str

    @property
    def _key(self) -> str:
        return f"tally:{self.what}:{digest(self.whose)}"

    def add(self) -> int:
        """Called before a try, so that a burst can't outrun the count."""
        if not cache.add(self._key, 1, MINUTES * 60):
            with suppress(ValueError):  # It expired this instant.
                return cache.incr(self._key)
        return 1

    def take_back(self) -> None:
        with suppress(ValueError):
            cache.decr(self._key)


def address_of(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))


class Guess:
    """One try at a secret. It counts against its maker unless it turns out to be right."""

    def __init__(self, allowed: bool, *tallies: Tally) -> None:
        self.allowed, self._tallies = allowed, tallies

    def was_right(self) -> None:
        for tally in self._tallies:
            tally.take_back()


PASSWORDS_A_NAME = 10
PASSWORDS_AN_ADDRESS = 300


def password_guess(request: HttpRequest, username: str) -> Guess:
    """Past an address's limit each name still gets one try, so nobody locks a classroom out."""
    name, address = Tally("name", username.casefold()), Tally("passwords", address_of(request))
    limit = PASSWORDS_A_NAME if address.add() <= PASSWORDS_AN_ADDRESS else 1
    return Guess(name.add() <= limit, name, address)


CODES_A_BROWSER = 20
CODES_AN_ADDRESS = 1000


def code_guess(request: HttpRequest) -> Guess:
    browser = Tally("browser", visitor_of(request).browser)
    address = Tally("codes", address_of(request))
    allowed = browser.add() <= CODES_A_BROWSER and address.add() <= CODES_AN_ADDRESS
    return Guess(allowed, browser, address)


def too_many(things: str) -> str:
    return f"There have been too many {things}; wait {MINUTES} minutes and try again."
