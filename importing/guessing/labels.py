"""What tables and columns are called: in tools, in each language, and in questions."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from domains.catalog import Subject, split_words
from domains.models import OwnColumn, OwnTable
from importing.dates import MONTHS
from importing.guessing.roles import ROLE_TITLES
from importing.guessing.types import Guess
from importing.guessing.vocabulary import PLAIN_TIME, Phrase, Sort, distinct, listed
from importing.headers import words_of
from importing.kinds import WORDS
from importing.options import Suggested

LONGEST_NAME, LONGEST_LABEL = 40, 100


def slug(text: str, what: str = "column") -> str:
    """A name for commands and tools."""
    name = "_".join(filter(None, (re.sub(r"[^a-z0-9]", "", word) for word in words_of(text.replace("%", " pct")))))
    return (name if name[:1].isalpha() else f"{what}_{name}")[:LONGEST_NAME].rstrip("_")


def label_of(header: str) -> str:
    """“ReactorType” and “HIRE_DATE” as a sentence would have them. “TKDN” and “HiPo” stay."""
    text = header.replace("_", " ").strip(" :*?")
    label = re.sub(r"(?<![\w-])[^\W\d]+(?!-?\d|\w)", lambda word: _in_a_sentence(word[0], text.isupper()), text)
    return " ".join(label.split())[:LONGEST_LABEL] or header[:LONGEST_LABEL]


def label_for_file(name: str) -> str:
    """“Work permits Sep 2025 rev2.xlsx” holds work permits."""
    words = re.split(r"[\s_.()-]+", PurePosixPath(name).stem)
    passing = {*MONTHS, *split_words(WORDS["versions"]), "final"}
    return label_of(" ".join(word for word in words if word.isalpha() and word.casefold() not in passing)) or "table"


def _in_a_sentence(word: str, is_shouted: bool) -> str:
    terms = [part.term for part in Phrase.of(word, Sort.DATES).parts]  # which finds a word of any sort
    if any(word in term.words for term in terms if term) or len(word) < 2:
        return word
    if len(humps := re.split(r"(?<=[a-z])(?=[A-Z])", word)) > 1 and len(word) > 4:
        return " ".join(_in_a_sentence(hump, is_shouted) for hump in humps)
    is_word = len(word) > 5 or all(terms) or (is_shouted and len(word) > 4)
    return word.lower() if word.istitle() or (word.isupper() and is_word) else word


def name_columns(guesses: Sequence[Guess], is_taken: Callable[[str], bool]) -> None:
    """Two columns of one title are told apart by their units, or else by a number."""
    titles = Counter(slug(guess.title) for guess in guesses)
    given = {guess.column.name for guess in guesses}
    for guess in (guess for guess in guesses if not guess.column.name):
        name = slug(guess.title)
        if (titles[name] > 1 or is_taken(name)) and guess.column.unit:
            name = slug(f"{guess.title} {guess.column.unit}")
        names = (name if number == 1 else f"{name}_{number}" for number in count(1))
        guess.column.name = next(name for name in names if name not in given and not is_taken(name))
        given.add(guess.column.name)


def label_columns(guesses: Sequence[Guess], beside: Subject | None, suggested: Mapping[str, Suggested]) -> None:
    """A word that would fit two columns, or a field that is there already, is given to neither."""
    titles = Counter(slug(guess.title) for guess in guesses)
    others = (
        {word.casefold() for name in beside.words["fields"] for word in beside.words_for(name)} if beside else set()
    )
    taken = set(others)
    for guess in guesses:
        label = label_of(guess.title)
        if titles[slug(guess.title)] > 1 or label.casefold() in others:
            label = _told_apart(guess, taken)
        guess.column.label_en = guess.column.label_id = label
        taken.add(label.casefold())
    said = [suggested.get(guess.cells.header, Suggested()) for guess in guesses]
    for guess, by_model in zip(guesses, said, strict=True):
        _translate(guess.column, guess.phrase, by_model, taken)
    taken |= listed("not_words")
    uses = Counter(term.en for guess in guesses for term in set(guess.phrase.terms))
    shared = {term for term, times in uses.items() if times > 1}
    for candidates in (
        [_synonyms(guess.phrase) for guess in guesses],
        [_words_of_its_parts(guess.phrase, shared) for guess in guesses],
        [[by_model.en, by_model.id, *by_model.words] for by_model in said],
    ):
        found = list(map(distinct, candidates))
        counts = Counter(word.casefold() for words in found for word in words)
        for guess, words in zip(guesses, found, strict=True):
            own = [word for word in words if counts[word.casefold()] == 1 and word.casefold() not in taken]
            guess.column.words = ", ".join(filter(None, [guess.column.words, *own]))
        taken |= counts.keys()


def _told_apart(guess: Guess, taken: Collection[str]) -> str:
    label = label_of(guess.title)[: LONGEST_LABEL - 25]
    labels = [f"{label} in {guess.column.unit}"] if guess.column.unit else [label]
    return next(text for text in (*labels, *(f"{label} {n}" for n in range(2, 200))) if text.casefold() not in taken)


def _translate(definition: OwnColumn | OwnTable, phrase: Phrase, by_model: Suggested, taken: set[str]) -> None:
    """The file's own header stays the label in its language. The model beats a translation word for word."""
    is_indonesian = phrase.lang == "id" or by_model.id.casefold() == definition.label_id.casefold()
    other = "en" if is_indonesian else "id"
    listed_label = phrase.translated(other) if other != phrase.lang else ""
    label = (listed_label * (len(phrase.parts) == 1) or getattr(by_model, other) or listed_label)[:LONGEST_LABEL]
    if label and label.casefold() not in taken:
        setattr(definition, f"label_{other}", label)
        taken.add(label.casefold())


