"""Where a Mermaid diagram's lifelines stand, so that what goes between them has room."""

from itertools import pairwise

from sandbox.wire.diagram.model import Arrow, Diagram, Note, Participant, walk
from sandbox.wire.diagram.text import LABEL, NAME, PROSE, Font

#: Between a label and the lifelines or the border on either side of it.
PAD = 10
#: What an actor's icon adds to its head.
ICON = 18


def badge_width(arrow: Arrow) -> int:
    return 0 if arrow.number is None else 10 + 7 * len(str(arrow.number))


class Columns:
    """Lifelines spaced for labels that wrap at `measure`, with `spare` pixels shared out."""

    def __init__(self, diagram: Diagram, measure: float, spare: float = 0) -> None:
        self.measure = measure
        self.parties = parties = diagram.participants
        self.names = {party: self._name(party) for party in parties}
        place = {party: index for index, party in enumerate(parties)}
        gaps = [
            max(
                (self.head_width(left) + self.head_width(right)) / 2
                + (8 if left.box is right.box else 26),
                min(measure * 0.7, 520 / len(parties)),
            )
            for left, right in pairwise(parties)
        ]
        needs: list[tuple[int, int, float]] = []
        for step in walk(diagram.steps):
            if isinstance(step, Arrow):
                first, last = sorted((place[step.source], place[step.target]))
                width = self.width(step.label, LABEL) + 2 * PAD + badge_width(step) + 8
                if step.creates:
                    width += self.head_width(step.creates) / 2
                needs.append((first, max(last, first + 1), width))
            elif isinstance(step, Note) and step.place != "over":
                first = place[step.parties[0]] - (step.place == "left of")
                needs.append((first, first + 1, self.width(step.label, PROSE) + 4 * PAD + 4))
        # Short spans go first, because the room that they take also serves the long ones.
        for first, last, width in sorted(needs, key=lambda need: need[1] - need[0]):
            if first >= 0 and last <= len(gaps) and (lack := width - sum(gaps[first:last])) > 0:
                gaps[first:last] = [gap + lack / (last - first) for gap in gaps[first:last]]
        gaps = [gap + spare / len(gaps) for gap in gaps]
        self.x = {party: round(sum(gaps[: place[party]])) for party in parties}

    def _name(self, party: Participant) -> list[str]:
        longest_word = min(NAME.widest(party.label.split()), 160)
        share = min(560 / len(self.parties) - 16, 180)
        return NAME.wrap(party.label, max(self.measure * 0.5, longest_word, share))

    def head_width(self, party: Participant) -> float:
        return max(NAME.widest(self.names[party]) + 16 + ICON * party.actor, 64)

    def wrap(self, label: str, font: Font, room: float = 0) -> list[str]:
        """A label wrapped to `room`, or else to the measure. Words of fair length stay whole."""
        longest_word = min(font.widest(label.split()), self.measure * 1.25)
        return font.balance(label, max(room or self.measure, longest_word))

    def width(self, label: str, font: Font) -> float:
        return font.widest(self.wrap(label, font))
