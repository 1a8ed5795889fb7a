"""Which id each lesson's history is kept under.

An id is the file's name without its number, so renumbering and moving change nothing. When a
second file takes the same name, only memory can tell which came first: that is the ledger.
"""

from collections.abc import Collection, Sequence

from lessons.course import names
from lessons.course.metadata import MAX_ID_LENGTH

#: Ids by place, which is `track/name`. It keeps places that have gone, as the file may come back.
Ledger = dict[str, str]


def assign(places: Sequence[str], taken: Collection[str], ledger: Ledger) -> dict[str, str]:
    """Ids for the places whose files set none, avoiding those `taken`. Updates the ledger."""
    ids = {place: ledger[place] for place in places if place in ledger}
    ids = {place: id for place, id in ids.items() if id not in taken}
    used = {*taken, *ids.values()}
    for place in places:
        if place in ids:
            continue
        track, _, name = place.partition("/")
        gone = (old for old in reversed(ledger) if old.endswith(f"/{name}") and old not in ids)
        if moved_from := next((old for old in gone if ledger[old] not in used), None):
            id = ledger.pop(moved_from)
        else:
            wanted = f"{track}-{name}" if name in used else name
            id = names.unused(wanted[: MAX_ID_LENGTH - 4], {*used, *ledger.values()})
        ids[place] = ledger[place] = id
        used.add(id)
    return ids
