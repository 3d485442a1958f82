"""The names and the words that a limited user may be shown, or have recognised in a question."""

from collections.abc import Iterable
from typing import Any

from core.access import Person, can
from core.limits import Limit, limits_of
from domains.catalog import SUBJECTS, Entity, Kind, Subject
from domains.keys import name_key
from domains.limits.columns import names_hidden_by
from domains.limits.rows import deciding, within
from domains.limits.territory import PLACES, Side, territory_of
from domains.linking import MODELS, links
from domains.listings import listings
from domains.models import Vendor, Well
from domains.names import find_ids

_NAMED = MODELS | {Entity.VENDOR: Vendor}
_ENTITIES = {model: entity for entity, model in _NAMED.items()}


def known_names(user: Person, entity: Entity) -> frozenset[str] | None:
    """The wells, or fields, or vendors, that the user's limits leave. None where they hold back none."""
    if not (limits := limits_of(user)):
        return None
    naming = [(s, field) for s in SUBJECTS.values() if can(user, "view", s.model) and (field := s.field_for(entity))]
    showing = [s.model for s, field in naming if field.name not in names_hidden_by(limits.on(s.model), s)]
    if naming and not showing:
        return frozenset()
    limit = limits.on(*showing)
    return None if limit.fields is None else _names(limit, entity)


def _names(limit: Limit, entity: Entity) -> frozenset[str]:
    return _words(limit, _NAMED[entity], "name") if entity in _NAMED else _words(limit, Well, entity.value)


def _words(limit: Limit, model: Any, column: str) -> frozenset[str]:
    def read() -> frozenset[str]:
        return frozenset(
            filter(None, within(limit, model.objects.order_by()).values_list(column, flat=True).distinct())
        )

    return listings.get().kept((limit, model, column), deciding(model), read)


def known_values(user: Person, subject: Subject, name: str) -> frozenset[str] | None:
    """The words or names that this field has in the user's rows. None where no limit holds any back."""
    field, limit = subject.by_name[name], limits_of(user).on(subject.model)
    if name in names_hidden_by(limit, subject):
        return frozenset()
    if limit.fields is None:
        return None
    if field.kind == Kind.NAME and (entity := field.entity):
        return _names(limit, entity)
    relation, _, column = field.attr.rpartition("__")
    model: Any = subject.model._meta.get_field(relation).related_model if relation else subject.model
    return _words(limit, model, column)


def known_ids(user: Person, model: Any, names: Iterable[str]) -> dict[str, int]:
    """As `find_ids`, where a name from outside the user's limits is as unknown as one that is not stored."""
    ids = find_ids(model, names)
    if not ids or (known := known_names(user, _ENTITIES[model])) is None:
        return ids
    stored = dict(model.objects.filter(pk__in=ids.values()).values_list("pk", "name"))
    return {name: pk for name, pk in ids.items() if stored[pk] in known}


def known_links(user: Person, wanted: Entity, given: Entity, names: Iterable[str]) -> list[str]:
    """What these hold or are part of, as far as the user's limits go."""
    found, known = links.get().linked(wanted, given, names), known_names(user, wanted)
    return found if known is None else [name for name in found if name in known]


def tells_of_other_fields(user: Person, text: str) -> bool:
    """Whether the text holds the name of a field that is not the user's, or of anything in one."""
    if (limit := limits_of(user).on(Well)).fields is None:
        return False

    def keys_outside() -> set[str]:
        territory = territory_of(limit)
        return {name_key(name) for entity in territory.sides for name in territory.names(entity, Side.OUTSIDE)} - {""}

    key = name_key(text)
    return any(name in key for name in listings.get().kept((limit, Side.OUTSIDE), PLACES, keys_outside))
