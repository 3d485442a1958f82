"""A question or a wording as terms: one for all the words that mean the same, and a slot for each name and period."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from asking.tagging import Tagged
from asking.tagging.entries import PART
from asking.tagging.tags import PhraseBook, Tag
from asking.tagging.words import stem
from asking.tokens import Token, side_by_side, singular, tokenize
from domains.catalog import SUBJECTS, Entity, Kind, split_words

SLOT = re.compile(r"\{(\w+)\}")
PERIOD = "period"
IDLE = ""  # the term of a word that asks for nothing
_BY = "by"
_TELLING_MARKS = "%<>=≥≤$"


@dataclass(frozen=True)
class Piece:
    places: range  # its tokens
    term: str = IDLE
    slots: tuple[str, ...] = ()  # what a name may be the name of, the likeliest first


@cache
def words() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "words.toml").read_text(encoding="utf-8"))


@cache
def terms_that_are(kind: str) -> frozenset[str]:
    return frozenset(split_words(words()[kind]))


def phrases_for(term: str) -> list[str]:
    return split_words(words()["alike"].get(term, term))


@cache
def _phrases() -> PhraseBook[str]:
    book: PhraseBook[str] = PhraseBook()
    for term, phrases in (*words()["alike"].items(), (IDLE, words()["idle"])):
        for phrase in split_words(phrases):
            book.add(phrase, term)
    return book


def of_wording(text: str) -> list[Piece]:
    tokens: list[Token] = []
    slots = []
    for n, part in enumerate(SLOT.split(text)):
        if n % 2:
            slots.append(Piece(range(len(tokens), len(tokens) + 1), slots=(part,)))
        tokens += tokenize("x" if n % 2 else part)
    return _pieces(tokens, range(len(tokens)), slots)


def of_question(tagged: Tagged, places: Iterable[int], known: frozenset[str]) -> list[Piece]:
    """`known` are the examples' terms: a word of theirs is no misspelling, nor a part of a name."""
    typed = tokenize(tagged.text)
    tokens = [
        raw if len(raw.text) > 2 and _is_known(raw, known) else mended
        for raw, mended in zip(typed, tagged.tokens, strict=True)
    ]
    found = [(tag, slot) for tag in tagged.tags if (slot := _slot_of(tag, tokens, known))]
    slots = []
    for start, end in dict.fromkeys((tag.start, tag.end) for tag, _ in found):
        inside = {slot for tag, slot in found if start <= tag.start and tag.end <= end}
        slots.append(Piece(range(start, end), slots=tuple(sorted(inside, key=lambda s: (s != Entity.WELL, s)))))
    return _pieces(tokens, places, slots)


def _is_known(token: Token, known: frozenset[str]) -> bool:
    return stem(token.text) in known or singular(token.text) in _phrase_words()


@cache
def _phrase_words() -> frozenset[str]:
    return frozenset(word for key in _phrases().entries for word in key)


def _slot_of(tag: Tag, tokens: list[Token], known: frozenset[str]) -> str:
    sense = tag.sense
    if sense.kind == "period":
        is_a_length = sense.value.previous and tag.start and tokens[tag.start - 1].text.isdecimal()  # "60 days before"
        return "" if is_a_length else PERIOD
    if sense.kind != "value" or sense.value.is_also_a_word or sense.value.wells:
        return ""
    if sense.value.through not in (None, Entity.TAG):
        return ""  # a field's name is no location's, though it stands for some
    subject = SUBJECTS[sense.subject]
    field = subject.by_name[sense.field]
    if field.kind == Kind.ID:
        return of_wording(subject.label("en"))[0].term  # a number of a "po", a "wo" or an "incident"
    is_a_word = sense.value.closeness == PART and all(_is_known(t, known) for t in tokens[tag.start : tag.end])
    return "" if is_a_word or not field.entity else str(field.entity)


def _pieces(tokens: list[Token], places: Iterable[int], slots: list[Piece]) -> list[Piece]:
    """The longest that do not overlap, in their order. A name or a period beats a phrase as long."""
    phrases = [Piece(range(start, end), term) for start, end, term in _phrases().find(tokens)]
    asked = set(places)
    options = [piece for piece in (*slots, *phrases) if not asked.isdisjoint(piece.places)]
    options.sort(key=lambda piece: -len(piece.places))
    kept, free = side_by_side(options, range(len(tokens)), lambda piece: piece.places)
    kept += [Piece(range(i, i + 1), _term_of(tokens[i])) for i in free & asked]
    in_order = _without_machines(sorted(kept, key=lambda piece: piece.places.start), tokens)
    return list(_with_groupings(_without_labels(in_order)))


def _without_machines(pieces: list[Piece], tokens: list[Token]) -> list[Piece]:
    """The "injection pump" of "injection pump P-7" says nothing that the name does not."""
    is_labelling, kept = False, []
    for piece in reversed(pieces):
        is_a_label = is_labelling and all(tokens[i].text in terms_that_are("machines") for i in piece.places)
        is_labelling = is_a_label or piece.slots[:1] == (Entity.ASSET,)
        kept.append(Piece(piece.places) if is_a_label else piece)
    return kept[::-1]


def _term_of(token: Token) -> str:
    return IDLE if token.is_mark and token.text not in _TELLING_MARKS else stem(token.text)


def _without_labels(pieces: list[Piece]) -> list[Piece]:
    """The "well" of "well A12" says nothing that the name does not."""
    named = {slot for piece in pieces for slot in piece.slots[:1]}
    return [
        replace(piece, term=IDLE)
        if piece.term in named or any(piece.term in other.slots for other in pieces[max(0, n - 1) : n + 2])
        else piece
        for n, piece in enumerate(pieces)
    ]


def _with_groupings(pieces: list[Piece]) -> Iterator[Piece]:
    """ "By well" is one term, so that an example which knows "well" does not swallow the grouping."""
    rest = iter(pieces)
    for piece in rest:
        following = next(rest, None) if piece.term == _BY else None
        if following is None:
            yield piece
        elif following.slots:
            yield from (replace(piece, term=IDLE), following)
        else:
            yield Piece(range(piece.places.start, following.places.stop), f"{_BY} {following.term}")
