"""The wordings nearest to a question that matched none: to offer to the asker, and to show to a model."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from asking import site
from asking.examples.filling import propose
from asking.examples.library import Wording, known_terms, terms_in, wordings
from asking.examples.terms import PERIOD, SLOT, Piece, of_question, terms_that_are
from asking.grammar.frames import Unclear
from asking.memory import Memory
from asking.tagging import Tagged, tag
from core.caller import Caller
from core.refusals import Refusal
from mcp_router.plans import Route

GRAM = 4  # characters
SHORTLIST = 12  # the examples that the encoder puts in order
NEAR_ENOUGH = 0.3
UNUSED_NAME = 0.9  # of the score is left where a wording has no place for one of the question's names


def near_questions(tagged: Tagged, caller: Caller, limit: int) -> list[str]:
    """The nearest wordings in the question's language, one for each example, filled with its own names and dates."""
    return [question for question, _routes in nearest(tagged, caller, limit)]


def nearest(tagged: Tagged, caller: Caller, limit: int) -> list[tuple[str, list[Route]]]:
    """The same, each with its plan. Those that have no plan for this site or this caller are left out."""
    found: list[tuple[str, list[Route]]] = []
    for question in _by_nearness(tagged):
        try:
            proposals = propose(tag(question, caller, tagged.lang, day=tagged.today), caller, Memory())
        except (Unclear, Refusal):
            continue
        found += [(question, each.routes) for each in proposals if each.routes not in [routes for _, routes in found]]
        if len(found) >= limit:
            break
    return found[:limit]


def _by_nearness(tagged: Tagged) -> Iterator[str]:
    pieces = of_question(tagged, range(len(tagged.tokens)), known_terms())
    words = " ".join(tagged.tokens[i].text for piece in pieces if piece.term for i in piece.places)
    terms, grams = terms_in(pieces) - terms_that_are("light"), _grams(words)
    names = [piece for piece in pieces if piece.slots and PERIOD not in piece.slots]
    best: dict[str, tuple[float, Wording]] = {}
    for wording in wordings():
        if wording.lang == tagged.lang and wording.example.is_of_records and _filled(wording, tagged, pieces):
            overlap = (2 * _dice(terms, wording.telling) + _dice(grams, _grams_of(wording.text))) / 3
            score = overlap * UNUSED_NAME ** (len(names) - wording.slots.total())
            if score > best.get(wording.example.name, (0,))[0]:
                best[wording.example.name] = score, wording
    shortlist = sorted(best.values(), key=lambda scored: -scored[0])[:SHORTLIST]
    if shortlist and shortlist[0][0] >= NEAR_ENOUGH / 2:
        shortlist = _with_the_encoder(words, shortlist)
    return (_filled(wording, tagged, pieces) for score, wording in shortlist if score >= NEAR_ENOUGH)


def _with_the_encoder(words: str, shortlist: list[tuple[float, Wording]]) -> list[tuple[float, Wording]]:
    """Half overlap and half cosine, where the site uses an encoder."""
    vectors = site.vectors_for([words, *(SLOT.sub("", wording.text) for _, wording in shortlist)])
    if vectors is None:
        return shortlist
    cosines = np.asarray(vectors[1:] @ vectors[0])
    mixed = [
        ((score + float(cosine)) / 2, wording) for (score, wording), cosine in zip(shortlist, cosines, strict=True)
    ]
    return sorted(mixed, key=lambda scored: -scored[0])


def _filled(wording: Wording, tagged: Tagged, pieces: list[Piece]) -> str:
    """The wording with all the question's names and dates, or nothing where it lacks a name that the wording needs."""
    left, parts = [piece for piece in pieces if piece.slots], SLOT.split(wording.text)
    for n in range(1, len(parts), 2):
        piece = next((piece for piece in left if parts[n] in piece.slots), None)
        if piece is None and parts[n] != PERIOD:
            return ""
        parts[n] = tagged.typed(piece.places.start, piece.places.stop) if piece else ""
        left = [other for other in left if other is not piece]
    others = (tagged.typed(piece.places.start, piece.places.stop) for piece in left)
    return " ".join(" ".join(["".join(parts), *others]).split())


def _dice(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _grams(text: str) -> frozenset[str]:
    padded = f" {' '.join(text.casefold().split())} "
    return frozenset(padded[n : n + GRAM] for n in range(len(padded) - GRAM + 1))


@cache
def _grams_of(wording: str) -> frozenset[str]:
    return _grams(SLOT.sub("", wording))
