"""How classes are merged on signing in, and exported."""

from classroom.models import Appointment, Class, Member
from learners.belongings import Kind, describe


def _appointment(row: Appointment) -> dict[str, object]:
    return {"name": row.name, "created": row.created}


def _membership(row: Member) -> dict[str, object]:
    return {"class": row.group.name, "name": row.name, "joined": row.joined}


describe(
    Appointment,
    Kind("appointment to teach", "appointments to teach", export=_appointment, entrusted=True),
)
describe(Class, Kind("class taught", "classes taught"))
describe(Member, Kind("class joined", "classes joined", export=_membership, alias="name"))
