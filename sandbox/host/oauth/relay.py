"""The host as the user's browser, at the vault's consent page.

A learner's own browser may be unable to reach the address at which the host knows the vault, and
the host could not record what it did there.
"""

import re
from urllib.parse import urlencode, urljoin

from sandbox.host.oauth.access import Access
from sandbox.host.oauth.courier import Courier
from sandbox.host.requests import Failure
from sandbox.wire.trace import Headers, Message

_APPLICATION = re.compile(r'name="application" value="([\w-]+)"')


class Relay:
    def __init__(self, courier: Courier, access: Access, url: str) -> None:
        self._courier, self._access, self._url = courier, access, url
        self._application = ""

    @property
    def _cookie(self) -> Headers:
        return (("Cookie", self._access.cookie),) if self._access.cookie else ()

    async def open(self) -> str | None:
        """Fetch the page. Returns the callback if the server sent the browser straight back."""
        page = await self._courier.send("GET", self._url, (("Accept", "text/html"), *self._cookie))
        if not (found := _APPLICATION.search(page.text)):
            return _callback(page)
        assert page.http
        self._application = found[1]
        self._access.cookie = (page.http.get("set-cookie") or "").partition(";")[0]
        return None

    async def submit(self, user: str, decision: str) -> str:
        form = urlencode({"user": user, "application": self._application, "decision": decision})
        headers = (("Content-Type", "application/x-www-form-urlencoded"), *self._cookie)
        url = urljoin(self._url, "consent")
        return _callback(await self._courier.send("POST", url, headers, form.encode()))


def _callback(response: Message) -> str:
    if not (response.http and (location := response.http.get("location"))):
        raise Failure(
            "unauthorised", "The vault no longer knows this sign-in; it may have expired."
        )
    return location
