"""The places that a thing's name mentions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from domains.catalog import Entity
from domains.keys import loose_key, name_key
from domains.linking.things import COLUMNS, Facts, Thing, without_label

_LABELS = {Entity.WELL: ("well", "sumur"), Entity.RIG: ("rig",)}
_LONGEST_NAME = 8  # in words
_WORDS = re.compile(r"[^\W_]+")


class _Names:
    """One entity's, by their keys."""

    def __init__(self, entity: Entity, facts: dict[str, Facts]) -> None:
        self.exact: dict[str, set[str]] = defaultdict(set)
        self.loose: dict[str, set[str]] = defaultdict(set)
        for name, spelling in ((name, spelling) for name, its in facts.items() for spelling in its.spellings):
            short = without_label(entity, spelling)
            self.exact[name_key(spelling)].add(name)
            for form in filter(_is_telling, (short, *(f"{label} {short}" for label in _LABELS.get(entity, ())))):
                self.loose[loose_key(form)].add(name)


class Proposer:
    def __init__(self, facts: dict[Entity, dict[str, Facts]]) -> None:
        self._facts = facts
        self._names: dict[Entity, _Names] = {}

    def places_for(self, entity: Entity, facts: Facts, is_placed: bool) -> set[Thing]:
        """Its own name comes before its aliases, and a link made by hand before both."""
        if facts.ignores_name or is_placed or any(kind != Entity.ASSET for kind, _name in facts.stated):
            return set()
        # A tag's file gives its asset, and its name may still give the well.
        wanted, found = set(COLUMNS[entity]) - {kind for kind, _name in facts.stated}, set[Thing]()
        for spelling in facts.spellings:
            found |= self._mentioned(spelling, wanted - {kind for kind, _name in found})
        return found

    def _mentioned(self, text: str, entities: Iterable[Entity]) -> set[Thing]:
        """The longest names only: F-11 B is not also F-11. A short form that two wells share names neither."""
        words, found = _WORDS.findall(text), []
        for start, end in _stretches(len(words)):
            part = " ".join(words[start:end])
            if end - start == len(words) or _is_telling(part):
                keys = name_key(part), loose_key(part)
                for entity in entities:
                    known = self._names_of(entity)
                    names = known.exact.get(keys[0]) or known.loose.get(keys[1]) or set()
                    found += [(start, end, (entity, name)) for name in names if len(names) == 1]
        return {
            thing
            for start, end, thing in found
            if not any(a <= start and end <= b and b - a > end - start for a, b, _other in found)
        }

    def _names_of(self, entity: Entity) -> _Names:
        if entity not in self._names:
            self._names[entity] = _Names(entity, self._facts[entity])
        return self._names[entity]


def _stretches(length: int) -> Iterator[tuple[int, int]]:
    return ((a, b) for a in range(length) for b in range(a + 1, min(length, a + _LONGEST_NAME) + 1))


def _is_telling(text: str) -> bool:
    """The 7 of "Pump 7" is not the well 7, nor the A of "Train A" the asset A."""
    return not text.isdigit() and len(name_key(text)) > 1
