"""What tables and columns are called: in tools, in each language, and in questions."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import count

from domains.catalog import Subject
from domains.models import OwnColumn, OwnTable
from importing.guessing.types import Guess
from importing.guessing.vocabulary import PLAIN_TIME, Phrase, Sort, distinct, listed
from importing.headers import words_of

LONGEST_NAME, LONGEST_LABEL = 40, 100


def slug(text: str) -> str:
    """A name for commands and tools."""
    name = "_".join(filter(None, (re.sub(r"[^a-z0-9]", "", word) for word in words_of(text.replace("%", " pct")))))
    return (name if name[:1].isalpha() else f"column_{name}")[:LONGEST_NAME].rstrip("_")


def label_of(header: str) -> str:
    """“ReactorType” and “HIRE_DATE” as a sentence would have them. “TKDN” and “HiPo” stay."""
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z])|_", " ", header).strip(" :*?")
    return " ".join(_in_a_sentence(word, text.isupper()) for word in text.split())[:LONGEST_LABEL] or header


def _in_a_sentence(word: str, is_shouted: bool) -> str:
    terms = [part.term for part in Phrase.of(word, Sort.ANY).parts]
    if any(word in term.words for term in terms if term) or not word.isalpha() or len(word) < 2:
        return word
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


def label_columns(guesses: Sequence[Guess], beside: Subject | None) -> None:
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
    for guess in guesses:
        _translate(guess.column, guess.phrase, taken)
    taken |= listed("not_words")
    for find in (_synonyms, _words_of_its_parts):
        found = [distinct(find(guess.phrase)) for guess in guesses]
        counts = Counter(word.casefold() for words in found for word in words)
        for guess, words in zip(guesses, found, strict=True):
            own = [word for word in words if counts[word.casefold()] == 1 and word.casefold() not in taken]
            guess.column.words = ", ".join(filter(None, [guess.column.words, *own]))
        taken |= counts.keys()


def _told_apart(guess: Guess, taken: Collection[str]) -> str:
    label = label_of(guess.title)[: LONGEST_LABEL - 25]
    labels = [f"{label} in {guess.column.unit}"] if guess.column.unit else [label]
    return next(text for text in (*labels, *(f"{label} {n}" for n in range(2, 200))) if text.casefold() not in taken)


def _translate(definition: OwnColumn | OwnTable, phrase: Phrase, taken: set[str]) -> None:
    other = "id" if phrase.lang == "en" else "en"
    if (label := phrase.translated(other)[:LONGEST_LABEL]) and label.casefold() not in taken:
        setattr(definition, f"label_{other}", label)
        taken.add(label.casefold())


def _synonyms(phrase: Phrase) -> list[str]:
    return phrase.terms[0].words if len(phrase.parts) == 1 and phrase.terms else []


def _words_of_its_parts(phrase: Phrase) -> list[str]:
    """People say “stock” for the closing stock, and “hired” for the hire date."""
    if len(phrase.parts) < 2:
        return []
    dates = [term for term in phrase.terms if term.sort == Sort.DATES]
    terms = [term for term in dates if term.time < PLAIN_TIME] if dates else [phrase.head]
    if any(part.term is phrase.head and part.text.endswith(" of") for part in phrase.parts):
        terms = [replace(term, qualifies=False) for term in phrase.terms if term is not phrase.head]  # what is counted
    return [word for term in terms if not (term.qualifies or term.type == OwnColumn.Type.ID) for word in term.words]


def label_table(table: OwnTable) -> None:
    """Fill in the labels that it lacks, and add the word list's words for it."""
    given = table.label_en or table.label_id or table.name.replace("_", " ")
    phrase = Phrase.of(given, Sort.WORDS)
    if not (table.label_en and table.label_id):
        table.label_en = table.label_id = given
        _translate(table, phrase, set())
    named = Phrase.of(table.name, Sort.WORDS)
    terms = [own.terms[0] for own in (phrase, named) if len(own.parts) == 1 and own.terms]
    words = [table.words, *(word for term in terms for word in (*term.en, *term.id))]
    table.words = ", ".join(distinct(word.strip() for word in ",".join(words).split(",")))


def describe(column: OwnColumn) -> str:
    """Such as “number, bbl, a level”."""
    traits = [column.get_type_display(), column.unit, column.role.replace("_", " "), column.refers_to]
    marks = [name for name in ("is_level", "is_key", "is_time") if getattr(column, name)]
    return ", ".join([*filter(None, traits), *(str(OwnColumn._meta.get_field(name).verbose_name) for name in marks)])
