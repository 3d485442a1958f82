"""A question's words and phrases, each with the other ways in which a document may put it."""

import functools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from core.formats import Lang
from rag import language

_LONGEST_PHRASE = 4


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
        return bool(self.words) and all(language.stem(word, lang) in terms for word in self.words)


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


def concepts_of(words: list[str], lang: Lang) -> list[Concept]:
    """Group the words that carry a topic, longest known phrase first."""
    concepts, start = [], 0
    while start < len(words):
        spans = (words[start:end] for end in range(min(len(words), start + _LONGEST_PHRASE), start + 1, -1))
        span = next((span for span in spans if _other_ways(span, lang)), words[start : start + 1])
        start += len(span)
        asked = Wording(" ".join(span))
        if asked.words or len(span) > 1:
            concepts.append(Concept(asked, tuple(way for way in _other_ways(span, lang) if way != asked)))
    return list(dict.fromkeys(concepts))


def is_listed(text: str) -> bool:
    return ("", *language.words(text)) in _index()


def _other_ways(words: list[str], lang: Lang) -> list[Wording]:
    # As written before by stem: "drills" are exercises, and "pemboran" is not "pemborosan".
    return _index().get(("", *words)) or _index().get((lang, *(language.stem(word, lang) for word in words)), [])


@functools.cache
def _index() -> dict[tuple[str, ...], list[Wording]]:
    index: dict[tuple[str, ...], list[Wording]] = defaultdict(list)
    for line in "".join(language.word_file("thesaurus").values()).splitlines():
        ways = [Wording(text) for text in line.split(", ")]
        for way in ways:
            words = language.words(way.text)
            stemmed = ((lang, *(language.stem(word, lang) for word in words)) for lang in language.LANGUAGES)
            for key in (("", *words), *stemmed):
                index[key] += [other for other in ways if other not in index[key]]
    return dict(index)
