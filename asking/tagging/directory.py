"""The company's own names and categories, indexed by the ways in which people write them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations
from typing import Any

from anyascii import anyascii
from django.db.models import Model, QuerySet

from asking import site
from asking.tagging.tags import PhraseBook
from asking.tagging.words import lexicon, stem
from asking.tokens import grammar, tokenize, vocabulary
from core.generations import Cached
from domains.catalog import (
    SUBJECTS,
    Entity,
    Field,
    Kind,
    Role,
    Subject,
    column_of,
    register_of,
    split_words,
    subject_of,
)
from domains.keys import loose_key, name_key
from domains.linking import without_label
from domains.models import RECORDS, GlossaryTerm, Meaning, OwnRow

Domain = tuple[type[Model], str]  # a model's column whose values are names or categories
EXACT, SHORT, PART = 3, 2, 1
_LONGEST_PART = 4


@dataclass(frozen=True)
class Entry:
    domain: Domain
    value: str
    closeness: int


@dataclass(frozen=True)
class Sensor:
    name: str
    full_name: str
    description: str
    unit: str


def domain_of(subject: Subject, field: Field) -> Domain:
    return column_of(subject.model, field.attr)


def listed_fields(subject: Subject) -> list[Field]:
    """Those whose values are in the directory."""
    fields = (field for field in subject.fields if field.kind in (Kind.NAME, Kind.CATEGORY))
    return [field for field in fields if not field.compute and field.role != Role.CURRENCY]


def _rows(model: type[Model], *columns: str) -> QuerySet[Any]:
    return site.for_the_directory(model).order_by().values_list(*columns)


def _path_of(field: Field) -> str:
    return f"{field.attr}__name" if field.kind == Kind.NAME else field.attr


def _other_names(model: Any) -> list[tuple[str, str]]:
    """Each alias and full name, with the name that it stands for."""
    register = subject_of(model)
    full = register.field_with(Role.FULL_NAME) if register else None
    pairs = [*_rows(model.alias_model(), "name", "target__name"), *(_rows(model, full.attr, "name") if full else ())]
    return [(other, name) for other, name in pairs if other]


def _sensors() -> Iterator[Sensor]:
    register = register_of(Entity.TAG)
    columns = [field.attr for field in register.fields_with(Role.FULL_NAME, Role.DESCRIPTION, Role.UNIT)]
    return (Sensor(*row) for row in _rows(register.model, "name", *columns))


def stems(text: str) -> tuple[str, ...]:
    return tuple(stem(token.text) for token in tokenize(text) if not token.is_mark)


@cache
def synonyms() -> dict[tuple[str, ...], list[str]]:
    groups = [split_words(group) for group in vocabulary("synonyms")["groups"]]
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for group in groups:
        for phrase in group:
            found[stems(phrase)] += group
    return dict(found)


class Directory:
    def __init__(self) -> None:
        self.by_key: dict[str, list[Entry]] = defaultdict(list)
        self.by_words: PhraseBook[Entry] = PhraseBook()
        self.values: dict[Domain, list[str]] = {}
        self.entities: dict[Domain, Entity | None] = {}
        self.of_names: set[Domain] = set()  # the others hold categories
        self.links = site.links_for_the_directory()
        self.glossary = dict(site.for_the_directory(GlossaryTerm).values_list("term", "reads_as"))
        self.sensors = {sensor.name: sensor for sensor in _sensors()}
        self._areas: dict[str, dict[str, set[str]]] = {}
        self._is_plain = lexicon().is_plain
        for subject in SUBJECTS.values():
            for field in listed_fields(subject):
                if (domain := domain_of(subject, field)) not in self.values:
                    self._add_domain(domain, field)
        self.words = {
            token.text
            for domain, values in self.values.items()
            if self.entities[domain] != Entity.WELL and not issubclass(domain[0], OwnRow)  # which not all may see
            for value in values
            for token in tokenize(value)
            if token.is_word
        }

    def names(self, entity: Entity) -> list[str]:
        return [value for domain, values in self.values.items() if self.entities[domain] == entity for value in values]

    def areas_by_asset(self, subject: Subject) -> dict[str, set[str]]:
        """The areas in which a subject's rows put each asset."""
        if subject.name not in self._areas:
            asset, area = (subject.by_name[subject.name_of(entity)] for entity in (Entity.ASSET, Entity.AREA))
            found = defaultdict(set)
            for name, its in _rows(subject.model, _path_of(asset), _path_of(area)).distinct():
                found[name].add(its)
            self._areas[subject.name] = {name: areas for name, areas in found.items() if name}
        return self._areas[subject.name]

    def _add_domain(self, domain: Domain, field: Field) -> None:
        self.values[domain] = values = sorted(value for (value,) in _rows(*domain).distinct() if value)
        self.entities[domain] = field.entity
        spellings = [(value, value) for value in values]
        if field.kind == Kind.NAME:
            self.of_names.add(domain)
            spellings += _other_names(domain[0])
        coded: set[str] = set()
        if field.scale in Meaning.STATUSES:
            spellings, coded = self._with_statuses(domain, field.scale)
        spellings += [(anyascii(spelling), value) for spelling, value in spellings if not spelling.isascii()]
        for spelling, value in spellings:
            self.by_key[loose_key(spelling)].append(Entry(domain, value, EXACT))
            if field.entity and (short := without_label(field.entity, spelling)) != spelling:
                self.by_key[loose_key(short)].append(Entry(domain, value, SHORT))
            if field.entity != Entity.WELL and value not in coded:
                with_parts = spelling in (value, anyascii(value)) or field.kind == Kind.NAME
                for words, closeness in self._wordings(spelling, with_parts, field.entity):
                    self.by_words.add(words, Entry(domain, value, closeness))

    def _with_statuses(self, domain: Domain, scale: str) -> tuple[list[tuple[str, str]], set[str]]:
        """The statuses with their other spellings, and those that are made of codes."""
        values, meanings = self.values[domain], site.meanings(scale)
        compounds = {value: codes for value in values if (codes := meanings.codes_in(value))}
        # People ask for a compound status by one of its codes, or by a few that must all be there.
        few = {" ".join(some) for codes in compounds.values() for n in (2, 3) for some in combinations(codes, n)}
        asked = [*sorted(filter(meanings.codes_in, few)), *chain(*compounds.values())]
        own = {name_key(text): text for text in (*asked, *values)}
        spellings = [(text, text) for text in dict.fromkeys([*values, *own.values()])]
        known = site.for_the_directory(Meaning).filter(scale=scale).exclude(meaning=Meaning.NO_STAGE)
        for word, meaning, key in known.values_list("word", "meaning", "key"):
            # Codes such as CAN and words such as "planned" are ordinary language unless the company uses them.
            if key not in own and name_key(meaning) == key:
                spellings.append((word, meaning.replace("_", " ")))
            elif key not in own and len(word) > 5 and word not in lexicon().known and not self._is_plain(word):
                self.by_key[key].append(Entry(domain, meaning.replace("_", " "), SHORT))
        return spellings, {*compounds, *few}

    def _wordings(self, text: str, with_parts: bool, entity: Entity | None) -> Iterator[tuple[tuple[str, ...], int]]:
        """The whole text and its runs of words, each with its synonyms."""
        words = [token for token in tokenize(text) if not token.is_mark]
        key = tuple(stem(token.text) for token in words)
        runs = {key: SHORT} if key else {}
        for start in range(len(words)) if with_parts else ():
            for end in range(start + 1, min(len(words), start + _LONGEST_PART) + 1):
                edges = (words[start], words[end - 1])
                tells = any(
                    t.is_word
                    and len(t.text) > 2
                    and t.text not in grammar("legal_forms")
                    and (entity == Entity.VENDOR or not self._is_plain(t.text))
                    for t in words[start:end]
                )
                # The rig Merak-3 is "Merak" to its crew, but the asset GEN-204 is not "gen".
                drops_its_number = end < len(words) and words[end].glued and words[end].is_number
                splits_a_code = (words[start].glued and words[start].is_number) or (
                    drops_its_number and entity != Entity.RIG
                )
                if (
                    (tells or key[start:end] in synonyms())
                    and not splits_a_code
                    and not any(t.text in ("of", "the", "and", "on", "from", "to") for t in edges)
                ):
                    runs.setdefault(key[start:end], PART)
        for run, closeness in runs.items():
            yield run, closeness
            yield from ((stems(other), closeness) for other in synonyms().get(run, ()))


directory = Cached(RECORDS, Directory)
