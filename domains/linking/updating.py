"""Keeping `Link` in step with the records. Only the things that a change can reach are worked out again."""

import json
import re
from collections import defaultdict

from django.db import transaction

from core import generations
from domains.catalog import Entity
from domains.journal.ledger import pages
from domains.keys import rough_key
from domains.linking.proposing import Proposer
from domains.linking.things import MODELS, Facts, Thing, read_facts, without_label
from domains.models import RECORDS, Link, LinkBasis
from domains.models.base import concerns

LINKS = "links"  # this generation's mark is the one that the records had when the links were last brought up to date
_MOST_SOUGHT = 200  # changed names. Past that, it is quicker to propose everything's places again

_SOURCES = [*MODELS.values(), *(model.alias_model() for model in MODELS.values())]


def are_up_to_date() -> bool:
    notes = generations.notes_between(RECORDS, generations.current(LINKS), generations.current(RECORDS))
    return notes is not None and not concerns(notes, *_SOURCES)


@transaction.atomic
def update_links() -> None:
    """Writers call it after their change, so that no reader has to."""
    generations.lock(LINKS)
    mark = generations.current(RECORDS)
    if not are_up_to_date():
        _Update().run()
    generations.set_mark(LINKS, mark)


class _Update:
    def __init__(self) -> None:
        self.facts = read_facts()
        self.proposer = Proposer(self.facts)
        self.unsettled: dict[str, set[str]] = defaultdict(set)  # by entity, those that are in a place which has changed
        self.sought: set[str] = set()  # the rough keys of places that have changed, come or gone
        self.places: dict[Thing, set[Thing]] = {}

    def run(self) -> None:
        for entity, facts in self.facts.items():
            names = self.unsettled[entity] | self._mentioning(facts)
            names |= self._store_changed(entity)
            for page in pages(sorted(names)):
                self._relink(entity, page)

    def _mentioning(self, facts: dict[str, Facts]) -> set[str]:
        """Those in whose names a changed place may stand."""
        if not self.sought:
            return set()
        found = re.compile("|".join(map(re.escape, self.sought)) if len(self.sought) <= _MOST_SOUGHT else "").search
        proposing = ((name, its.spellings) for name, its in facts.items() if not its.ignores_name)
        return {name for name, spellings in proposing if any(map(found, map(rough_key, spellings)))}

    def _store_changed(self, entity: Entity) -> set[str]:
        bases = LinkBasis.objects.filter(entity=entity)
        before = dict(bases.values_list("name", "facts"))
        now = {name: json.dumps(its) for name, its in self.facts[entity].items()}
        changed = {name for name, _facts in before.items() ^ now.items()}
        for page in pages(changed & before.keys()):
            bases.filter(name__in=page).delete()
        LinkBasis.objects.bulk_create(LinkBasis(entity=entity, name=n, facts=now[n]) for n in changed & now.keys())
        for text in (texts[name] for name in changed for texts in (before, now) if name in texts):
            self.sought.update(rough_key(without_label(entity, each)) for each in Facts(*json.loads(text)).spellings)
        return changed

    def _relink(self, entity: Entity, names: list[str]) -> None:
        for kind, name in Link.objects.filter(place__in=names, place_entity=entity).values_list("entity", "name"):
            self.unsettled[kind].add(name)
        Link.objects.filter(name__in=names, entity=entity).delete()
        known = {name: self.facts[entity][name] for name in names if name in self.facts[entity]}
        Link.objects.bulk_create(
            Link(entity=entity, name=name, place_entity=place[0], place=place[1], how=how)
            for name, facts in known.items()
            for place, how in self._links_of((entity, name), facts).items()
        )

    def _links_of(self, thing: Thing, facts: Facts) -> dict[Thing, str]:
        is_placed = any(map(self._places_of, facts.stated))
        direct = dict.fromkeys(self.proposer.places_for(thing[0], facts, is_placed), Link.How.PROPOSED)
        direct |= dict.fromkeys(facts.stated, Link.How.STATED)
        found = {further: Link.How.FOLLOWS for place in direct for further in self._places_of(place)} | direct
        self.places[thing] = set(found)
        return dict(found)

    def _places_of(self, thing: Thing) -> set[Thing]:
        """Places are settled before what is in them, so what is stored for one is right by now."""
        if thing not in self.places:
            stored = Link.objects.filter(entity=thing[0], name=thing[1]).values_list("place_entity", "place")
            self.places[thing] = {(Entity(kind), place) for kind, place in stored}
        return self.places[thing]
