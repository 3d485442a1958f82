"""A question's words and phrases, each with the other ways in which a document may put it."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.formats import Lang
from rag import language

_LONGEST_PHRASE = 4
_CLOSE = 3  # words


@dataclass(frozen=True)
class Wording:
    text: str

    @functools.cached_property
    def words(self) -> list[str]:
        return [word for word in language.words(self.text) if word not in language.STOP_WORDS]

    @functools.cached_property
    def terms(self) -> set[str]:
        return {stem for word in self.words for stem in language.stems(word)}

    def stands_in(self, terms: Collection[str], lang: Lang) -> bool:
        """Tell whether terms from `terms_and_pairs` have this wording: "mud" and "weight" far apart are not it."""
        stems = [language.stem(word, lang) for word in self.words]
        return bool(stems) and stems[0] in terms and all(_pair(*pair) in terms for pair in pairwise(stems))


class Term(Wording):
    """An identifier, already in the form that the index has."""

    @functools.cached_property
    def words(self) -> list[str]:
        return [self.text]


@dataclass(frozen=True)
class Concept:
    asked: Wording
    others: tuple[Wording, ...]

    @functools.cached_property
    def key_terms(self) -> frozenset[str]:
        """Terms of which any one shows the concept."""
        return frozenset(term for way in (self.asked, *self.others) if len(way.words) == 1 for term in way.terms)

    def found_in(self, terms: Collection[str], lang: Lang) -> Wording | None:
        return next((way for way in (self.asked, *self.others) if way.stands_in(terms, lang)), None)


class Thesaurus:
    """Groups of wordings that mean the same."""

    def __init__(self, groups: Iterable[Iterable[str]]) -> None:
        self._index: dict[tuple[str, ...], list[Wording]] = defaultdict(list)
        for group in groups:
            ways = [Wording(text) for text in group]
            for way in ways:
                words = language.words(way.text)
                stemmed = ((lang, *(language.stem(word, lang) for word in words)) for lang in language.LANGUAGES)
                for key in (("", *words), *stemmed):
                    self._index[key] += [other for other in ways if other not in self._index[key]]

    def as_written(self, words: list[str]) -> list[Wording]:
        return self._index.get(("", *words), [])

    def by_stem(self, words: list[str], lang: Lang) -> list[Wording]:
        return self._index.get((lang, *(language.stem(word, lang) for word in words)), [])


@functools.cache
def shipped(name: str) -> Thesaurus:
    return Thesaurus(line.split(", ") for line in "".join(language.word_file(name).values()).splitlines())


def concepts_of(words: list[str], lang: Lang, thesauri: Sequence[Thesaurus]) -> list[Concept]:
    """Group the words that carry a topic, longest known phrase first."""
    concepts, start = [], 0
    while start < len(words):
        spans = (words[start:end] for end in range(min(len(words), start + _LONGEST_PHRASE), start + 1, -1))
        span = next((span for span in spans if _other_ways(span, lang, thesauri)), words[start : start + 1])
        start += len(span)
        asked = Wording(" ".join(span))
        if asked.words or len(span) > 1:
            concepts.append(Concept(asked, tuple(way for way in _other_ways(span, lang, thesauri) if way != asked)))
    return list(dict.fromkeys(concepts))


def terms_and_pairs(text: str, lang: Lang) -> set[str]:
    """A text's terms, and a mark for each two that stand close together."""
    terms = language.index_terms(text, lang)
    return {*terms, *(_pair(term, later) for at, term in enumerate(terms) for later in terms[at + 1 : at + 1 + _CLOSE])}


def _pair(one: str, other: str) -> str:
    return f"{min(one, other)} {max(one, other)}"


def weighted_terms(concepts: list[Concept], others_weight: float) -> dict[str, float]:
    """What to look for in the keyword index: the words asked and, for less, their other names."""
    others = [way for concept in concepts for way in concept.others]
    weights = {term: others_weight / len(way.words) for way in others for term in way.terms}
    return weights | {term: 1.0 for concept in concepts for term in concept.asked.terms}


def _other_ways(words: list[str], lang: Lang, thesauri: Sequence[Thesaurus]) -> list[Wording]:
    # As written before by stem: "drills" are exercises, and "pemboran" is not "pemborosan".
    return list(dict.fromkeys(way for one in thesauri for way in one.as_written(words) or one.by_stem(words, lang)))
