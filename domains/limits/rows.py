"""Which rows belong to a limit's oil and gas fields. It follows from a model's links, so a new one needs no rule."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from core.generations import Cached
from core.limits import Limit
from domains.catalog import SUBJECTS, Entity, subject_of
from domains.limits.territory import PLACES, Side, Territory, territory_of
from domains.models import RECORDS, Asset, Location, OrderLine, OwnColumn, OwnRow, PurchaseOrder, Rig, Vendor, WorkOrder
from domains.models.base import Alias
from domains.own.tables import referrers

NOTHING = Q(pk__in=[])
_SHARED = (Vendor, Rig, Location, Asset)  # may serve several fields, and are known in each whose records name them
# By model, the columns that hold another row's ID as text, with that row's model and column.
_REFERENCES: dict[Any, list[tuple[str, Any, str]]] = {
    PurchaseOrder: [("wo_id", WorkOrder, "wo_id")],
    OrderLine: [("po_number", PurchaseOrder, "po_number")],
}
# Retired and former ones too: their values are kept, and still say where a row belongs.
_linking_columns = Cached(RECORDS, lambda: list(OwnColumn.objects.filter(Q(type="field") | ~Q(refers_to=""))))


@dataclass(frozen=True)
class Placing:
    """The rows that are in the limit's fields, and those that touch another. The rest belong to no field."""

    inside: Q = NOTHING
    outside: Q = NOTHING

    def otherwise(self, fallback: "Placing") -> "Placing":
        unplaced = ~self.inside & ~self.outside
        return Placing(self.inside | unplaced & fallback.inside, self.outside | unplaced & fallback.outside)


def within(limit: Limit, rows: QuerySet[Any]) -> QuerySet[Any]:
    """The rows in the limit's fields, of any model that links to wells, tags, assets, locations or rigs."""
    if limit.fields is None:
        return rows
    model = rows.model
    if issubclass(model, Alias):
        return rows.filter(target__in=within(limit, _named_by(model).objects.all()))
    if model is Vendor:
        allowed = ~_named_by_rows(model, QuerySet.all) if limit.unassigned else NOTHING
    else:
        placing = _Placer(limit).placing(model)
        allowed = ~placing.outside if limit.unassigned else placing.inside
    return rows.filter(allowed | _named_by_rows(model, partial(within, limit)) if model in _SHARED else allowed)


def wholly_within(limit: Limit, rows: QuerySet[Any]) -> QuerySet[Any]:
    """Without what other fields have a share in, so that changing it would change theirs."""

    def others(every: QuerySet[Any]) -> QuerySet[Any]:
        return every.exclude(pk__in=within(limit, every).order_by().values("pk"))

    if limit.fields is not None and issubclass(rows.model, Alias):
        return rows.filter(target__in=wholly_within(limit, _named_by(rows.model).objects.all()))
    if limit.fields is None or rows.model not in _SHARED:
        return within(limit, rows)
    own = within(limit, rows).exclude(_named_by_rows(rows.model, others))
    return own if rows.model is Vendor else own.exclude(_Placer(limit).placing(rows.model).outside)


def deciding(model: Any, came_from: tuple[Any, ...] = ()) -> Iterator[Any]:
    """The models whose changes can alter which of this one's rows are `within` a limit."""
    yield from (model,) if came_from else (model, *PLACES)
    others = [other for _attr, other, _key in references(model)]
    others += [other for other, _relation in referrers(model) if subject_of(other)] if model in _SHARED else []
    for other in others:
        if other not in (model, *came_from):
            yield from deciding(other, (model, *came_from))


def _named_by(alias: Any) -> Any:
    return alias._meta.get_field("target").related_model


def _named_by_rows(model: Any, chosen: Callable[[QuerySet[Any]], QuerySet[Any]]) -> Q:
    naming = ((other, relation.field.name) for other, relation in referrers(model) if subject_of(other))
    return _any(
        Q(pk__in=chosen(other.objects.filter(**{f"{link}__isnull": False})).order_by().values(link))
        for other, link in naming
    )


