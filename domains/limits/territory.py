"""Which wells, rigs, locations, assets and tags lie within a limit's oil and gas fields."""

from collections import defaultdict
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from django.db.models.fields.json import KT

from core.generations import Cached, Note
from core.limits import Limit
from domains.catalog import Entity
from domains.keys import name_key
from domains.linking import MODELS, Thing, links
from domains.models import RECORDS, Layer, Well
from domains.models.base import concerns

PLACES = (*MODELS.values(), *(model.alias_model() for model in MODELS.values()))  # what a territory is made from


class Side(Enum):
    INSIDE = auto()
    OUTSIDE = auto()  # also what is in two fields, of which the limit has one
    UNASSIGNED = auto()


def fields_in_use() -> list[str]:
    return list(Well.objects.exclude(field="").order_by("field").values_list("field", flat=True).distinct())


def former_fields() -> dict[str, set[int]]:
    """The fields that no well has any longer, each with the wells that had it."""
    in_use, found = set(map(name_key, fields_in_use())), defaultdict(set)
    past = Layer.objects.filter(model=Well._meta.label_lower).values_list("row_id", KT("content__field"))
    for pk, field in past.distinct():
        if field and field != "null" and name_key(field) not in in_use:
            found[field].add(pk)
    return dict(found)


def successors() -> dict[str, set[str]]:
    """For each former field, the fields that its wells are in today."""
    former = former_fields()
    today = dict(Well.objects.exclude(field="").values_list("pk", "field")) if former else {}
    return {field: {today[pk] for pk in wells if pk in today} for field, wells in former.items()}


def held_back(limit: Limit) -> dict[str, set[int]]:
    """Other fields that were merged, renamed or emptied after the limit was set. What was theirs stays outside."""
    accepted = set(map(name_key, (*(limit.fields or ()), *limit.former_fields)))
    return {field: wells for field, wells in former_fields().items() if name_key(field) not in accepted}


class Territory:
    def __init__(self, limit: Limit) -> None:
        self._keys = set(map(name_key, limit.fields or ()))
        self._links = links.get()
        self.former = held_back(limit)
        self._held = self._held_things()
        self.sides: dict[Entity, dict[str, Side]] = {}  # by name
        self.ids: dict[Any, dict[Side, list[int]]] = {}  # by model
        for entity, model in MODELS.items():
            self.sides[entity], self.ids[model] = {}, {side: [] for side in Side}
            places = self._links.places_by_name(entity)
            for pk, name in model.objects.order_by().values_list("pk", "name"):
                self.sides[entity][name] = side = self._side_of({(entity, name), *places.get(name, ())})
                self.ids[model][side].append(pk)
        self.sides[Entity.FIELD] = {field: self._side_of_fields({field}) for field in fields_in_use()}
        self.sides[Entity.AREA] = self._areas()

    def names(self, entity: Entity, *sides: Side) -> list[str]:
        return [name for name, side in self.sides[entity].items() if side in sides]

    def former_names_outside(self) -> set[str]:
        """Of the fields that are held back, and of those that have become part of other fields alone."""
        gone = (name for name, now in successors().items() if now and self._keys.isdisjoint(map(name_key, now)))
        return {*self.former, *gone}

    def _side_of(self, places: set[Thing]) -> Side:
        """Of a thing, which is given with all that it is on, at or in."""
        if not places.isdisjoint(self._held):
            return Side.OUTSIDE
        return self._side_of_fields({name for entity, name in places if entity == Entity.FIELD})

    def _side_of_fields(self, fields: set[str]) -> Side:
        if not fields:
            return Side.UNASSIGNED
        return Side.INSIDE if self._keys.issuperset(map(name_key, fields)) else Side.OUTSIDE

    def _areas(self) -> dict[str, Side]:
        """An area is in the fields of its wells. One that is called as a field is in that field too."""
        areas = Well.objects.exclude(area="").order_by().values_list("area", flat=True).distinct()
        sides = dict.fromkeys(self.former, Side.OUTSIDE) | self.sides[Entity.FIELD]
        for area in (area for area in areas if sides.get(area) != Side.OUTSIDE):
            sides[area] = self._side_of_fields(set(self._links.fields_in(area)))
        return sides

    def _held_things(self) -> set[Thing]:
        """The wells of the fields that are held back, and what is linked to those fields or called after them."""
        if not self.former:
            return set()
        wells, keys = set().union(*self.former.values()), list(map(name_key, self.former))
        held = {(Entity.WELL, name) for pk, name in Well.objects.values_list("pk", "name") if pk in wells}
        for entity in (Entity.RIG, Entity.LOCATION, Entity.ASSET):
            for name, field, well in MODELS[entity].objects.values_list("name", "field", "well"):
                if name_key(field) in keys or (not (field or well) and any(key in name_key(name) for key in keys)):
                    held.add((entity, name))
        return held


def forget_if_places_changed(known: dict[Any, Any], notes: list[Note]) -> None:
    if concerns(notes, *PLACES):
        known.clear()


_territories = Cached[dict[Limit, Territory]](RECORDS, dict, forget_if_places_changed)


def territory_of(limit: Limit) -> Territory:
    known, key = _territories.get(), replace(limit, unassigned=False, hidden=frozenset())
    if key not in known:
        known[key] = Territory(key)
    return known[key]