def _synonyms(phrase: Phrase) -> list[str]:
    return phrase.terms[0].words if len(phrase.parts) == 1 and phrase.terms else []


def _words_of_its_parts(phrase: Phrase, shared: Collection[tuple[str, ...]]) -> list[str]:
    """People say “stock” for the closing stock, and “hired” for the hire date."""
    if len(phrase.parts) < 2:
        return []
    dates = [term for term in phrase.terms if term.sort == Sort.DATES]
    terms = [term for term in dates if term.time < PLAIN_TIME] if dates else [phrase.head]
    if any(part.term is phrase.head and part.text.endswith(" of") for part in phrase.parts):
        terms = [replace(term, qualifies=False) for term in phrase.terms if term is not phrase.head]  # what is counted
    terms = [term for term in terms if term.en not in shared]
    return [word for term in terms if not (term.qualifies or term.type == OwnColumn.Type.ID) for word in term.words]


def label_table(table: OwnTable, by_model: Suggested) -> None:
    """Fill in the labels that it lacks, and add the word list's words for it."""
    given = table.label_en = table.label_en or table.name.replace("_", " ")
    phrase = Phrase.of(given, Sort.WORDS)
    if not table.label_id:
        table.label_en = table.label_id = given
        _translate(table, phrase, by_model, set())
    named = Phrase.of(table.name, Sort.WORDS)
    terms = [own.terms[0] for own in (phrase, named) if len(own.parts) == 1 and own.terms]
    words = [table.words, *(word for term in terms for word in (*term.en, *term.id)), *by_model.words]
    table.words = ", ".join(distinct(word.strip() for word in ",".join(words).split(",")))


def describe(column: OwnColumn) -> str:
    """Such as “number, bbl, a level”."""
    traits = [column.get_type_display(), column.unit, str(ROLE_TITLES.get(column.role, "")), column.refers_to]
    marks: list[Any] = [OwnColumn._meta.get_field(n) for n in ("is_level", "is_key", "is_time") if getattr(column, n)]
    return ", ".join([*filter(None, traits), *(str(mark.verbose_name) for mark in marks)])
