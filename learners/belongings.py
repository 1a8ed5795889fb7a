"""Everything that points at a `Learner`: moving it to another, counting it and exporting it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from django.db import models, transaction
from django.utils.module_loading import autodiscover_modules

from learners.models import Device, Learner

Link: TypeAlias = "models.Field[Any, Any]"


def keep_older(older: Any, newer: Any) -> None:
    newer.delete()


def fold(kept: models.Model, dropped: models.Model, **values: object) -> None:
    """Leave one row, with these values. Unlike saving, it leaves timestamps alone."""
    dropped.delete()
    type(kept)._base_manager.filter(pk=kept.pk).update(**values)


def plain(row: models.Model) -> dict[str, Any]:
    """Its fields, with the rows that hang from it and are nobody else's."""
    own = (field for field in row._meta.fields if not (field.is_relation or field.auto_created))
    record = {field.name: field.value_from_object(row) for field in own}
    for relation in row._meta.related_objects:
        if relation.one_to_many and relation.related_model not in kinds():
            name = str(relation.get_accessor_name())
            record[name] = [plain(child) for child in getattr(row, name).all()]
    return record


@dataclass(frozen=True)
class Kind:
    #: What to call one, and several, in a sentence.
    one: str
    many: str
    #: Given two learners' rows that are the same thing, leaves them so that both can't clash.
    reconcile: Callable[[Any, Any], None] = keep_older
    #: The fields that make two rows the same thing, where no unique constraint says so.
    same: tuple[str, ...] = ()
    export: Callable[[Any], dict[str, Any]] = plain
    #: Whether it lets its holder see other people's work.
    entrusted: bool = False
    #: The field, if any, that holds a name by which its learner goes.
    alias: str = ""


_described: dict[type[models.Model], Kind] = {}


def describe(model: type[models.Model], kind: Kind) -> None:
    """For an app's `personal` module to call."""
    _described[model] = kind


@cache
def kinds() -> dict[type[models.Model], Kind]:
    autodiscover_modules("personal")
    return _described


def links() -> list[Link]:
    """Each field that points at a learner. Those of higher apps come first."""
    relations = Learner._meta.get_fields(include_hidden=True)
    fields: list[Any] = [each.remote_field for each in relations if each.auto_created]
    return [field for field in fields if field.model is not Device]


def _kind(link: Link) -> Kind:
    meta = link.model._meta
    return kinds().get(link.model) or Kind(str(meta.verbose_name), str(meta.verbose_name_plural))


def _rows(link: Link, learner_id: str) -> models.QuerySet[Any]:
    return link.model._base_manager.filter(**{link.attname: learner_id}).order_by("pk")


def _identities(link: Link) -> Iterator[list[str]]:
    """Each set of fields in which no two of one learner's rows may agree."""
    meta = link.model._meta
    if same := _kind(link).same:
        yield list(same)
    if link.unique:
        yield []
    for fields in (*meta.unique_together, *(each.fields for each in meta.total_unique_constraints)):
        if link.name in fields:
            yield [name for name in fields if name != link.name]


@transaction.atomic
def merge(source: Learner, target: Learner) -> None:
    """Give all that one learner has to another, and delete the first."""
    for link in links():
        for fields in _identities(link):
            held = {_identity(row, fields): row for row in _rows(link, target.id)}
            for row in _rows(link, source.id):
                if twin := held.pop(_identity(row, fields), None):
                    _kind(link).reconcile(*sorted((row, twin), key=lambda each: each.pk))
        _rows(link, source.id).update(**{link.attname: target.id})
    source.delete()


def _identity(row: models.Model, fields: list[str]) -> str:
    return repr([row.serializable_value(name) for name in fields])


def counted(learner_id: str) -> list[tuple[int, str]]:
    """Such as (12, "quiz answers"), for each kind of which they have any."""
    counts = ((_rows(link, learner_id).count(), _kind(link)) for link in links())
    return [(count, kind.one if count == 1 else kind.many) for count, kind in counts if count]


def aliases(learner_id: str) -> list[str]:
    """So that the next person at a shared computer can tell whose work is there."""
    named = ((_rows(link, learner_id), _kind(link).alias) for link in links())
    return sorted({getattr(row, field) for rows, field in named if field for row in rows})


def entrusted(learner_id: str) -> bool:
    return any(_rows(link, learner_id).exists() for link in links() if _kind(link).entrusted)


def exported(learner_id: str) -> dict[str, list[dict[str, Any]]]:
    return {
        _kind(link).many: [_kind(link).export(row) for row in _rows(link, learner_id)]
        for link in links()
    }
