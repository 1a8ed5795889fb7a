"""A pretend payment page, for URL elicitation to send the user to."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs

from cachetools import TTLCache
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from reference_server.kit import pages
from reference_server.kit.bodies import read_body
from reference_server.kit.server import ExampleServer
from reference_server.kit.users import IDLE_SECONDS, caller

MAX_PAYMENTS = 10_000
ON_STDIO = (
    "On stdio, the page opens only on the machine that runs this server. From any other, "
    "switch to HTTP, then hold and book a seat there."
)

_TEMPLATES = Path(__file__).parent / "templates"
_POLICY = f"{pages.POLICY}; form-action 'self'"


@dataclass(frozen=True)
class Bill:
    reference: str
    item: str
    euros: int


@dataclass
class _Payment:
    id: str
    bill: Bill
    payer: str
    paid: bool = False


def _page(heading: str, text: str, *, form: bool = False, status: int = 200) -> Response:
    values = {"heading": heading, "text": text, "hidden": "" if form else "hidden"}
    return pages.render(_TEMPLATES / "checkout.html", status, _POLICY, **values)


class Checkout:
    def __init__(self, server: ExampleServer) -> None:
        self._path = f"/servers/{server.name}/pay"
        self._by_bill: TTLCache[Bill, _Payment] = TTLCache(MAX_PAYMENTS, IDLE_SECONDS)
        self._by_id: TTLCache[str, _Payment] = TTLCache(MAX_PAYMENTS, IDLE_SECONDS)
        server.custom_route(f"{self._path}/checkout.css", ["GET"])(self._stylesheet)
        server.custom_route(f"{self._path}/{{id}}", ["GET", "POST"])(self._show)

    async def url(self, bill: Bill) -> str:
        """Where the caller can pay. The address holds neither their name nor their handle."""
        if bill not in self._by_bill:
            payment = _Payment(secrets.token_urlsafe(16), bill, caller.get().name)
            self._by_bill[bill] = self._by_id[payment.id] = payment
        return await pages.page_url(f"{self._path}/{self._by_bill[bill].id}")

    def is_paid(self, bill: Bill) -> bool:
        payment = self._by_bill.get(bill)
        return payment is not None and payment.paid

    async def _stylesheet(self, request: Request) -> Response:
        return FileResponse(_TEMPLATES / "checkout.css", media_type="text/css")

    async def _show(self, request: Request) -> Response:
        payment = self._by_id.get(request.path_params["id"])
        if payment is None:
            return _page("Nothing to pay", "This link has expired. Ask for a new one.", status=404)
        bill = payment.bill
        if request.method == "POST" and not payment.paid:
            # A link can be passed on, so its page must check who opened it. Here, as with the
            # bearer token, a name stands in for signing in.
            fields = parse_qs((await read_body(request.receive)).decode(errors="replace"))
            if fields.get("user", [""])[0].strip().casefold() != payment.payer.casefold():
                text = "This link was made for another user. Give the name that made the booking."
                return _page("Not your payment", text, form=True, status=403)
            payment.paid = True
        if payment.paid:
            return _page("Paid", f"{bill.item} is paid for. Go back to your host and continue.")
        return _page(f"Pay €{bill.euros}", f"{bill.item}.", form=True)
