"""What each learner has done with each mission. Missions live in files, so rows name them by id."""

from django.db import models, transaction

from learners.identity import Visitor
from learners.models import Learner
from lessons.course.model import fingerprint
from lessons.missions.model import Mission
from sandbox.models import StoredTrace

#: Solving takes this many right diagnoses in a row, and one more after as many misses.
RUN = 2


def _prefix(mission_id: str) -> str:
    """With a colon, which the sandbox's own socket and pages never take in a key."""
    return f"mission:{fingerprint(mission_id)}:"


def trace_key(mission: Mission, round: int) -> str:
    return f"{_prefix(mission.id)}{mission.version}:{round}"


class RecordQuerySet(models.QuerySet["Record"]):
    def of(self, visitor: Visitor) -> "RecordQuerySet":
        return self.filter(learner_id=visitor.id)

    def find(self, visitor: Visitor, mission: Mission) -> "Record":
        """Unsaved, if the learner has done nothing yet."""
        found = self.of(visitor).filter(mission_id=mission.id).first()
        return found or Record(learner_id=visitor.id, mission_id=mission.id)

    def change(self, visitor: Visitor, mission: Mission) -> "Record":
        """The row, locked until the caller's transaction ends."""
        learner = Learner.objects.enrol(visitor)
        return self.update_or_create(learner=learner, mission_id=mission.id)[0]

    @transaction.atomic
    def restart(self, visitor: Visitor, mission: Mission, after: int, *, watching: bool) -> None:
        """Begin the round that follows `after`, unless a second click or tab has just done so."""
        record = self.change(visitor, mission)
        if record.round == after:
            record.round, record.watching = after + 1, watching
            record.solution_seen |= watching
            record.unmet, record.trace_key = "", ""
            record.save()


class Record(models.Model):
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="missions")
    mission_id = models.TextField()
    #: Each reset begins a new round, with a trace of its own.
    round = models.PositiveIntegerField(default=1)
    #: Whether this round is the solution playing itself, which earns nothing.
    watching = models.BooleanField(default=False)
    solution_seen = models.BooleanField(default=False)
    hints = models.PositiveIntegerField(default=0)
    #: Whether each diagnosis was right, by round.
    diagnoses = models.JSONField(default=dict)
    #: When it was first solved, and the key of the `StoredTrace` that did it. Resets keep both.
    solved = models.DateTimeField(null=True)
    solved_key = models.CharField(max_length=64, blank=True)
    #: In this round: the check that stands in the way, as plain text, and the trace's key.
    unmet = models.TextField(blank=True)
    trace_key = models.CharField(max_length=64, blank=True)
    touched = models.DateTimeField(auto_now=True)

    objects = RecordQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["learner", "mission_id"], name="one_record_a_mission")
        ]

    def __str__(self) -> str:
        return self.mission_id

    @property
    def owed(self) -> int:
        """How many more right diagnoses must follow one in this round, to rule out luck."""
        rounds = sorted(int(round) for round in self.diagnoses if int(round) < self.round)
        latest_first = [self.diagnoses[str(round)] for round in reversed(rounds)]
        run = RUN + (latest_first.count(False) >= RUN)
        so_far = [*latest_first, False].index(False)
        return 0 if self.solved else max(0, run - so_far - 1)

    def traces(self) -> models.QuerySet[StoredTrace]:
        own = StoredTrace.objects.filter(learner_id=self.learner_id)
        return own.filter(key__startswith=_prefix(self.mission_id))

    def drop_traces(self, but: str) -> None:
        self.traces().exclude(key__in=[but, self.solved_key]).delete()
