"""Columns that hold names which the site knows, or the IDs of another table."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

from core.access import can, visible
from core.models import User
from domains.catalog import SUBJECTS, Kind, Subject, split_words
from domains.keys import name_key
from domains.models import OwnColumn, OwnRow, Well
from domains.names import find_ids
from importing.guessing.types import Guess
from importing.headers import words_of

Type = OwnColumn.Type
MOST_NAMES = 500  # the commonest of a column, which are looked up
IF_HEADER_AGREES, BY_CELLS_ALONE = 0.4, 0.8  # the share of names that must be known


def link(guesses: Sequence[Guess], user: User, is_new_table: bool) -> None:
    """A table has one link of each type, so the column that fits best gets it."""
    free = [guess for guess in guesses if guess.column.type in (Type.CATEGORY, Type.ID) and guess.cells.values]
    types = [*(OwnColumn.LINKS if is_new_table else ()), Type.FIELD, Type.AREA]
    fits = {(n, type_): _fit(guess, type_, user) for n, guess in enumerate(free) for type_ in types}
    linked: dict[int, str] = {}
    for (number, type_), fit in sorted(fits.items(), key=lambda item: -item[1]):
        if fit and number not in linked and type_ not in linked.values():
            linked[number] = free[number].column.type = type_
    for guess in (guess for number, guess in enumerate(free) if number not in linked):
        guess.column.refers_to = next((s.name for s in SUBJECTS.values() if _holds_ids_of(guess, s, user)), "")
        if guess.column.refers_to:
            guess.column.type = Type.ID


def _fit(guess: Guess, type_: str, user: User) -> float:
    is_named = any(term.type == type_ for term in guess.phrase.terms)
    values = guess.cells.values
    if not is_named and all(text.isdecimal() or len(text) < 3 for text in values):
        return 0
    share = _share(values, lambda names: _known(type_, names, user))
    if share >= (IF_HEADER_AGREES if is_named else BY_CELLS_ALONE):
        return share + is_named
    is_first_of_its_kind = type_ == Type.WELL and guess.phrase.head.type == type_ and not Well.objects.exists()
    return float(is_first_of_its_kind)


def _share(values: Counter[str], known: Callable[[list[str]], Collection[str]]) -> float:
    names = [name for name, _count in values.most_common(MOST_NAMES)]
    return len(known(names)) / len(names)


def _known(type_: str, names: list[str], user: User) -> Collection[str]:
    if type_ in OwnColumn.LINKS:
        model: Any = OwnRow._meta.get_field(type_).related_model
        return find_ids(model, names) if can(user, "view", model) else ()
    keys = set(map(name_key, visible(user, Well).order_by().values_list(type_, flat=True).distinct()))
    return [name for name in names if name_key(name) in keys]


def _holds_ids_of(guess: Guess, subject: Subject, user: User) -> bool:
    key = subject.by_name[subject.key[0]]
    if len(subject.key) > 1 or key.kind != Kind.ID:
        return False
    values, is_named = guess.cells.values, _names_its_key(guess.title, subject)
    if not is_named and any(text.isdecimal() and len(text) < 7 for text in values):
        return False  # any table has a row 7
    rows = visible(user, subject.model).values_list(key.attr, flat=True)
    share = _share(values, lambda ids: set(rows.filter(**{f"{key.attr}__in": ids})))
    return share >= (IF_HEADER_AGREES if is_named else BY_CELLS_ALONE)


def _names_its_key(header: str, subject: Subject) -> bool:
    def stems(text: str) -> frozenset[str]:
        return frozenset(word.removesuffix("s") for word in words_of(text)) - {"id", "no", "number", "code", "nomor"}

    nouns = [noun for forms in subject.words["noun"].values() for noun in split_words(forms)]
    return stems(header) in {stems(text) for text in (subject.name, *nouns, *subject.words_for(subject.key[0]))} - {
        frozenset()
    }
