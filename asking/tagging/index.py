"""Every name and category of the site, by the ways in which people write them. All users share it.

A change adds or removes only its own spellings. Each is filed under a rough key and a few headwords, which is cheap,
and is taken apart into its wordings only once a question has one of those words.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, combinations
from typing import Any, NamedTuple, cast

from anyascii import anyascii

from asking import site
from asking.tagging.entries import EXACT, SHORT, Entry, domain_of, listed_fields
from asking.tagging.tags import PhraseBook
from asking.tagging.wordings import Phrase, headwords_for, headwords_of, wordings
from asking.tagging.words import lexicon
from asking.tokens import Token
from domains.catalog import SUBJECTS, Entity, Field, Kind, Role, Subject, subject_of
from domains.keys import loose_key, name_key, rough_key
from domains.linking import without_label
from domains.listings import Domain, Listings
from domains.models import Meaning

_NONE: list[Any] = []


class Spelling(NamedTuple):
    text: str
    entry: Entry
    is_found_by_words: bool


class NameIndex:
    def __init__(self, subjects: Iterable[Subject]) -> None:
        self.fields: dict[Domain, list[tuple[Subject, Field]]] = {}
        for subject in subjects:
            for field in listed_fields(subject):
                self.fields.setdefault(domain_of(subject, field), []).append((subject, field))
        self.entities = {domain: fields[0][1].entity for domain, fields in self.fields.items()}
        self.of_names = {domain for domain, fields in self.fields.items() if fields[0][1].kind == Kind.NAME}
        self._places = {domain: place for place, domain in enumerate(self.fields)}
        self._lock = threading.Lock()
        self._filed: dict[Domain, tuple[list[str], list[Spelling]]] = {}  # the values, and their other spellings
        self._by_key: dict[str, list[Spelling]] = defaultdict(list)
        self._by_headword: dict[str, list[Spelling]] = defaultdict(list)
        self._close_all()

    def by_key(self, typed: str) -> list[Entry]:
        with self._lock:
            near = self._by_key.get(rough_key(typed), ())
            found = [each.entry for each in near if each.text == typed or loose_key(each.text) == loose_key(typed)]
        return sorted(found, key=lambda entry: self._places[entry.domain])

    def by_words(self, tokens: list[Token], stems: list[str]) -> list[tuple[int, int, Entry]]:
        with self._lock:
            self._open(stems)
            found = self._book.find(tokens, stems)
        return sorted(found, key=lambda each: (each[0], each[1], self._places[each[2].domain]))

    def called(self, phrase: Phrase) -> list[Entry]:
        with self._lock:
            self._open(phrase)
            return list(self._book.entries.get(phrase, ()))

    def catch_up(self) -> Listings:
        """Returns what it now agrees with."""
        with self._lock:
            listings = site.listings()
            for domain in self.fields:
                self._update(domain, *self._listed(domain, listings))
            return listings

    def _listed(self, domain: Domain, listings: Listings) -> tuple[list[str], list[Spelling]]:
        """The values that are spelt as they are stored, and the other spellings."""
        scale, model = self.fields[domain][0][1].scale, cast(Any, domain[0])
        if scale in Meaning.STATUSES:
            return _NONE, listings.kept(domain, [model, Meaning], lambda: list(_statuses(domain, scale, listings)))
        if domain not in self.of_names:
            return listings.values(domain), _NONE
        others = listings.kept(domain, [model, model.alias_model()], lambda: _other_names(domain, listings))
        return listings.values(domain), others

    def _update(self, domain: Domain, values: list[str], others: list[Spelling]) -> None:
        old_values, old_others = self._filed.get(domain, (_NONE, _NONE))
        if values is old_values and others is old_others:
            return
        before, now = set(old_values), set(values)
        gone = [*(_spelt(domain, value, value) for value in before - now), *set(old_others).difference(others)]
        new = [*(_spelt(domain, value, value) for value in now - before), *set(others).difference(old_others)]
        self._remove(_with_variants(gone, self.entities[domain]))
        self._add(_with_variants(new, self.entities[domain]))
        self._filed[domain] = (values, others)

    def _add(self, spellings: Iterable[Spelling]) -> None:
        for spelling in spellings:
            self._by_key[rough_key(spelling.text)].append(spelling)
            for word in self._headwords(spelling):
                self._by_headword[word].append(spelling)
                if word in self._opened:
                    self._take_apart(spelling)

    def _remove(self, spellings: Iterable[Spelling]) -> None:
        for spelling in spellings:
            self._by_key[rough_key(spelling.text)].remove(spelling)
            for word in self._headwords(spelling):
                self._by_headword[word].remove(spelling)
            if spelling in self._taken_apart:
                self._close_all()  # another of its value's spellings may share a wording

    def _headwords(self, spelling: Spelling) -> list[str]:
        entity = self.entities[spelling.entry.domain]
        return headwords_of(spelling.text, entity) if spelling.is_found_by_words and entity != Entity.WELL else []

    def _close_all(self) -> None:
        self._book: PhraseBook[Entry] = PhraseBook()
        self._opened: set[str] = set()
        self._taken_apart: set[Spelling] = set()

    def _open(self, stems: Iterable[str]) -> None:
        for word in headwords_for(stems) - self._opened:
            if word in self._by_headword:
                self._opened.add(word)
                for spelling in self._by_headword[word]:
                    self._take_apart(spelling)

    def _take_apart(self, spelling: Spelling) -> None:
        if spelling not in self._taken_apart:
            self._taken_apart.add(spelling)
            text, (domain, value, _closeness) = spelling.text, spelling.entry
            with_parts = domain in self.of_names or text in (value, anyascii(value))
            for words, closeness in wordings(text, with_parts, self.entities[domain], lexicon().is_plain):
                self._book.add(words, Entry(domain, value, closeness))


def _spelt(domain: Domain, text: str, value: str, is_found_by_words: bool = True) -> Spelling:
    return Spelling(text, Entry(domain, value, EXACT), is_found_by_words)


def _with_variants(spellings: list[Spelling], entity: Entity | None) -> Iterator[Spelling]:
    """Also without accents, and without the label of a well or a rig."""
    plain = [each._replace(text=anyascii(each.text)) for each in spellings if not each.text.isascii()]
    yield from chain(spellings, plain)
    for each in chain(spellings, plain) if entity in (Entity.WELL, Entity.RIG) else ():
        if entity and (short := without_label(entity, each.text)) != each.text:
            yield Spelling(short, each.entry._replace(closeness=SHORT), False)


def _other_names(domain: Domain, listings: Listings) -> list[Spelling]:
    """Aliases and full names."""
    model: Any = domain[0]
    pairs = listings.rows(model.alias_model(), "name", "target__name", through=[model])
    if (register := subject_of(model)) and (full := register.field_with(Role.FULL_NAME)):
        pairs = [*pairs, *listings.rows(model, full.attr, "name")]
    return [_spelt(domain, other, name) for other, name in pairs if other]


def _statuses(domain: Domain, scale: str, listings: Listings) -> Iterator[Spelling]:
    """The statuses with their other spellings. Those that are made of codes are found only as they are written."""
    values, meanings = listings.values(domain), site.meanings(scale)
    compounds = {value: codes for value in values if (codes := meanings.codes_in(value))}
    # People ask for a compound status by one of its codes, or by a few that must all be there.
    few = {" ".join(some) for codes in compounds.values() for n in (2, 3) for some in combinations(codes, n)}
    asked = [*sorted(filter(meanings.codes_in, few)), *chain(*compounds.values())]
    own = {name_key(text): text for text in (*asked, *values)}
    for text in dict.fromkeys([*values, *own.values()]):
        yield _spelt(domain, text, text, text not in compounds and text not in few)
    for its_scale, word, meaning, key in listings.rows(Meaning, "scale", "word", "meaning", "key"):
        if its_scale != scale or meaning == Meaning.NO_STAGE or key in own:
            continue
        # Codes such as CAN and words such as "planned" are ordinary language unless the company uses them.
        if name_key(meaning) == key:
            yield _spelt(domain, word, meaning.replace("_", " "))
        elif len(word) > 5 and word not in lexicon().known and not lexicon().is_plain(word):
            yield Spelling(word, Entry(domain, meaning.replace("_", " "), SHORT), False)


def name_index() -> NameIndex:
    return _index_of(tuple(SUBJECTS.values()))


_index_of = lru_cache(maxsize=1)(NameIndex)
