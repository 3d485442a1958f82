"""What the directory lists, and how closely some words match it."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from asking.tagging.words import stem
from asking.tokens import tokenize, vocabulary, without_plural
from domains.catalog import Field, Kind, Role, Subject, column_of, split_words
from domains.listings import Domain

EXACT, SHORT, PART = 3, 2, 1


class Entry(NamedTuple):
    domain: Domain
    value: str
    closeness: int


def domain_of(subject: Subject, field: Field) -> Domain:
    return column_of(subject.model, field.attr)


def listed_fields(subject: Subject) -> list[Field]:
    """Those whose values are in the directory."""
    fields = (field for field in subject.fields if field.kind in (Kind.NAME, Kind.CATEGORY))
    return [field for field in fields if not field.compute and field.role != Role.CURRENCY]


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


def spellings_of(typed: str) -> list[str]:
    """What to look for in the rows' texts."""
    return list(dict.fromkeys([without_plural(typed), *synonyms().get(stems(typed), ())]))
