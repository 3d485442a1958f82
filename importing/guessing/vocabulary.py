"""Ordinary header words in both languages, from `words.toml`, and what each implies."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from domains.catalog import split_words
from importing.headers import words_of

LONGEST_PHRASE = 4
PLAIN_TIME = 5  # the rank of a header that says only “date”


class Sort(StrEnum):
    """What a column's cells look like. “Paid” means one thing over dates, and another over figures."""

    WORDS = "words"
    FIGURES = "figures"
    DATES = "dates"
    ANY = "any"


@dataclass(frozen=True)
class Term:
    """One meaning. The top of `words.toml` explains the rest."""

    en: tuple[str, ...]
    id: tuple[str, ...]
    asked: tuple[str, ...]
    sort: str = Sort.ANY
    type: str = ""
    role: str = ""
    unit: str = ""
    level: bool = False
    time: int = 0
    standing: bool = False
    qualifies: bool = False

    @property
    def words(self) -> list[str]:
        return [*self.en, *self.id, *self.asked]


@dataclass(frozen=True)
class Part:
    """Some words of a header, and their meaning if they have one."""

    text: str
    term: Term | None = None
    lang: str = ""  # if only one has it


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "words.toml").read_text(encoding="utf-8"))


def listed(name: str) -> frozenset[str]:
    return frozenset(split_words(_file()[name]))


@cache
def _terms() -> dict[str, list[tuple[Term, str]]]:
    """By a phrase without its spaces: its meanings, each with the phrase's language."""
    found = defaultdict(list)
    for group in _file()["group"]:
        implied = {name: value for name, value in group.items() if name != "terms"}
        for line in group["terms"].strip().splitlines():
            en, id_, asked = (tuple(split_words(part)) for part in [*line.split("|"), ""][:3])
            term = Term(en, id_, asked, **implied)
            for phrase in dict.fromkeys((*en, *id_)):
                lang = "" if phrase in en and phrase in id_ else "en" if phrase in en else "id"
                found["".join(words_of(phrase))].append((term, lang))
    return dict(found)


def _look_up(words: list[str], sort: str) -> tuple[Term, str] | None:
    key = "".join(words)
    spellings = [key, re.sub("ies$", "y", key), key.removesuffix("s"), key.removesuffix("es")]
    meanings = [meaning for text in spellings[: 4 if len(key) > 3 else 1] for meaning in _terms().get(text, ())]
    fitting = [(term, lang) for wanted in (sort, Sort.ANY) for term, lang in meanings if term.sort == wanted]
    # Over figures or dates, the name of a thing only says whose they are.
    names = [(term, lang) for term, lang in meanings if term.sort != Sort.DATES]
    others = [(Term(t.en, t.id, (), standing=t.standing, qualifies=True), lang) for t, lang in names]
    return next(iter(fitting + others), None)


@dataclass(frozen=True)
class Phrase:
    """A header, or a table's name, as far as the word list knows it."""

    parts: tuple[Part, ...]

    @classmethod
    def of(cls, text: str, sort: str) -> "Phrase":
        words, parts = words_of(text), []
        while words:
            sizes = range(min(LONGEST_PHRASE, len(words)), 0, -1)
            size, found = next(((n, found) for n in sizes if (found := _look_up(words[:n], sort))), (1, None))
            parts.append(Part(" ".join(words[:size]), *found or ()))
            words = words[size:]
        return cls(tuple(parts))

    @property
    def lang(self) -> str:
        langs = [part.lang for part in self.parts]
        return "id" if langs.count("id") > langs.count("en") else "en"

    @property
    def _starts_with_its_head(self) -> bool:
        """In English, as “number of seats” and “date closed” do."""
        return self.lang == "en" and any(p.text == "date" or p.text.endswith(" of") for p in self.parts[:1])

    @property
    def terms(self) -> list[Term]:
        """From the word that says what it is, which English puts last or before “of”, and Indonesian first."""
        parts = list(self.parts)
        if self.lang == "en" and not self._starts_with_its_head:
            cut = next((n for n, part in enumerate(parts) if n and part.text in listed("joiners")), len(parts))
            parts = parts[:cut][::-1] + parts[cut:]
        terms = [part.term for part in parts if part.term]
        return sorted(terms, key=lambda term: term.qualifies)

    @property
    def head(self) -> Term:
        """Nothing, if the word in its place is unknown: a “Vendor Xyz” need not be a vendor."""
        last = self.parts[-1 if self.lang == "en" and not self._starts_with_its_head else 0] if self.parts else Part("")
        is_joined = any(part.text in listed("joiners") for part in self.parts[1:])
        return next(iter(self.terms if last.term or is_joined or last.text.isdigit() else ()), Term((), (), ()))

    def first(self, trait: str) -> Any:
        return next((value for term in self.terms if (value := getattr(term, trait))), None)

    def translated(self, lang: str) -> str:
        """In the other language, word for word, if each is known."""
        parts = [part for part in self.parts if part.text not in ("of", "at", "on", "the")]
        if len(parts) > 3 or not all(part.term and part.text not in listed("joiners") for part in parts):
            return ""
        words = distinct(getattr(part.term, lang)[0] for part in parts)
        is_reversed = len(parts) == len(self.parts) and not self._starts_with_its_head
        return " ".join(words[::-1] if is_reversed else words)


def distinct(words: Iterable[str]) -> list[str]:
    return list({word.casefold(): word for word in words if word}.values())
