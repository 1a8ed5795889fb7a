"""An airline. It shows handles, asking the user, a mirrored header and a task.

It speaks only revision 2026-07-28, so a client that opens with `initialize` is turned away.
"""

import secrets
from typing import Annotated, Literal

import anyio
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import InputRequiredResult, ToolAnnotations
from pydantic import BaseModel, Field

from reference_server.kit import tasks
from reference_server.kit.asking import accepted, answer, ask, form, link
from reference_server.kit.checkout import ON_STDIO, Bill, Checkout
from reference_server.kit.server import ADDS, READ_ONLY, ExampleServer
from reference_server.kit.users import MAX_ITEMS, PerUser

server = ExampleServer(
    "flights",
    title="Flights",
    instructions="Search, hold, book, then pay. The flights are made up and cost nothing.",
    extensions=[tasks.Tasks()],
)
checkout = Checkout(server)


class Flight(BaseModel):
    id: str
    origin: str
    destination: str
    departs: str
    price_eur: int


class Flights(BaseModel):
    flights: list[Flight]


class Reservation(BaseModel):
    reservation_id: str
    flight: Flight
    status: Literal["held", "booked", "paid"] = "held"
    passenger: str = ""
    seat: str = ""
    note: str = ""


class Passenger(BaseModel):
    name: str = Field(title="Passenger's name", min_length=1, max_length=100)
    seat: Literal["window", "aisle"] = Field("window", title="Seat")


FLIGHTS = {
    id: Flight(id=id, origin=origin, destination=destination, departs=departs, price_eur=price)
    for id, origin, destination, departs, price in [
        ("WL101", "London", "Lisbon", "2027-05-11T08:15", 129),
        ("WL103", "London", "Lisbon", "2027-05-11T18:40", 94),
        ("WL105", "London", "Lisbon", "2027-05-12T13:05", 71),
        ("WL102", "Lisbon", "London", "2027-05-15T10:30", 118),
        ("WL901", "Lisbon", "São Paulo", "2027-05-15T23:30", 640),
    ]
}
FlightId = Annotated[str, Field(description="From search_flights", examples=["WL101"])]
ReservationId = Annotated[str, Field(description="From hold_flight")]

# A handle is a name, not a key: it is looked up among the caller's own reservations.
reservations: PerUser[dict[str, Reservation]] = PerUser(dict)


def find_flight(flight_id: str) -> Flight:
    if flight_id not in FLIGHTS:
        raise ToolError("There is no such flight. Call search_flights and use an id from it.")
    return FLIGHTS[flight_id]


def find_reservation(reservation_id: str) -> Reservation:
    if reservation_id not in reservations.get():
        raise ToolError("You have no such reservation, or it has expired. Call hold_flight.")
    return reservations.get()[reservation_id]


@server.tool(title="Search flights", annotations=READ_ONLY)
async def search_flights(
    # Over HTTP, the client must copy this argument into the header Mcp-Param-Destination.
    destination: Annotated[
        str, Field(examples=["Lisbon"], json_schema_extra={"x-mcp-header": "Destination"})
    ],
) -> Flights:
    """Find flights to a city in May 2027."""
    wanted = destination.strip().casefold()
    found = [flight for flight in FLIGHTS.values() if flight.destination.casefold() == wanted]
    if not found:
        raise ToolError("No flights go there. Try Lisbon, London or São Paulo.")
    return Flights(flights=found)


@server.tool(title="Hold a flight", annotations=ADDS)
async def hold_flight(flight_id: FlightId) -> Reservation:
    """Hold a seat, and get a reservation_id for the other tools. It expires after 2 idle hours."""
    if len(reservations.get()) >= MAX_ITEMS:
        raise ToolError(f"You have {MAX_ITEMS} reservations. Cancel one first.")
    handle = f"res_{secrets.token_urlsafe(12)}"
    reservations.get()[handle] = Reservation(reservation_id=handle, flight=find_flight(flight_id))
    return reservations.get()[handle]


@server.tool(title="Book a held flight", annotations=ADDS)
async def book_flight(
    ctx: Context,
    reservation_id: ReservationId,
    note: Annotated[str, Field(max_length=1000, description="For the airline to read")] = "",
) -> Reservation | InputRequiredResult:
    """Book a held seat. Asks the user for the passenger's details, with a form."""
    reservation = find_reservation(reservation_id)
    if reservation.status != "held":
        return reservation  # A repeated request must not book twice.
    flight = reservation.flight
    offer = f"{flight.id} to {flight.destination} for €{flight.price_eur}"
    passenger = answer(ctx, "passenger", Passenger)
    # The state comes back with the answer, and proves which offer the user was shown.
    if passenger is None or ctx.request_state != offer:
        return ask(ctx, {"passenger": form(f"Who is flying on {offer}?", Passenger)}, state=offer)
    reservation.status, reservation.note = "booked", note
    reservation.passenger, reservation.seat = passenger.name, passenger.seat
    return reservation


@server.tool(title="Pay for a booking", annotations=ADDS)
async def pay_booking(
    ctx: Context, reservation_id: ReservationId
) -> Reservation | InputRequiredResult:
    """Pay on the airline's own page, so that no card passes through the client or the model."""
    reservation = find_reservation(reservation_id)
    if reservation.status == "held":
        raise ToolError("This seat is only held. Call book_flight first.")
    flight = reservation.flight
    bill = Bill(reservation_id, f"Flight {flight.id} to {flight.destination}", flight.price_eur)
    if reservation.status == "paid" or checkout.is_paid(bill):
        reservation.status = "paid"
        return reservation
    accepted(ctx, "payment")  # Accepting only agrees to open the page. It proves no payment.
    message = f"Pay €{bill.euros} on the airline's page."
    if ctx.headers is None:
        message += f" {ON_STDIO}"
    return ask(ctx, {"payment": link(message, await checkout.url(bill))})


@server.tool(
    title="Cancel a reservation",
    annotations=ToolAnnotations(destructive_hint=True, open_world_hint=False),
)
async def cancel_reservation(reservation_id: ReservationId) -> str:
    """Give up a seat, whether held, booked or paid for."""
    flight = find_reservation(reservation_id).flight
    del reservations.get()[reservation_id]
    return f"Cancelled your seat on {flight.id}."


@server.tool(title="Watch a fare", annotations=READ_ONLY)
async def watch_fare(
    ctx: Context, flight_id: FlightId, seconds: Annotated[int, Field(ge=0, le=120)] = 3
) -> str:
    """Watch a fare for a while. Runs as a task if the client has the Tasks extension."""
    flight = find_flight(flight_id)
    await tasks.detach()
    for second in range(seconds):
        await tasks.report(ctx, second, seconds, f"Watched for {second} of {seconds} seconds")
        await anyio.sleep(1)
    return f"The fare for {flight.id} stayed at €{flight.price_eur}."
