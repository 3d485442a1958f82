"""The words of words.toml, ready to be looked up."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from asking.tagging.tags import PhraseBook
from asking.tagging.words import stem
from domains.catalog import split_words

# fmt: off
PieceKind = Literal[
    "rows", "column", "value", "flag", "number", "period", "quote", "unit", "bucket", "every", "names", "details",
    "count", "amount", "sum", "mean", "median", "stddev", "distinct", "max", "min", "most", "least", "frequent",
    "fewest", "latest", "earliest", "each", "by", "split", "sort", "asc", "desc", "alphabetical",
    "gt", "gte", "lt", "lte", "or_more", "or_less", "equals", "between", "not", "and", "or", "both", "same",
    "starts", "ends", "contains", "letter", "blank",
    "which", "who", "where", "when", "list", "exists", "current", "idle", "unknown",
]
# fmt: on

SAME, ALIKE, AKIN, WIDER = 1.0, 0.9, 0.8, 0.6  # how well a word stands for a word of a label
_SHARED_START = 5  # letters, as "founded" shares with "founder"
_COMPARING: tuple[PieceKind, ...] = ("max", "min", "gt", "lt")
_WORDS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Scale:
    """What an adjective such as "cheapest" is about."""

    labels: tuple[str, ...]
    against_time: bool = False


@cache
def operators() -> PhraseBook[tuple[PieceKind, Scale | None]]:
    book: PhraseBook[tuple[PieceKind, Scale | None]] = PhraseBook()
    for kind, phrases in _WORDS["kinds"].items():
        for phrase in split_words(phrases):
            book.add(phrase, (kind, None))
    for entry in _WORDS["scales"]:
        scale = Scale(tuple(split_words(entry["of"])), entry.get("against_time", False))
        for kind in _COMPARING:
            for phrase in split_words(entry.get(kind, "")):
                book.add(phrase, (kind, scale))
    return book


@cache
def word_class(name: str) -> frozenset[str]:
    return frozenset(split_words(_WORDS["classes"][name]))


@cache
def _stand_ins() -> dict[str, dict[str, float]]:
    """By stem: the stems of labels that a word may stand for."""
    found: dict[str, dict[str, float]] = defaultdict(dict)
    wider = [(words, labels, WIDER) for words, labels in _WORDS["labels"]["wider"].items()]
    for words, labels, how_well in (*wider, *((group, group, ALIKE) for group in _WORDS["labels"]["alike"])):
        for word in split_words(words):
            found[stem(word)] |= dict.fromkeys(map(stem, split_words(labels)), how_well)
    return dict(found)


def likeness(typed: str, label: str) -> float:
    """Of two stems, from 0 to 1."""
    if typed == label:
        return SAME
    shorter, longer = sorted((typed, label), key=len)
    is_akin = len(shorter) >= _SHARED_START and longer.startswith(shorter) and len(longer) - len(shorter) <= 4
    return _stand_ins().get(typed, {}).get(label, AKIN if is_akin else 0)


def spelt_out(label: str) -> str:
    return str(_WORDS["labels"]["glued"].get(label.casefold(), label))


@cache
def other_ways() -> dict[str, list[str]]:
    """For what a question may write, all that a cell may hold for it."""
    groups = map(split_words, _WORDS["cells"]["alike"])
    return {word: group for group in groups for word in group if len(word) > 1}