class _Placer:
    def __init__(self, limit: Limit) -> None:
        self.fields = sorted(limit.fields or ())
        self.territory: Territory = territory_of(limit)

    def placing(self, model: Any, came_from: tuple[Any, ...] = ()) -> Placing:
        if model in self.territory.ids:
            return self._by_link("pk", model)
        links = [field for field in model._meta.fields if field.related_model in self.territory.ids]
        firm = [self._by_link(link.name, link.related_model) for link in links if link.related_model is not Rig]
        placing = _together([*firm, *self._by_words(model), *self._by_references(model, came_from)])
        # A rig moves on, and an area may span fields: they place only a row that nothing else does.
        loose = [self._by_link(link.name, Rig) for link in links if link.related_model is Rig]
        loose += map(self._by_area, _stored(model, Entity.AREA))
        return placing.otherwise(_together(loose)) if loose else placing

    def _by_link(self, path: str, model: Any) -> Placing:
        """What is newer than the territory counts as outside."""
        ids = self.territory.ids[model]
        elsewhere = Q((f"{path}__isnull", False)) & ~among(path, [*ids[Side.INSIDE], *ids[Side.UNASSIGNED]])
        return Placing(among(path, ids[Side.INSIDE]), elsewhere)

    def _by_words(self, model: Any) -> Iterator[Placing]:
        own = [column.attr for column in _own_columns(model) if column.type == OwnColumn.Type.FIELD]
        for attr in dict.fromkeys([*_stored(model, Entity.FIELD), *own]):
            named = _any(Q((f"{attr}__iexact", field)) for field in self.fields)
            yield Placing(named, ~named & ~Q((attr, "")))

    def _by_area(self, attr: str) -> Placing:
        inside, outside = (self.territory.names(Entity.AREA, side) for side in (Side.INSIDE, Side.OUTSIDE))
        return Placing(Q((f"{attr}__in", inside)), Q((f"{attr}__in", outside)))

    def _by_references(self, model: Any, came_from: tuple[Any, ...]) -> Iterator[Placing]:
        for attr, other, key in references(model):
            if other not in (model, *came_from):
                theirs, rows = self.placing(other, (model, *came_from)), other.objects.order_by().values(key)
                yield Placing(*(Q((f"{attr}__in", rows.filter(side))) for side in (theirs.inside, theirs.outside)))


def references(model: Any) -> Iterator[tuple[str, Any, str]]:
    yield from _REFERENCES.get(model, ())
    for column in _own_columns(model):
        if (other := SUBJECTS.get(column.refers_to)) and len(other.key) == 1:
            yield column.attr, other.model, other.by_name[other.key[0]].attr


def _own_columns(model: Any) -> list[OwnColumn]:
    subject = subject_of(model)
    name = model.definition.name if issubclass(model, OwnRow) else subject and subject.name
    attrs = {field.name for field in model._meta.get_fields()}
    return [column for column in _linking_columns.get() if column.subject == name and column.attr in attrs]


def _stored(model: Any, entity: Entity) -> list[str]:
    subject = subject_of(model)
    return [field.attr for field in subject.fields if field.entity == entity and field.is_stored] if subject else []


def _together(placings: list[Placing]) -> Placing:
    if len(placings) == 1:
        return placings[0]
    outside = _any(placing.outside for placing in placings)
    return Placing(_any(placing.inside for placing in placings) & ~outside, outside)


def _any(conditions: Iterable[Q]) -> Q:
    return reduce(or_, conditions, NOTHING)


def among(path: str, ids: list[int]) -> Q:
    """Written out, since a large site has more assets than a statement may have parameters."""
    return Q((f"{path}__in", RawSQL(", ".join(map(str, ids)), []))) if ids else NOTHING
