"""One go at a mission: what must be known of it besides its trace. It is stored as JSON."""

import secrets
from dataclasses import dataclass, field

from lessons.missions.model import Mission


@dataclass
class Attempt:
    #: The name of the case that is hidden.
    secret: str = ""
    #: The method, headers and body that the editor opened with, once the prelude is over.
    opening: list[str] = field(default_factory=list)
    #: How long the trace was then. Nothing up to there is the learner's doing.
    since: int = 0
    #: For each named step that the mission has played: the last request that it sent.
    named: dict[str, int] = field(default_factory=dict)
    denied: list[str] = field(default_factory=list)
    #: How many cues of the model, or of the solution, have been played.
    turn: int = 0
    #: How long the trace was when it solved the mission. Nothing after that undoes it.
    won: int = 0

    @classmethod
    def draw(cls, mission: Mission) -> "Attempt":
        return cls(secrets.choice(mission.cases).name if mission.cases else "")
