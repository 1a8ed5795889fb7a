import secrets
from collections.abc import Iterable, Iterator, Mapping

from django.db import models

from learners.identity import Visitor
from learners.models import Learner
from sandbox.wire import codec
from sandbox.wire.trace import Entry, Trace


def new_key() -> str:
    return secrets.token_hex(8)


def new_share_token() -> str:
    return secrets.token_urlsafe(18)


class StoredTraceQuerySet(models.QuerySet["StoredTrace"]):
    def of(self, visitor: Visitor) -> "StoredTraceQuerySet":
        return self.filter(learner_id=visitor.id)

    def open_to(self, visitor: Visitor) -> "StoredTraceQuerySet":
        """Those that they may read and share. A key with a colon belongs to another app's bench."""
        return self.of(visitor).exclude(key__contains=":")

    def size(self) -> int:
        return int(self.aggregate(total=models.Sum("size", default=0))["total"])

    def extend(self, additions: Mapping["StoredTrace", Iterable[Entry]]) -> None:
        """Save these traces, each with entries that follow those that it has."""
        rows = []
        for stored, entries in additions.items():
            for entry in entries:
                record = codec.encode(entry)
                rows.append(StoredEntry(trace_id=stored.id, seq=entry.seq, record=record))
                stored.length += 1
                stored.size += len(record)
        StoredEntry.objects.bulk_create(rows)
        # They all exist, so this updates them, at a fraction of the cost of `bulk_update`.
        fields = ["title", "setup", "length", "size", "updated"]
        StoredTrace.objects.bulk_create(
            additions, update_conflicts=True, unique_fields=["id"], update_fields=fields
        )


class StoredTrace(models.Model):
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="traces")
    #: Names the trace in addresses. It means nothing without its learner's cookie.
    key = models.CharField(max_length=64, default=new_key)
    title = models.CharField(max_length=200, blank=True)
    #: True if it was read from a file, so that our host can't vouch for it.
    imported = models.BooleanField(default=False)
    #: The panel's servers and capabilities.
    setup = models.JSONField(default=dict)
    length = models.PositiveIntegerField(default=0)
    #: The bytes that its entries take.
    size = models.PositiveBigIntegerField(default=0)
    updated = models.DateTimeField(auto_now=True)

    objects = StoredTraceQuerySet.as_manager()

    class Meta:
        ordering = ["-updated"]
        constraints = [models.UniqueConstraint(fields=["learner", "key"], name="one_trace_a_key")]

    def __str__(self) -> str:
        return self.title or "Empty trace"

    def rename(self, key: str) -> None:
        StoredTrace.objects.filter(id=self.id).update(key=key)

    def read(self, through: int | None = None) -> Iterator[Entry]:
        records = self.entries.order_by("seq").values_list("record", flat=True)[:through]
        return map(codec.decode, records)

    def load(self, through: int | None = None) -> Trace:
        return Trace(self.read(through))


class StoredEntry(models.Model):
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="entries", db_index=False)
    seq = models.PositiveIntegerField()
    #: As written by `sandbox.wire.codec`.
    record = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trace", "seq"], name="one_entry_a_seq")]

    def __str__(self) -> str:
        return f"entry {self.seq}"


class Share(models.Model):
    """A read-only link to a trace as it stood. What is added later stays private."""

    token = models.CharField(primary_key=True, max_length=24, default=new_share_token)
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="shares")
    through = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"the first {self.through} entries of {self.trace}"
