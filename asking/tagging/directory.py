"""The company's own names and categories, as one user may know them. Nothing else gives them out."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial
from typing import NamedTuple

from asking import site
from asking.tagging.entries import Entry, domain_of
from asking.tagging.index import name_index
from asking.tagging.wordings import Phrase
from asking.tokens import Token, tokenize
from core.models import User
from domains.catalog import Entity, Field, Kind, Role, Subject, register_of
from domains.limits.names import tells_of_other_fields
from domains.linking import Links, Thing
from domains.listings import Domain
from domains.models import GlossaryTerm, Link, OwnRow


class Sensor(NamedTuple):
    name: str
    full_name: str
    description: str
    unit: str


class Directory:
    """It lasts for one question. Whether the user may read a subject at all is for its callers to ask."""

    def __init__(self, user: User) -> None:
        self._user, self._index = user, name_index()
        self._listings = self._index.catch_up()
        self._allowed: dict[Domain, frozenset[str] | None] = {}
        self._is_limited = bool(site.limits(user))
        self.fields = self._index.fields
        self.entities = self._index.entities
        self.of_names = self._index.of_names  # the other domains hold categories
        terms = self._listings.rows(GlossaryTerm, "term", "reads_as")
        self.glossary: dict[str, str] = {term: text for term, text in terms if not tells_of_other_fields(user, text)}

    def values(self, domain: Domain) -> list[str]:
        """In order."""
        if domain not in self.fields:
            return []
        values, allowed = self._listings.values(domain), self._allowed_in(domain)
        return values if allowed is None else [value for value in values if value in allowed]

    def as_one_text(self, domain: Domain) -> str:
        """The values in small letters, a line each."""

        def joined() -> str:
            return "\n".join(self.values(domain)).casefold()

        return joined() if self._is_limited else self._listings.kept(("as one text", domain), [domain[0]], joined)

    def names(self, entity: Entity) -> list[str]:
        return [value for domain, its in self.entities.items() if its == entity for value in self.values(domain)]

    def by_key(self, typed: str) -> list[Entry]:
        """Those that are spelt so, whatever their case, punctuation and leading zeros."""
        return list(filter(self._may_know, self._index.by_key(typed)))

    def by_words(self, tokens: list[Token], stems: list[str]) -> list[tuple[int, int, Entry]]:
        return [found for found in self._index.by_words(tokens, stems) if self._may_know(found[2])]

    def called(self, phrase: Phrase) -> list[Entry]:
        return list(filter(self._may_know, self._index.called(phrase)))

    @cached_property
    def words(self) -> set[str]:
        """Those in names, to which a slip may be mended. Not all may see an own table's."""
        domains = (d for d, entity in self.entities.items() if entity != Entity.WELL and not issubclass(d[0], OwnRow))
        return set().union(*map(self._words_in, domains))

    @cached_property
    def sensors(self) -> dict[str, Sensor]:
        register = register_of(Entity.TAG)
        fields = register.fields_with(Role.FULL_NAME, Role.DESCRIPTION, Role.UNIT)
        columns = ["name", *(field.attr for field in fields)]
        if self._is_limited:
            return _by_name(site.distinct_rows(self._user, register, *columns))
        read = partial(self._listings.rows, register.model, *columns)
        return self._listings.kept(Sensor, [register.model], lambda: _by_name(read()))

    def areas_by_asset(self, subject: Subject) -> dict[str, set[str]]:
        """The areas in which a subject's rows put each asset."""
        asset, area = (subject.by_name[subject.name_of(entity)] for entity in (Entity.ASSET, Entity.AREA))
        paths, through = map(_path_of, (asset, area)), [domain_of(subject, field)[0] for field in (asset, area)]
        if self._is_limited:
            rows = site.distinct_rows(self._user, subject, *paths)
        else:
            rows = self._listings.rows(subject.model, *paths, through=through)
        found = defaultdict(set)
        for name, its in rows:
            found[name].add(its)
        return {name: areas for name, areas in found.items() if name}

    def linked(self, wanted: Entity, given: Entity, names: Iterable[str]) -> list[str]:
        """To one who may not read wells, a well holds only what is called after it: all of that, or nothing."""
        found = site.only_known(self._user, wanted, self._links.linked(wanted, given, names := list(names)))
        if given != Entity.WELL or site.may_know(self._user, given):
            return found
        places = self._links.places_by_name(wanted, found)
        is_evident = all(any(places[each].get((given, name)) == Link.How.PROPOSED for name in names) for each in found)
        return found if is_evident else []

    def places_by_name(self, entity: Entity, names: Iterable[str]) -> dict[str, set[Thing]]:
        """To reason with, and never to show."""
        return defaultdict(set, {name: set(its) for name, its in self._links.places_by_name(entity, names).items()})

    def areas_only_of(self, field: str) -> list[str]:
        """The field's areas, unless it shares one with another field."""
        areas = self._links.areas_of(field)
        return areas if all(self._links.fields_in(area) == [field] for area in areas) else []

    @cached_property
    def _links(self) -> Links:
        return site.links_for_the_directory()

    def _words_in(self, domain: Domain) -> set[str]:
        if self._allowed_in(domain) is not None:
            return _words_of(self.values(domain))
        return self._listings.kept((_words_of, domain), [domain[0]], lambda: _words_of(self.values(domain)))

    def _allowed_in(self, domain: Domain) -> frozenset[str] | None:
        """None where the user's limits hold nothing back."""
        if self._is_limited and domain not in self._allowed:
            self._allowed[domain] = site.known_in(self._user, self.fields[domain])
        return self._allowed.get(domain)

    def _may_know(self, entry: Entry) -> bool:
        """A status may also be asked for by a meaning or a code that is no row's word."""
        if (allowed := self._allowed_in(entry.domain)) is None or entry.value in allowed:
            return True
        has_a_scale = self.fields[entry.domain][0][1].scale
        return bool(allowed and has_a_scale) and entry.value not in self._listings.values(entry.domain)


def _by_name(sensors: list[tuple[str, ...]]) -> dict[str, Sensor]:
    return {row[0]: Sensor(*(cell or "" for cell in row)) for row in sensors}


def _path_of(field: Field) -> str:
    return f"{field.attr}__name" if field.kind == Kind.NAME else field.attr


def _words_of(values: list[str]) -> set[str]:
    written = set(re.sub(r"\d+", "0", " ".join(values)).split())  # thousands of codes differ only in their numbers
    return {token.text for text in written for token in tokenize(text) if token.is_word}
