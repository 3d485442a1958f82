"""What can be linked, and what the records say of each."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models.fields.json import KT

from domains.catalog import Entity
from domains.models import Asset, Layer, Location, Rig, Signal, Well
from domains.names import short_name

Thing = tuple[Entity, str]  # with its name

MODELS: dict[Entity, Any] = {
    Entity.WELL: Well,
    Entity.RIG: Rig,
    Entity.LOCATION: Location,
    Entity.ASSET: Asset,
    Entity.TAG: Signal,
}
# What each may be linked to, with the path to that name in its row.
COLUMNS: dict[Entity, dict[Entity, str]] = {
    Entity.RIG: {Entity.WELL: "well__name", Entity.FIELD: "field"},
    Entity.LOCATION: {Entity.RIG: "rig__name", Entity.WELL: "well__name", Entity.FIELD: "field"},
    Entity.ASSET: {Entity.LOCATION: "location__name", Entity.WELL: "well__name", Entity.FIELD: "field"},
    Entity.TAG: {Entity.ASSET: "asset__name", Entity.WELL: "well__name"},
}
ORDER = (Entity.AREA, Entity.FIELD, *MODELS)  # a thing's places come before it


class Facts(NamedTuple):
    spellings: list[str]  # its name first
    stated: list[Thing]
    ignores_name: bool = True


def without_label(entity: Entity, name: str) -> str:
    """A12 for WELL_A12, and Merak-3 for Rig Merak-3."""
    if entity == Entity.RIG:
        return re.sub(r"^rig[\W_]+(?=\w)", "", name, flags=re.IGNORECASE)
    return short_name(name) if entity == Entity.WELL else name


def read_facts() -> dict[Entity, dict[str, Facts]]:
    """By entity, in order, and by name."""
    wells, aliases = list(Well.objects.values_list("pk", "name", "field", "area")), _aliases(Well)
    renamed = _renamed_fields({pk: field for pk, _name, field, _area in wells if field})
    areas: dict[str, set[str]] = defaultdict(set)
    for _pk, _name, field, area in wells:
        areas[field].update(filter(None, [area]))
    facts = {
        Entity.FIELD: {
            field: Facts(
                [field, *sorted(former for former, now in renamed.items() if now == field)],
                [(Entity.AREA, area) for area in its if len(its) == 1],
            )
            for field, its in areas.items()
            if field
        },
        Entity.WELL: {
            name: Facts([name, *aliases[name]], [t for t in ((Entity.FIELD, field), (Entity.AREA, area)) if t[1]])
            for _pk, name, field, area in wells
        },
    }
    return facts | {entity: _of_placed(entity, renamed) for entity in COLUMNS}


def _of_placed(entity: Entity, renamed: dict[str, str]) -> dict[str, Facts]:
    model, columns, facts = MODELS[entity], COLUMNS[entity], {}
    aliases, rows = _aliases(model), model.objects.order_by()
    if entity == Entity.TAG:
        for name, long_name in rows.exclude(long_name="").values_list("name", "long_name"):
            aliases[name].append(long_name)
    for name, ignores_name, *places in rows.values_list("name", "ignores_name", *columns.values()):
        given = zip(columns, places, strict=True) if any(places) else ()
        stated = [
            (kind, renamed.get(place, place) if kind == Entity.FIELD else place) for kind, place in given if place
        ]
        facts[name] = Facts([name, *aliases.get(name, ())], stated, ignores_name)
    return facts


def _aliases(model: Any) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for name, alias in model.alias_model().objects.values_list("target__name", "name"):
        found[name].append(alias)
    return found


def _renamed_fields(now: dict[int, str]) -> dict[str, str]:
    """A field is a word on its wells. It was renamed if all that once had it now have one other word."""
    became: dict[str, set[str]] = defaultdict(set)
    past = Layer.objects.filter(model=Well._meta.label_lower).values_list("row_id", KT("content__field"))
    for pk, field in past.distinct():
        if field and pk in now:
            became[field].add(now[pk])
    in_use = set(now.values())
    return {field: later.pop() for field, later in became.items() if len(later) == 1 and field not in in_use}
