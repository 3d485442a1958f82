"""Looking links up."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from core import generations
from domains.catalog import Entity
from domains.journal.ledger import pages
from domains.linking.things import ORDER, Thing
from domains.linking.updating import LINKS, are_up_to_date, update_links
from domains.models import Link, Well

_LOOKUPS_KEPT = 1000


class Links:
    def __init__(self) -> None:
        self._of_one = lru_cache(_LOOKUPS_KEPT)(_linked)

    def linked(self, wanted: Entity, given: Entity, names: Iterable[str]) -> list[str]:
        """What these hold, or what they are part of: a field's locations, a tag's well."""
        names = list(names)
        if wanted == given:
            return names
        return list((self._of_one if len(names) == 1 else _linked)(wanted, given, *names))

    def places_by_name(self, entity: Entity, names: Iterable[str] | None = None) -> dict[str, dict[Thing, str]]:
        """For each of these, or of all, what it is on, at or in, with the `Link.How`."""
        found: dict[str, dict[Thing, str]] = defaultdict(dict)
        every = Link.objects.filter(entity=entity)
        for rows in [every] if names is None else (every.filter(name__in=page) for page in pages(names)):
            for name, kind, place, how in rows.values_list("name", "place_entity", "place", "how"):
                found[name][Entity(kind), place] = how
        return found

    def areas_of(self, field: str) -> list[str]:
        """A field is in the areas of its wells."""
        return [area for its, area in self._areas if its == field]

    def fields_in(self, area: str) -> list[str]:
        return [field for field, its in self._areas if its == area]

    @cached_property
    def _areas(self) -> list[tuple[str, str]]:
        return sorted(
            Well.objects.exclude(field="").exclude(area="").order_by().values_list("field", "area").distinct()
        )


def _linked(wanted: Entity, given: Entity, *names: str) -> list[str]:
    if wanted not in ORDER or given not in ORDER:
        return []
    found: set[str] = set()
    for page in pages(names):
        if ORDER.index(wanted) > ORDER.index(given):
            rows = Link.objects.filter(place__in=page, place_entity=given, entity=wanted)
            found.update(rows.values_list("name", flat=True))
        else:
            rows = Link.objects.filter(name__in=page, entity=given, place_entity=wanted)
            found.update(rows.values_list("place", flat=True))
    return sorted(found)


class _CurrentLinks(generations.Cached[Links]):
    def get(self) -> Links:
        if not are_up_to_date():  # after a restore, an upgrade, or a write from a shell
            update_links()
        return super().get()


links = _CurrentLinks(LINKS, Links)
